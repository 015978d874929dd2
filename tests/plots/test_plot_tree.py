"""plot_tree is legible, and says what the tree does."""

import math
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError

from ensemble_lab import (
    BoostingClassifier,
    StumpClassifier,
    StumpRegressor,
    TreeClassifier,
    TreeRegressor,
    datasets,
    plot_tree,
)
from ensemble_lab.plots import RED
from ensemble_lab.plots.tree_wording import format_apart


def words(ax):
    return [text.get_text() for text in ax.texts]


def stump_words(values, y, **options):
    X = pd.DataFrame({"f": values})
    return words(plot_tree(StumpRegressor().fit(X, y), **options))


@pytest.mark.parametrize("figsize", [None, (7, 4)], ids=["own figure", "given axes"])
@pytest.mark.parametrize(
    ("model", "load"),
    [
        (TreeRegressor(max_depth=6), datasets.load_king_county),
        (TreeClassifier(max_depth=6), datasets.load_adult),
        (TreeClassifier(), datasets.load_penguins),
        (BoostingClassifier(n_estimators=1), datasets.load_thyroid),
        (StumpClassifier(), datasets.load_spambase),
    ],
)
def test_nothing_overlaps_or_leaves_the_figure(model, load, figsize):
    X, y = load()
    ax = plt.subplots(figsize=figsize)[1] if figsize else None
    ax = plot_tree(model.fit(X, y), row=X.iloc[3], title="A title that says what to see", ax=ax)
    ax.figure.canvas.draw()
    boxes = [path.get_extents(ax.transData) for path in ax.collections[-1].get_paths()]
    texts = [text.get_window_extent() for text in [*ax.texts, ax.title]]

    def holds(outer, inner):
        return outer.contains(*inner.min) and outer.contains(*inner.max)

    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(holds(ax.figure.bbox, part) for part in boxes + texts)
    assert all(holds(box, text) for box in boxes for text in texts if box.overlaps(text))


def test_sixteen_leaves_fit_a_screen_at_full_size():
    ax = plot_tree(TreeRegressor(max_depth=4).fit(*datasets.load_california()))
    assert len(ax.collections[-1].get_paths()) == 31
    assert min(text.get_fontsize() for text in ax.texts) == pytest.approx(9)
    assert all(ax.figure.bbox.size < (1000, 750))


def test_a_classifier_shows_question_classes_shares_and_rows():
    X = pd.DataFrame({"size": [1, 2, 2, 2, 5]})
    ax = plot_tree(StumpClassifier().fit(X, ["cat", "cat", "cat", "dog", "dog"]))
    assert words(ax) == [
        *["yes", "no", "size", "≤ 3.5?", "5 rows"],
        *["cat (75%)", "4 rows", "dog (100%)", "1 row"],
    ]


@pytest.mark.parametrize(
    ("values", "question"),
    [
        ([0.1, 0.2], "≤ 0.15?"),
        ([-47.5343, -47.5344], "≤ −47.53435?"),
        ([20240130, 20240131], "≤ 20,240,130.5?"),
        ([1_700_000_000_000, 1_700_000_000_001], "≤ 1,700,000,000,000.5?"),
        ([1e-9 / 3, 1e-9], "≤ 6.667e−10?"),
        (pd.to_datetime(["2024-01-30", "2024-02-01"]), "≤ 2024-01-31?"),
        (pd.to_datetime(["2024-01-30", "2024-01-31"]), "≤ 2024-01-30 12:00?"),
        ([False, True], "is True?"),
        ([1.0, np.nan], "is present?"),
        (["a", "b"], "is a?"),
    ],
)
def test_a_split_is_asked_in_its_column_s_own_terms(values, question):
    assert question in stump_words(values, [0, 1])


def test_category_lists_name_the_shorter_side_and_count_the_rest():
    towns = np.repeat([f"town{n:02}" for n in range(40)], 10)
    assert "is town39?" in stump_words(towns, towns == "town39")
    shown = " ".join(stump_words(towns, towns >= "town15"))
    assert "is town00, town01, town02, town03 or 11 others?" in shown


@pytest.mark.parametrize(
    ("values", "y", "shown"),
    [
        ([True, False, False], [7, 1, 1], ["is True?", "3 rows", "7"]),
        (["a", "b", "c"], [7, 1, 1], ["is a?", "3 rows", "7"]),
        (["a", "b", "c"], [1, 7, 7], ["is a?", "3 rows", "1"]),
        (["a", "b", None], [1, 1, 7], ["is missing?", "3 rows", "7"]),
        (["a", "b", None], [7, 7, 1], ["is missing?", "3 rows", "1"]),
        (["a", None, "b", "c", "c"], [7, 7, 1, 1, 1], ["is a?", "5 rows; missing → yes", "7"]),
    ],
)
def test_yes_leads_to_the_upper_leaf(values, y, shown):
    assert stump_words(values, y)[3:6] == shown


def test_missing_values_are_marked_where_they_take_the_smaller_branch():
    values = [1, np.nan, 2, 3, 4]
    assert "5 rows; missing → yes" in stump_words(values, [0, 0, 1, 1, 1])
    assert "5 rows" in stump_words(values, [0, 1, 1, 1, 1])
    assert "this row: missing" in stump_words(values, [0, 1, 1, 1, 1], row=[np.nan])


def test_leaves_far_from_zero_are_told_apart():
    assert {"1,000,000,000.2", "1,000,000,000.4"} <= set(
        stump_words([0, 1], [1e9 + 0.2, 1e9 + 0.4])
    )


@pytest.mark.parametrize(
    "pick", [lambda X: X.iloc[200], lambda X: X.iloc[[200]], lambda X: X.iloc[200].tolist()]
)
def test_the_highlighted_path_ends_at_the_row_s_prediction(pick):
    X, y = datasets.load_penguins()
    model = TreeClassifier(max_depth=2).fit(X, y)
    ax = plot_tree(model, row=pick(X))
    assert sum(text.get_color() == RED for text in ax.texts) == 4  # two values and two answers
    assert f"this row: {X['flipper_length_mm'][200]:g}" in words(ax)
    end_x, end_y = ax.collections[1].get_segments()[-1][-1]
    beyond = [text for text in ax.texts if text.get_position()[0] > end_x]
    label = min(beyond, key=lambda text: abs(text.get_position()[1] - end_y))
    assert label.get_text().startswith(model.predict(X)[200])


def test_cut_off_subtrees_are_counted():
    model = TreeRegressor().fit(np.arange(8)[:, None], np.arange(8))
    shown = words(plot_tree(model, max_depth=1))
    assert shown.count("4 rows in 4 leaves") == 2
    assert "Dashed boxes split further, down to depth 3." in shown


def test_a_tree_without_splits_is_one_box():
    assert stump_words([1, 1], [2, 4]) == ["3", "2 rows"]


@pytest.mark.parametrize("name", ["cost_$_in_$", "a[0]", "<b>", "_x"])
def test_names_show_as_typed(name):
    model = StumpClassifier().fit([[0], [1]], [name, "z"])
    ax = plot_tree(model, feature_names=[name], title=name)
    ax.figure.canvas.draw()
    assert {name, f"{name} (100%)"} <= set(words(ax))
    assert not any(text.get_parse_math() for text in [*ax.texts, ax.title])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"index": 1}, IndexError, "No tree 1: the model has 1 tree"),
        ({"feature_names": ["a", "b"]}, ValueError, "2 names for 1 features"),
        ({"max_depth": -1}, ValueError, "max_depth must be"),
        ({"max_depth": None}, ValueError, "lower max_depth"),
        ({"row": 7}, TypeError, r"such as X.iloc\[7\]"),
        ({"row": [[1], [2]]}, ValueError, "a single row, not 2"),
        ({"row": [1, 2]}, ValueError, "2 values for 1 features"),
    ],
)
def test_errors_name_their_cause(options, error, message):
    model = TreeRegressor().fit(np.arange(300)[:, None], np.arange(300))
    with pytest.raises(error, match=message):
        plot_tree(model, **options)


def test_only_fitted_tree_models_are_drawn():
    with pytest.raises(NotFittedError):
        plot_tree(TreeRegressor())
    with pytest.raises(ValueError, match="This str cannot be read"):
        plot_tree("tree")


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, unique=True))
def test_written_numbers_keep_their_order(values):
    values = sorted({*values, math.nextafter(values[0], 0)})
    written = [format_apart(value, values) for value in values]
    read = [float(text.replace(",", "").replace("−", "-")) for text in written]
    assert read == sorted(set(read))
