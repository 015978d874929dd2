"""Run notebooks on other seeds and list the claims that stop holding. Nothing is written."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer
from nbclient import NotebookClient

from ensemble_lab.course.notebooks import has_tag, notebook_paths, read_notebook

SEED_LINE = re.compile(r"^SEED = (\d+)", re.MULTILINE)


def failed_claims(path: Path, n_seeds: int) -> list[str]:
    notebook = read_notebook(path)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    sources = [cell.source for cell in cells]
    if not (seed_line := SEED_LINE.search("\n".join(sources))):
        return ["no line `SEED = ...` to change"]
    failures, first = [], int(seed_line[1]) + 1
    client = NotebookClient(notebook, resources={"metadata": {"path": path.parent}})
    with client.setup_kernel():  # one for all the seeds: imports are half of a notebook's time
        for seed in range(first, first + n_seeds):
            for index, (cell, source) in enumerate(zip(cells, sources, strict=True)):
                cell.source = SEED_LINE.sub(f"SEED = {seed}", source)
                client.execute_cell(cell, index)
                if has_tag(cell, "claim"):
                    texts = [out.get("data", {}).get("text/plain", "") for out in cell.outputs]
                    failures += [f"seed {seed}: {t}" for t in texts if "does not hold" in t]
    return failures


def main(
    paths: Annotated[list[Path] | None, typer.Argument(exists=True, dir_okay=False)] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many other seeds to try.")] = 5,
) -> None:
    """Check that the notebooks' claims owe nothing to their SEED."""
    os.environ.update(ENSEMBLE_LAB_QUIET="1", JUPYTER_PREFER_ENV_PATH="1")
    all_hold = True
    for path in paths or notebook_paths():
        failures = failed_claims(path, seeds)
        print(path.stem, *failures or [f"every claim holds on {seeds} other seeds"], sep="\n  ")
        all_hold &= not failures
    sys.exit(not all_hold)


if __name__ == "__main__":
    typer.run(main)
