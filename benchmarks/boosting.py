"""Boosting 100 trees, from DataFrame to fitted model."""

from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from .boosters import OURS, entrants
from .tables import table
from .timing import print_table, race


def measure(name: str, depth: int, threads: int) -> dict[str, Any]:
    field = entrants(table(name), depth, threads)
    with threadpool_limits(threads):
        seconds = race({who: partial(m.fit, data.X, data.y) for who, (m, data) in field.items()})
    losses = {who: data.loss(model) for who, (model, data) in field.items()}
    return {
        "table": name,
        "depth": depth,
        **{f"{who} (ms)": 1000 * time for who, time in seconds.items()},
        "speed against the fastest": min(seconds[who] for who in seconds if who != OURS)
        / seconds[OURS],
        "loss against XGBoost's": f"{losses[OURS] / losses['XGBoost'] - 1:+.1%}",
    }


def run() -> None:
    cases = [(name, depth) for name in ("California", "Adult") for depth in (3, 6)]
    print_table("Boosting: fit, one thread", (measure(*case, threads=1) for case in cases))
