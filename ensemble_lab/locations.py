"""Where the course's data, images and notebooks are, whatever the working directory."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent


def course_folder(name: Literal["data", "img", "notebooks"]) -> Path:
    """Return one of the course's folders: inside the package in a wheel, beside it in a clone."""
    bundled = _PACKAGE / "_course"
    folder = (bundled if bundled.is_dir() else _PACKAGE.parent) / name
    if not folder.is_dir():
        raise FileNotFoundError(
            f"The course has no {name!r} folder at {folder}. "
            "Its folders are 'data', 'img' and 'notebooks'; if one is gone, reinstall the course."
        )
    return folder
