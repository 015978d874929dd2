"""Notebook 15 runs on other tables with nothing changed but its settings."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from ensemble_lab.course.notebooks import read_notebook, without_solutions
from ensemble_lab.locations import course_folder


def run_capstone(**settings):
    """Run the cells here, which spares a kernel's imports, and return their variables."""
    notebook = read_notebook(course_folder("notebooks") / "15_your_own_data.ipynb")
    cells = [cell for cell in without_solutions(notebook).cells if cell.cell_type == "code"]
    source = "\n".join(cell.source for cell in cells)
    for name, value in settings.items():
        (line,) = re.findall(rf"^{name} = .*", source, re.MULTILINE)
        source = source.replace(line, f"{name} = {value!r}")
    variables = {"__name__": "capstone"}
    with plt.rc_context():
        exec(source, variables)
    return variables


@pytest.fixture(autouse=True)
def figures_are_drawn_unseen(monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: (plt.gcf().canvas.draw(), plt.close()))


@pytest.fixture
def visits(tmp_path):
    """A small file with text, dates, flags and gaps, and targets of several kinds."""
    rng, n = np.random.default_rng(0), 150
    table = pd.DataFrame(
        {
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(60, size=n), "D"),
            "clinic": rng.choice(["north", "south", "$_$"], n),
            "patient": [f"p{number}" for number in rng.integers(30, size=n)],
            "smoker": rng.random(n) < 0.3,
            "dose [mg]": rng.normal(size=n),
            "empty": np.nan,
        }
    )
    targets = {
        "ill": (table["clinic"] == "north").astype(int),
        "grade": np.where(np.arange(n) == 7, "rare", np.where(table["dose [mg]"] > 0, "a", "b")),
        "fee": table["day"].dt.day_of_year + rng.normal(size=n),
    }

    def save(target):
        gappy = table.mask(rng.random(table.shape) < 0.04).assign(**{target: targets[target]})
        gappy.to_csv(tmp_path / "visits.csv", sep=";", decimal=",", index=False)
        return {"FILE": str(tmp_path / "visits.csv"), "TARGET": target}

    return save


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize(
    ("target", "task"),
    [("ill", "classification"), ("grade", "classification"), ("fee", "regression")],
)
def test_only_the_file_and_the_target_change(visits, target, task):
    run = run_capstone(**visits(target))
    assert run["task"] == task
    assert run["top"] == {"ill": "clinic", "grade": "dose [mg]", "fee": "day"}[target]
    assert run["tested"][run["choice"]] < 0.7 * run["tested"]["baseline"]


def test_a_split_by_time_tests_on_later_days(visits):
    run = run_capstone(**visits("fee"), TIME="day")
    days = run["X_train"]["day"]
    assert days.max() < run["X_test"]["day"].min()
    assert all(days.iloc[fit].max() < days.iloc[valid].min() for fit, valid in run["folds"])


def test_a_split_by_group_tests_on_new_groups(visits):
    run = run_capstone(**visits("ill"), GROUP="patient")
    patients = run["key"][run["X_train"].index]
    assert "patient" not in run["X_train"]
    assert set(patients).isdisjoint(run["key"][run["X_test"].index])
    assert all(set(patients.iloc[a]).isdisjoint(patients.iloc[b]) for a, b in run["folds"])
