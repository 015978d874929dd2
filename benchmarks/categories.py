"""Held-out log loss on tables with categories, beside XGBoost's and LightGBM's."""

from typing import Any

from .boosters import OURS, entrants
from .tables import table
from .timing import print_table


def measure(name: str, n_rows: int | None, depth: int) -> dict[str, Any]:
    data = table(name)
    field = entrants(data._replace(X=data.X[:n_rows], y=data.y[:n_rows]), depth, threads=2)
    losses = {
        who: rows.loss(model.fit(rows.X, rows.y))
        for who, (model, rows) in field.items()
        if who in (OURS, "XGBoost", "LightGBM")
    }
    better = min(losses["XGBoost"], losses["LightGBM"])
    return {
        "table": name,
        "training rows": f"{len(data.y[:n_rows]):,}",
        "depth": depth,
        **{who: f"{loss:.4f}" for who, loss in losses.items()},
        "against the better": f"{losses[OURS] / better - 1:+.1%}",
    }


def run() -> None:
    cases = [
        (name, n, depth)
        for name in ("Adult", "late flights")
        for n in (None, 5000)
        for depth in (3, 6)
    ]
    print_table("Categories: held-out log loss", (measure(*case) for case in cases))
