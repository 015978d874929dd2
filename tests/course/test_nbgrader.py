"""An exported assignment, released and marked by real nbgrader."""

import inspect
import os
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from right_answers.start_here import average_miss
from typer.testing import CliRunner

from ensemble_lab.course.cli import app
from ensemble_lab.course.notebooks import has_tag, read_notebook

api = pytest.importorskip("nbgrader.api", reason="Run with `uv run --isolated --group grading`.")

NAME = "00_start_here"
ANSWERS = {
    "right": inspect.getsource(average_miss),
    "wrong": "def average_miss(actual, predicted):\n    return np.mean(actual - predicted)",
    "blank": None,
}


def test_right_answers_get_full_marks_and_blank_and_wrong_ones_none(tmp_path, monkeypatch):
    # nbgrader calls the `alembic` program, and this environment may not be the active one.
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)

    def nbgrader(*words):
        subprocess.run([sys.executable, "-m", "nbgrader", *words], cwd=tmp_path, check=True)

    CliRunner().invoke(app, ["export", str(tmp_path), NAME, "--solutions", "nbgrader"])
    nbgrader("generate_assignment", NAME)
    release = tmp_path / "release" / NAME
    assert (release / "img/course_map.png").is_file()

    for student, answer in ANSWERS.items():
        notebook = read_notebook(release / f"{NAME}.ipynb")
        assert not any(".reference(" in c.source or ".require(" in c.source for c in notebook.cells)
        (cell,) = [cell for cell in notebook.cells if has_tag(cell, "exercise")]
        cell.source = answer or cell.source
        folder = tmp_path / "submitted" / student / NAME
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / f"{NAME}.ipynb")
    nbgrader("autograde", NAME, "--Execute.timeout=300")

    with api.Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as book:
        marks = {each.student_id: each.score for each in book.assignment_submissions(NAME)}
        assert book.find_assignment(NAME).max_score == 1
    assert marks == {"right": 1, "wrong": 0, "blank": 0}
