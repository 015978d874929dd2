"""Why an average is good or bad: how strong its members are, and how alike."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..engine import Tree


class Diagnosis:
    """Takes the members one at a time, each with the validation rows that it may be asked about."""

    def __init__(
        self, model: Any, y: np.ndarray, score: Callable[[np.ndarray, np.ndarray], float]
    ) -> None:
        self.score = score
        self.truth = y[:, np.newaxis]
        self.has_classes = hasattr(model, "classes_")
        if self.has_classes:
            self.truth = self.truth == model.classes_
        self.members: list[dict[str, float]] = []
        self.votes, self.sums, self.squares = np.zeros((3, len(y)))

    def add(self, member: Any, outputs: np.ndarray, asked: np.ndarray) -> None:
        facts = {"tree_score": self.score(outputs, asked)}
        if isinstance(member, Tree):
            facts |= {"depth": member.depth, "leaves": member.n_leaves}
        self.members.append(facts)

        # A classifier's error is the probability that it withholds from the true class.
        errors = (
            1 - (outputs * self.truth).sum(axis=1)
            if self.has_classes
            else (outputs - self.truth)[:, 0]
        )
        if len(errors := errors[asked].astype(np.float64)) and errors.std():
            standardized = (errors - errors.mean()) / errors.std()
            self.votes[asked] += 1
            self.sums[asked] += standardized
            self.squares[asked] += standardized**2

    def result(self) -> dict[str, float]:
        means = pd.DataFrame(self.members).mean().to_dict()
        # (Σz)² − Σz² adds up the products of all pairs, without visiting each pair.
        products, pairs = (self.sums**2 - self.squares).sum(), (self.votes**2 - self.votes).sum()
        correlation = products / pairs if pairs else np.nan
        return {"tree_score": means.pop("tree_score"), "tree_correlation": correlation, **means}
