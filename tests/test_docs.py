"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]


def test_the_examples_do_what_the_text_says():
    plt.switch_backend("agg")
    names = {}
    for page in ("models.md", "costs.md"):
        text = (ROOT / "docs" / page).read_text(encoding="utf-8")
        exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    plt.close("all")
    assert len(names["results"]) == 6
    assert names["model"].score(names["X_valid"], names["y_valid"]) > 0.97


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_local_links_exist(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
