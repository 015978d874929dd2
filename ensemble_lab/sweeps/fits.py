"""One fit on one fold, and the scores of all the settings that it serves."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin, is_classifier

from ..averaging import Averaging, RunningMean, warn_if_never_out_of_bag
from ..base import MostProbableMixin
from ..inputs import take_rows
from .diagnosis import Diagnosis
from .grid import Group, configure, reads_only_outputs

Scores = dict[str, float]
BATCH_SIZE = 25


class Fold(NamedTuple):
    train: np.ndarray
    validation: np.ndarray | None  # None for out-of-bag rows


class Part(NamedTuple):
    X: Any
    y: np.ndarray


def score_group(
    model: Any, group: Group, X: Any, y: np.ndarray, fold: Fold, scorer: Any, diagnose: bool
) -> pd.DataFrame:
    """A row of scores for each setting in the group."""
    train = Part(take_rows(X, fold.train), y[fold.train])
    valid = (
        train
        if fold.validation is None
        else Part(take_rows(X, fold.validation), y[fold.validation])
    )
    model = configure(model, next(iter(group.values())))
    if isinstance(model, Averaging) and (reads_only_outputs(scorer) or diagnose or valid is train):
        cells: list[tuple[Any, Any]] = [
            (each.get("n_estimators", model.n_estimators), each.get("max_depth"))
            for each in group.values()
        ]
        found = dict(score_average(model, set(cells), train, valid, scorer, diagnose))
        rows = [found[cell] for cell in cells]
    elif len(group) > 1:
        sizes = [each.get("n_estimators", model.n_estimators) for each in group.values()]
        stages = score_stages(model, set(sizes), train, valid, scorer)
        rows = [stages[size] for size in sizes]
    else:
        model.fit(*train)
        rows = [{"train_score": scorer(model, *train), "validation_score": scorer(model, *valid)}]
    return pd.DataFrame(rows, index=list(group))


def score_average(
    model: Any,
    cells: set[tuple[int, int | None]],
    train: Part,
    valid: Part,
    scorer: Any,
    diagnose: bool,
) -> Iterator[tuple[tuple[int, int | None], Scores]]:
    """Score each (size, depth) as the members arrive. They are not kept."""
    sizes, depths = zip(*cells, strict=True)
    model.set_params(n_estimators=max(sizes))
    deepest_first = sorted(set(depths), key=lambda depth: -(depth or np.inf))
    if len(deepest_first) > 1:
        model.set_params(max_depth=deepest_first[0])
    sample, train_table = model._prepare(*train, None)
    out_of_bag = valid is train
    valid_table = train_table if out_of_bag else model._table(valid.X)
    score = partial(score_outputs, model, scorer)
    totals = {depth: np.zeros((len(train.y), model._n_outputs)) for depth in deepest_first}
    means = {depth: RunningMean(len(valid.y), model._n_outputs) for depth in totals}
    diagnoses = {depth: Diagnosis(model, valid.y, partial(score, valid)) for depth in totals}

    # Members are walked a batch at a time, unless each has to be seen by itself.
    batch, batch_size = [], 1 if out_of_bag or diagnose else BATCH_SIZE
    for size, (member, counts) in enumerate(model._fit_members(sample, train_table), 1):
        batch.append(member)
        if len(batch) < batch_size and size not in sizes:
            continue
        members, batch = batch, []
        asked = counts == 0 if out_of_bag else np.ones(len(valid.y), bool)
        for depth in deepest_first:
            if depth != deepest_first[0]:
                # A walk takes at most `depth` steps, so only a diagnosis needs the nodes cut off.
                members = [
                    tree.cut_short(depth)
                    if diagnose
                    else replace(tree, depth=min(depth, tree.depth))
                    for tree in members
                ]
            on_train = model._total_output(members, train_table)
            on_valid = on_train if out_of_bag else model._total_output(members, valid_table)
            totals[depth] += on_train
            means[depth].add(on_valid, asked, len(members))
            if diagnose:
                diagnoses[depth].add(members[0], on_valid, asked)
            if (size, depth) in cells:
                mean, scored = means[depth].result()
                warn_if_never_out_of_bag(scored)
                scores = {
                    "train_score": score(train, totals[depth] / size),
                    "validation_score": score(valid, mean, scored),
                }
                yield (size, depth), scores | (diagnoses[depth].result() if diagnose else {})


def score_stages(
    model: Any, sizes: set[int], train: Part, valid: Part, scorer: Any
) -> dict[int, Scores]:
    """Score a booster after each of these numbers of rounds."""
    model.set_params(n_estimators=max(sizes)).fit(*train)
    staged = model.staged_predict_proba if is_classifier(model) else model.staged_predict
    scores: dict[int, Scores] = {size: {} for size in sizes}
    for name, part in [("train_score", train), ("validation_score", valid)]:
        for size, outputs in enumerate(staged(part.X), 1):
            # A booster that had nothing left to learn would stop at the same round again.
            is_last = size == model.n_estimators_
            for served in [each for each in sizes if each >= size] if is_last else sizes & {size}:
                scores[served][name] = score_outputs(model, scorer, part, outputs)
    return scores


def score_outputs(
    model: Any, scorer: Any, part: Part, outputs: np.ndarray, rows: np.ndarray | None = None
) -> float:
    """Apply a scorer to predictions that have already been made."""
    if rows is not None and not rows.all():
        part, outputs = Part(part.X[rows], part.y[rows]), outputs[rows]
    if not len(outputs):
        return np.nan
    replay = ReplayClassifier(outputs, model.classes_) if is_classifier(model) else Replay(outputs)
    return scorer(replay, *part)


class Replay(RegressorMixin, BaseEstimator):
    """Stands in for a model, since scorers take models and not predictions."""

    def __init__(self, outputs: np.ndarray) -> None:
        self.outputs = outputs

    def predict(self, X: Any) -> np.ndarray:
        return self.outputs.ravel()


class ReplayClassifier(MostProbableMixin, BaseEstimator):
    def __init__(self, outputs: np.ndarray, classes_: np.ndarray) -> None:
        self.outputs, self.classes_ = outputs, classes_

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.outputs
