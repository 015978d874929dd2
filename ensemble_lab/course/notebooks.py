"""Find the course's notebooks, and make the versions of them that students get."""

from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ensemble_lab.locations import course_folder


def notebook_paths() -> list[Path]:
    """The course's notebooks in order, without anyone's scratch copies."""
    return sorted(course_folder("notebooks").glob("[0-9][0-9]_*.ipynb"))


def read_notebook(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def without_outputs(notebook: NotebookNode) -> NotebookNode:
    """A copy that has never been run."""
    fresh = deepcopy(notebook)
    for cell in fresh.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return fresh


def without_solutions(notebook: NotebookNode) -> NotebookNode:
    """A copy with no solutions, answers or outputs. It keeps its hints, and still runs."""
    fresh = without_outputs(notebook)
    fresh.cells = [
        cell for cell in fresh.cells if not (has_tag(cell, "solution") or has_tag(cell, "answer"))
    ]
    return fresh
