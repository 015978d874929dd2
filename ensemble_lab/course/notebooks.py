"""Find the course's notebooks, and make the versions of them that students get."""

import re
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ensemble_lab.locations import course_folder

CHECK = re.compile(r"\bex\.(\w+)\.check\(")


def notebook_paths() -> list[Path]:
    """The course's notebooks in order, without anyone's scratch copies."""
    return sorted(course_folder("notebooks").glob("[0-9][0-9]_*.ipynb"))


def find_notebook(word: str) -> Path:
    """The notebook that "3", "03", "validation" or "03_validation.ipynb" stands for."""
    stem = Path(word).name.removesuffix(".ipynb").lower()
    for path in notebook_paths():
        if stem.zfill(2) in (path.stem, *path.stem.split("_", 1)) and stem:
            return path
    known = ", ".join(path.stem for path in notebook_paths())
    raise ValueError(f"There is no notebook {word!r}. Give the number or name of one of: {known}.")


def read_notebook(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def as_bytes(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def checked_name(cell: NotebookNode) -> str:
    """The name of the exercise that a check cell checks."""
    match = CHECK.search(cell.source)
    if match is None:
        raise ValueError(f"A check cell calls ex.<name>.check(...), but one holds:\n{cell.source}")
    return match[1]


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
