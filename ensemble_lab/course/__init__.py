"""What the notebooks teach with: checked exercises, computed claims and explorers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ensemble_lab.course.claims import claim
    from ensemble_lab.course.exercise import Exercise
    from ensemble_lab.course.explorers import explore

__all__ = ["Exercise", "claim", "explore"]

_MODULES = {"Exercise": "exercise", "claim": "claims", "explore": "explorers"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line does not wait for IPython and the widgets.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
