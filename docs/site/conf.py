"""The static site, built from the notebooks' stored outputs. From the repository's root:

uv run --group site sphinx-build -W -c docs/site . build/site
"""

import re
from typing import Any

import nbformat
from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger
from sphinx.writers.html5 import HTML5Translator

from ensemble_lab.course.notebooks import has_tag

project = html_title = "Ensemble Lab"
language = "en_GB"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.viewcode"]

# The whole repository is the source, so that a link that works on GitHub works here too.
root_doc = "docs/site/index"
include_patterns = ["README.md", "data/*.md", "docs/**", "notebooks/[0-9][0-9]_*.ipynb"]
exclude_patterns = [".*", "**/.*", "build", "my_course", "tmp*"]

nb_execution_mode = "off"
nb_code_prompt_show = "Solution: click to reveal"
nb_code_prompt_hide = "Hide the solution"
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4

default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
napoleon_custom_sections = [("Attributes", "params_style")]
strip_signature_backslash = True  # Keeps the underscore that ends a fitted attribute's name.

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["course.css"]
html_extra_path = ["index.html"]
html_copy_source = False
html_show_copyright = False
html_math_renderer = "mathml"


def prepare_notebook(app: Sphinx, name: str, source: list[str]) -> None:
    """Fold the solutions, and drop the checks' verdicts on exercises that nobody has tried."""
    if not name.startswith("notebooks/"):
        return
    notebook = nbformat.reads(source[0], as_version=4)
    for cell in notebook.cells:
        if has_tag(cell, "solution"):
            cell.metadata.tags.append("hide-input")
            cell.source = cell.source.partition("\n")[2]
        elif has_tag(cell, "check"):
            cell.outputs = []
        elif has_tag(cell, "explore"):
            caption = "The explorer's opening state. Run the notebook to move its controls."
            cell.metadata["mystnb"] = {"figure": {"caption": caption}, "image": {"alt": caption}}
    source[0] = nbformat.writes(notebook)


def write_mathml(writer: HTML5Translator, node: nodes.Element) -> None:
    """Browsers draw MathML themselves, so the site needs no script and no network."""
    block = isinstance(node, nodes.math_block)
    markup = convert(node.astext(), display="block" if block else "inline")
    if unknown := re.search(r">(\\[a-zA-Z]+)", markup):
        getLogger(__name__).warning(f"MathML has no {unknown[1]}", location=node)
    writer.body.append(markup)
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.connect("source-read", prepare_notebook)
    visitors: Any = (write_mathml, None)
    app.add_html_math_renderer("mathml", visitors, visitors)
