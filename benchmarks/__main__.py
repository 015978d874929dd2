"""Run benchmark suites and print their tables as Markdown."""

import os
import platform
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

SUITES = [
    "boosting",
    "forests",
    "forest_quality",
    "sweeps",
    "adaboost",
    "categories",
    "bills",
    "penalties",
    "waiting",
]
LIBRARIES = ["numba", "numpy", "scikit-learn", "lightgbm", "catboost"]


def main(
    suites: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(SUITES)}.")] = None,
) -> None:
    """Time the package beside its peers, on a machine that is doing nothing else."""
    if unknown := set(suites or []) - set(SUITES):
        raise typer.BadParameter(f"No suite is called {unknown.pop()}. Choose from {SUITES}.")
    os.environ["ENSEMBLE_LAB_QUIET"] = "1"
    versions = ", ".join(f"{library} {version(library)}" for library in LIBRARIES)
    xgboost = import_module("xgboost").__version__  # its distribution has two names
    print(
        f"{os.cpu_count()} cores, Python {platform.python_version()}, {versions}, xgboost {xgboost}"
    )
    for suite in suites or SUITES:
        import_module(f"benchmarks.{suite}").run()


if __name__ == "__main__":
    typer.run(main)
