"""`ensemble-lab start`, short of launching JupyterLab."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from ensemble_lab.course.cli import app
from ensemble_lab.course.notebooks import notebook_paths, read_notebook


def start(*folder):
    return CliRunner().invoke(app, ["start", *map(str, folder), "--no-launch"])


def test_the_default_folder_gets_every_notebook_unrun_and_git_ignores_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert start().exit_code == 0
    copies = sorted((tmp_path / "my_course" / "notebooks").iterdir())
    assert [copy.name for copy in copies] == [path.name for path in notebook_paths()]
    for copy in copies:
        for cell in read_notebook(copy).cells:
            assert not cell.get("outputs")
            assert not cell.get("execution_count")
    assert "*" in (tmp_path / "my_course" / ".gitignore").read_text().splitlines()


def test_a_second_run_keeps_the_students_work_and_restores_what_is_missing(tmp_path):
    folder = tmp_path / "mon cours d'été"
    start(folder)
    first = folder / "notebooks" / notebook_paths()[0].name
    first.write_text("my work")
    assert "nothing was missing" in start(folder).output
    assert first.read_text() == "my work"
    first.unlink()
    assert "added 1 file)" in start(folder).output
    assert read_notebook(first).cells


def test_a_folder_with_other_things_in_it_is_not_hidden_from_git(tmp_path):
    (tmp_path / "thesis.tex").touch()
    assert start(tmp_path).exit_code == 0
    assert not (tmp_path / ".gitignore").exists()


@pytest.mark.parametrize("folder", ["notes.txt", "notes.txt/course"])
def test_a_file_in_the_way_is_explained(tmp_path, folder):
    (tmp_path / "notes.txt").touch()
    result = start(tmp_path / folder)
    assert result.exit_code == 1
    assert "notes.txt" in result.output
    assert "Choose another DIR" in result.output


def test_the_command_line_imports_nothing_heavy():
    code = "import sys, ensemble_lab.course.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "IPython", "nbformat", "jupyterlab"} & set(loaded)
