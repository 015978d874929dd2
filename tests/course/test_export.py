"""`ensemble-lab export`. Marking with real nbgrader is in test_nbgrader.py."""

import ast
import re
import symtable

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from nbclient import NotebookClient
from typer.testing import CliRunner

from ensemble_lab.course.cli import app
from ensemble_lab.course.notebooks import has_tag, notebook_paths, read_notebook, without_solutions

EDITIONS = ["hidden", "shown", "removed", "nbgrader"]
every_notebook = pytest.mark.parametrize("path", notebook_paths(), ids=lambda path: path.stem)


def export(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)])


@pytest.fixture(scope="module")
def editions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cours d'été")
    for edition in EDITIONS:
        assert export(folder / edition, "--solutions", edition).exit_code == 0
    return folder


def cells_of(editions, edition, path, tag=None):
    (copy,) = (editions / edition).rglob(path.name)
    return [cell for cell in read_notebook(copy).cells if tag is None or has_tag(cell, tag)]


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_notebook_is_valid_and_finds_its_images_and_neighbours(editions, edition):
    copies = sorted((editions / edition).rglob("*.ipynb"))
    assert [copy.name for copy in copies] == [path.name for path in notebook_paths()]
    names = {copy.name for copy in copies}
    for copy in copies:
        notebook = read_notebook(copy)
        nbformat.validate(notebook)
        prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        for link in re.findall(r"\]\(([\w./]+\.(?:png|svg|ipynb))", prose):
            if not link.endswith(".ipynb") or link.split("/")[-1] in names:
                assert (copy.parent / link).is_file(), f"{copy.name}: {link}"


@every_notebook
def test_each_edition_gives_away_what_it_says(editions, path):
    for edition in EDITIONS:
        has_outputs = any(cell.get("outputs") for cell in cells_of(editions, edition, path))
        assert has_outputs == (edition == "shown")
        assert cells_of(editions, edition, path, "hint") == cells_of(
            editions, "shown", path, "hint"
        )
    for cell in cells_of(editions, "hidden", path, "solution"):
        assert cell.metadata.jupyter.source_hidden
    for cell in cells_of(editions, "shown", path, "solution"):
        assert "jupyter" not in cell.metadata
    assert not any("<details>" in c.source for c in cells_of(editions, "shown", path, "answer"))
    for edition in ("removed", "nbgrader"):
        for cell in cells_of(editions, edition, path):
            assert not has_tag(cell, "answer") and not re.search(r"\w_solution\b", cell.source)


@every_notebook
def test_every_exercise_carries_one_mark_and_is_still_python(editions, path):
    exercises = cells_of(editions, "nbgrader", path, "exercise")
    checks = cells_of(editions, "nbgrader", path, "check")
    for exercise, check in zip(exercises, checks, strict=True):
        ast.parse(exercise.source)
        assert exercise.metadata.nbgrader.solution
        assert "### BEGIN SOLUTION" in exercise.source
        assert check.metadata.nbgrader.points == 1


def names_lost(notebook):
    """The global names that remaining cells read but that a removed cell binds."""

    def scopes(table):
        return [table, *(scope for child in table.get_children() for scope in scopes(child))]

    kept = {cell.id for cell in without_solutions(notebook).cells}
    stale, lost = set(), set()
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        source = TransformerManager().transform_cell(cell.source)
        table = symtable.symtable(source, "cell", "exec")
        bound = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
        if cell.id in kept:
            symbols = [symbol for scope in scopes(table) for symbol in scope.get_symbols()]
            stale -= bound
            lost |= stale & {s.get_name() for s in symbols if s.is_global() and s.is_referenced()}
        else:
            stale |= bound
    return lost


@every_notebook
def test_no_cell_needs_a_solution_or_an_answer(path):
    assert names_lost(read_notebook(path)) == set()


def test_that_rule_notices_a_cell_that_does():
    answer = nbformat.v4.new_code_cell("best = 3", metadata={"tags": ["answer"]})
    later = nbformat.v4.new_code_cell("def f():\n    return best")
    assert names_lost(nbformat.v4.new_notebook(cells=[answer, later])) == {"best"}


def test_a_notebook_without_solutions_runs_on_the_fallbacks(editions):
    notebook = read_notebook(editions / "removed/notebooks/00_start_here.ipynb")
    NotebookClient(notebook, timeout=120).execute()
    shown = str([cell.get("outputs") for cell in notebook.cells])
    assert "stands in for yours" in shown
    assert "does not hold" not in shown


def test_notebooks_are_chosen_by_number_or_name_and_bring_only_their_images(tmp_path):
    assert export(tmp_path, "1", "01", "validation", "04_bagging.ipynb").exit_code == 0
    written = sorted(path.stem for path in tmp_path.glob("notebooks/*"))
    assert written == ["01_stumps", "03_validation", "04_bagging"]
    assert (tmp_path / "img/stump_anatomy.png").exists()
    assert not (tmp_path / "img/course_map.png").exists()


@pytest.mark.parametrize("word", ["99", "stump", ""])
def test_an_unknown_notebook_lists_the_real_ones_and_writes_nothing(tmp_path, word):
    result = export(tmp_path, "1", word)
    assert result.exit_code == 1
    assert "01_stumps" in result.output
    assert not any(tmp_path.iterdir())


def test_a_changed_file_is_replaced_only_on_request(tmp_path):
    assert export(tmp_path, "1").exit_code == export(tmp_path, "1").exit_code == 0
    mine = tmp_path / "notebooks/01_stumps.ipynb"
    mine.write_text("my work")
    refusal = export(tmp_path, "0", "1")
    assert refusal.exit_code == 1
    assert mine.name in refusal.output and "--force" in refusal.output
    assert mine.read_text() == "my work"
    assert list(mine.parent.iterdir()) == [mine]
    assert export(tmp_path, "1", "--force").exit_code == 0
    assert read_notebook(mine).cells


def test_the_originals_are_never_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr("ensemble_lab.course.workspace.course_folder", lambda name: tmp_path / name)
    result = export(tmp_path, "--force")
    assert result.exit_code == 1
    assert "originals" in result.output


def test_a_file_in_the_way_is_explained(tmp_path):
    (tmp_path / "notes.txt").touch()
    result = export(tmp_path / "notes.txt", "1")
    assert result.exit_code == 1
    assert "Cannot use" in result.output and "notes.txt" in result.output
