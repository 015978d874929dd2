"""The course's diagrams. `python -m scripts.diagrams` draws them all into `img/`.

A notebook's diagrams live in one module, such as `nb02_trees.py`. Each function in it named
`draw_<name>` takes no arguments, returns a Figure made with `kit`, and becomes `img/<name>.png`.
"""

import pkgutil
from collections.abc import Callable
from importlib import import_module

from matplotlib.figure import Figure


def find_diagrams() -> dict[str, Callable[[], Figure]]:
    """Each image's name, and the function that draws it."""
    diagrams: dict[str, Callable[[], Figure]] = {}
    for found in pkgutil.iter_modules(__path__):
        if found.name.startswith("nb"):
            module = import_module(f"{__name__}.{found.name}")
            for name, draw in vars(module).items():
                if name.startswith("draw_") and draw.__module__ == module.__name__:
                    image = name.removeprefix("draw_")
                    if image in diagrams:
                        raise ValueError(f"{diagrams[image].__module__} also draws {image}.png.")
                    diagrams[image] = draw
    return diagrams
