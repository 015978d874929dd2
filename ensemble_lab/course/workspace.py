"""The student's own copy of the course."""

from pathlib import Path

import nbformat

from ensemble_lab.course.notebooks import notebook_paths, read_notebook, without_outputs
from ensemble_lab.locations import course_folder

IMAGE_SUFFIXES = {".png", ".svg", ".jpg", ".jpeg", ".gif"}


def fill_workspace(folder: Path) -> list[Path]:
    """Copy in the notebooks and images that `folder` lacks, and return their new paths."""
    folder.mkdir(parents=True, exist_ok=True)
    # In a folder that holds other things, ignoring everything could hide someone's work from git.
    if not any(folder.iterdir()):
        _create(folder / ".gitignore", b"# Your own copy of the course.\n*\n")
    files = {folder / "notebooks" / path.name: _unrun_notebook(path) for path in notebook_paths()}
    images = course_folder("img")
    for path in sorted(images.rglob("*")):
        if path.suffix in IMAGE_SUFFIXES:
            files[folder / "img" / path.relative_to(images)] = path.read_bytes()
    return [path for path, content in files.items() if _create(path, content)]


def _unrun_notebook(path: Path) -> bytes:
    return (nbformat.writes(without_outputs(read_notebook(path))) + "\n").encode()


def _create(path: Path, content: bytes) -> bool:
    """Write a file unless one is there already, and say whether it was written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()  # Half a file would pass for the student's work and never be replaced.
        raise
    return True
