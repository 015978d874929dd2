"""Imports run one way, from the course down to the engine."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

import ensemble_lab

PACKAGE = Path(ensemble_lab.__file__).parent
# A module may import from its own layer and from those before it.
LAYERS = [
    "engine",
    "locations inputs tables datasets costs",
    "minimizers losses",
    "base descent shopping trees stumps averaging bagging forests adaboost boosting",
    "cost_boosting reference",
    "sweeps interpret bills frontier",
    "plots",
    "course exercises",
]
LAYER_OF = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
MODULES = sorted(
    path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"
)


def imported_parts(module):
    package = ".".join(["ensemble_lab", *module.parent.parts])
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            source = getattr(node, "level", 0) * "." + (getattr(node, "module", "") or "")
            for alias in node.names:
                name = f"{resolve_name(source, package)}.{alias.name}" if source else alias.name
                if name.startswith("ensemble_lab."):
                    part = name.split(".")[1]
                    yield ensemble_lab.HOMES.get(part, part)


@pytest.mark.parametrize("module", MODULES, ids=str)
def test_a_module_imports_nothing_from_a_later_layer(module):
    own = LAYER_OF[module.parts[0].removesuffix(".py")]
    assert [part for part in imported_parts(module) if LAYER_OF[part] > own] == []
