"""What a student waits for: the first compilation, notebooks, cells and explorers."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from ensemble_lab.locations import course_folder

from .timing import print_table

FIRST_FIT = """
import time
from ensemble_lab import {model}, datasets
X, y = datasets.load_california()
started = time.perf_counter()
{model}().fit(X, y).predict(X)
print(time.perf_counter() - started)
"""

# Runs in the notebook's kernel, just after an explorer's cell.
TIME_REDRAWS = """
def time_redraws(explorer):
    import time
    for control in explorer.controls.values():
        opening = control.widget.value
        for position in (0, len(control.choices) - 1, opening):
            started = time.perf_counter()
            control.move_to(position)
            print(time.perf_counter() - started)
time_redraws(get_ipython().last_execution_result.result)
"""


def first_fits() -> Iterator[dict[str, Any]]:
    for model, mode in [("BoostingRegressor", "binned"), ("TreeRegressor", "exact")]:
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-c", FIRST_FIT.format(model=model)]
            settings = os.environ | {"NUMBA_CACHE_DIR": cache}
            cold, warm = (float(subprocess.check_output(command, env=settings)) for _ in range(2))
        yield {"model": f"{model} ({mode})", "empty cache (s)": cold, "next process (s)": warm}


def time_notebook(path: Path) -> dict[str, Any]:
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, resources={"metadata": {"path": path.parent}})
    seconds, redraws, started = [], [], time.perf_counter()
    with client.setup_kernel():
        start_up = time.perf_counter() - started
        for index, cell in enumerate(notebook.cells):
            started = time.perf_counter()
            client.execute_cell(cell, index)
            seconds.append(time.perf_counter() - started)
            if "explore" in cell.metadata.get("tags", []):
                timed = client.execute_cell(nbformat.v4.new_code_cell(TIME_REDRAWS), index)
                redraws += [float(line) for out in timed.outputs for line in out.text.split()]
    return {
        "notebook": path.stem,
        "whole (s)": start_up + sum(seconds),
        "slowest cell (s)": max(seconds),
        "slowest redraw (ms)": 1000 * max(redraws) if redraws else "",
        "size (kB)": path.stat().st_size // 1000,
    }


def run() -> None:
    print_table("First fit and prediction, on California", first_fits())
    notebooks = sorted(course_folder("notebooks").glob("[0-9]*.ipynb"))
    for model in ("BoostingRegressor", "TreeRegressor"):  # warm the real cache
        subprocess.check_output([sys.executable, "-c", FIRST_FIT.format(model=model)])
    rows = print_table("Notebooks", map(time_notebook, notebooks))
    print(f"\nThe whole course: {sum(row['whole (s)'] for row in rows):.0f} s.")
