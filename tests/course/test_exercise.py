"""What a student is told, for each way of being right or wrong."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from ensemble_lab.course import Exercise

PURITY = "That is the purity."
TWO_CLASSES = "That only works for two classes."
COUNTS_FROM_ZERO = "Labels need not be small numbers."


def shares(labels):
    return np.unique(labels, return_counts=True)[1] / len(labels)


def gini_solution(labels):
    return 1 - np.sum(shares(labels) ** 2)


@pytest.fixture
def gini():
    labels = [[1, 0, 0], [0, 1], [2, 1, 0, 0], [7, 7]]
    exercise = Exercise(gini_solution, cases=[(np.array(each),) for each in labels])
    exercise.mistake(PURITY)(lambda labels: np.sum(shares(labels) ** 2))
    exercise.mistake(TWO_CLASSES)(lambda labels: 2 * shares(labels)[0] * (1 - shares(labels)[0]))
    exercise.mistake(COUNTS_FROM_ZERO)(lambda labels: gini_solution(np.arange(3)[labels]))
    return exercise


def test_a_right_answer_passes(gini, capsys):
    gini.check(lambda y: sum(p * (1 - p) for p in shares(y)))
    assert capsys.readouterr().out == "✓ `gini` is right on all 4 test inputs.\n"


def test_a_known_mistake_is_named_with_the_first_failing_input(gini, capsys):
    gini.check(lambda y: shares(y) @ shares(y))
    assert capsys.readouterr().out.splitlines() == [
        "✗ `gini` is not right yet.",
        "  That is the purity.",
        "    input     labels = [1, 0, 0]",
        "    expected  0.4444444",
        "    got       0.5555556",
    ]


def test_a_mistake_that_shows_late_is_reported_on_the_input_that_shows_it(gini):
    feedback = gini.review(lambda y: 2 * np.mean(y == y.min()) * np.mean(y != y.min()))
    assert feedback.advice == TWO_CLASSES
    assert feedback.evidence["input"] == "labels = [2, 1, 0, 0]"


def test_a_coincidence_on_one_input_names_no_mistake(gini):
    assert gini.review(lambda y: 5 / 9).advice == "`result` should be 0.4444444, not 0.5555556."


def test_a_mistake_is_recognised_by_where_it_crashes(gini):
    def by_table(labels):
        counts = [0, 0, 0]
        for label in labels:
            counts[label] += 1
        return 1 - sum((count / len(labels)) ** 2 for count in counts)

    feedback = gini.review(by_table)
    assert feedback.advice == COUNTS_FROM_ZERO
    assert feedback.evidence["your line"] == "counts[label] += 1"


def test_a_typo_is_not_taken_for_a_mistake_that_always_crashes(gini):
    gini.mistake("Arrays have no count method.")(lambda y: y.count(0))
    assert gini.review(lambda y: y.count(1)).advice == "Arrays have no count method."
    assert gini.review(lambda y: y.maen()).advice == "It stopped with an error."


def test_endless_recursion_shows_the_call_and_can_be_a_known_mistake(gini):
    def endless(labels):
        shares(labels)
        return endless(labels)

    def also_endless(labels):
        return 1 + also_endless(labels)

    feedback = gini.review(endless)
    assert "calls itself without end" in feedback.advice
    assert feedback.evidence["your line"] == "return endless(labels)"
    gini.mistake("There is no base case.")(also_endless)
    assert gini.review(endless).advice == "There is no base case."


def test_a_crash_inside_a_library_shows_the_students_line(gini):
    def crashes(labels):
        return np.average(labels, weights=[1])

    assert gini.review(crashes).evidence["your line"] == "return np.average(labels, weights=[1])"


def blank(labels):
    raise NotImplementedError


def half_filled(labels):
    proportions = ...
    return 1 - np.sum(proportions**2)


def sorts_in_place(labels):
    labels.sort()
    return gini_solution(labels)


def indexes_with_dots(labels):
    return labels[..., 0]


def exits(labels):
    raise SystemExit


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (blank, "Replace `raise NotImplementedError`"),
        (lambda y: blank(y), "It calls `blank`"),
        (half_filled, "proportions = ..."),
        (indexes_with_dots, "should be 0.4444444, not 1"),
        (lambda y: print(gini_solution(y)), "returned `None`"),
        (sorts_in_place, "changed its input `labels`"),
        (shares, "should be a single number, not an array of shape (2,)"),
        (lambda: 0.5, "called as `gini(labels)`"),
        (lambda y, weights: 0.5, "called as `gini(labels)`"),
        (0.44, "Pass the function itself"),
        (exits, "SystemExit"),
        (max, "not right yet"),
    ],
)
def test_each_kind_of_slip_has_its_own_message(gini, capsys, answer, words):
    gini.check(answer)
    assert words in capsys.readouterr().out


def test_an_interrupt_still_stops_a_check(gini):
    def interrupted(labels):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gini.check(interrupted)


def test_prints_are_held_back_but_the_first_few_help_to_debug(gini, capsys):
    def chatty(labels):
        for step in range(10_000):
            print("step", step)
        return -1

    gini.check(chatty)
    shown = capsys.readouterr().out
    assert "step 0" in shown
    assert len(shown.splitlines()) < 25


def test_a_students_text_stays_text_in_html(gini):
    html = gini.review(lambda y: "<b>bold</b>")._repr_html_()
    assert "&lt;b&gt;bold" in html
    assert "<b>bold" not in html


def test_use_says_whose_function_runs(gini, capsys):
    def mine(labels):
        return gini_solution(labels)

    assert gini.use(mine) is mine
    assert "your `gini`" in capsys.readouterr().out
    assert gini.use(blank) is gini_solution
    assert "The course's `gini`" in capsys.readouterr().out


def test_solution_and_require_are_silent_or_raise(gini, capsys):
    assert gini.solution(gini_solution) is gini_solution
    gini.require(gini_solution)
    for strict in (gini.solution, gini.require):
        with pytest.raises(AssertionError, match="not finished"):
            strict(blank)
    assert capsys.readouterr().out == ""


def test_a_judge_accepts_any_minimizer_and_survives_nonsense():
    def lowest_solution(values):
        return int(np.argmin(values))

    def is_lowest(got, expected, values):
        return values[got] == values[expected] or f"Position {got} holds {values[got]}."

    lowest = Exercise(lowest_solution, cases=[([1, 5, 1],)], judge=is_lowest)
    assert lowest.review(lambda values: 2).passed
    assert lowest.review(lambda values: 1).advice == "Position 1 holds 5."
    assert "should be a single number, not text" in lowest.review(lambda values: "first").advice


def test_cases_are_built_once_on_first_use_and_copied_for_each_call():
    def noisy_solution(model, table, rng, scale):
        return scale(model.predict(table)) + rng.normal(size=len(table))

    builds = []

    def cases():
        builds.append("built")
        table = pd.DataFrame({"x": np.arange(500.0)})
        return [(LinearRegression().fit(table, table["x"]), table, np.random.default_rng(0), abs)]

    def vandal(model, table, rng, scale):
        model.coef_ *= 2
        table["x"] = rng.normal(size=len(table))
        return table

    noisy = Exercise(noisy_solution, cases)
    assert builds == []
    feedback = noisy.review(vandal)
    assert "changed its input `table`" in feedback.advice
    assert "rng = <a random generator>" in feedback.evidence["input"]
    assert len(repr(feedback).splitlines()) < 35
    assert noisy.review(noisy_solution).passed
    assert builds == ["built"]


def test_an_author_is_told_of_a_misnamed_reference_or_a_bare_case():
    with pytest.raises(ValueError, match="shares_solution"):
        Exercise(shares, cases=[([0],)])
    with pytest.raises(TypeError, match="tuples of arguments"):
        Exercise(gini_solution, cases=[[0, 1]]).review(gini_solution)


@pytest.mark.parametrize("form", [list, pd.Series, np.ma.array])
def test_use_turns_another_form_of_right_answer_into_an_array(form):
    def doubled_solution(values):
        return 2 * values, len(values)

    exercise = Exercise(doubled_solution, cases=[(np.array([1, 2]),)])
    doubled, count = exercise.use(lambda values: (form(2 * values), len(values)))(np.array([5]))
    assert (type(doubled), doubled.tolist(), count) == (np.ndarray, [10], 1)
