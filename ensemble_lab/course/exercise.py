"""An exercise: a reference answer, inputs to try, and the mistakes that students make."""

import inspect
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from IPython.display import display

from ensemble_lab.course.attempts import Attempt, Function, attempt, unfilled_line
from ensemble_lab.course.compare import difference, has_form_of, in_form_of
from ensemble_lab.course.feedback import Feedback, Tone
from ensemble_lab.course.shorten import clip, shorten

Inputs = Sequence[tuple[Any, ...]]


@dataclass(frozen=True)
class Case:
    arguments: dict[str, Any]
    expected: Any


@dataclass(frozen=True)
class Mistake:
    message: str
    function: Function


class Exercise:
    """Checks a student's function against a reference answer.

    Parameters
    ----------
    reference
        The right answer, in a function named `<exercise>_solution`.
    cases
        Tuples of arguments, simplest first, or a function that returns them when they are first
        needed. Every call gets its own copy.
    judge
        For exercises with many right answers. `judge(got, expected, *arguments)` returns True to
        accept; to refuse, it returns False or a sentence that says what is wrong.
    tolerance
        The relative tolerance for numbers.
    """

    def __init__(
        self,
        reference: Function,
        cases: Inputs | Callable[[], Inputs],
        *,
        judge: Function | None = None,
        tolerance: float = 1e-6,
    ) -> None:
        if not reference.__name__.endswith("_solution"):
            raise ValueError(f"Name the reference answer {reference.__name__}_solution.")
        self.name = reference.__name__.removesuffix("_solution")
        self.reference = reference
        self.mistakes: list[Mistake] = []
        self._inputs = cases
        self._judge = judge
        self._tolerance = tolerance

    def __repr__(self) -> str:
        return f"<Exercise {self.name}>"

    def check(self, answer: Any) -> None:
        """Show feedback on `answer`. Never raises, so Run All carries on."""
        display(self.review(answer))

    def use(self, answer: Any) -> Function:
        """Return `answer` if it is right and the reference otherwise, and say which.

        A right answer may return a list or a Series for an array. Later cells get the array.
        """
        if self.review(answer).passed:
            display(Feedback(Tone.GOOD, f"From here on, the notebook runs on your `{self.name}`."))
            outcomes = ((attempt(answer, c.arguments).value, c.expected) for c in self.cases)
            if all(has_form_of(got, expected) for got, expected in outcomes):
                return answer
            example = self.cases[-1].expected
            return wraps(answer)(lambda *a, **k: in_form_of(answer(*a, **k), example))
        headline = f"The course's `{self.name}` stands in for yours."
        display(Feedback(Tone.NEUTRAL, headline, "Once yours passes, run again from here."))
        return self.reference

    def require(self, answer: Any) -> None:
        """Raise an AssertionError holding the feedback, unless `answer` is right."""
        feedback = self.review(answer)
        if not feedback.passed:
            raise AssertionError(repr(feedback))

    def solution(self, function: Function) -> Function:
        """Decorate the notebook's hidden solution: silent if it is right, an error if not."""
        # Python would bind the name only afterwards, too late for a function that calls itself.
        function.__globals__[function.__name__] = function
        self.require(function)
        return function

    def mistake(self, message: str) -> Callable[[Function], Function]:
        """Decorate a plausible wrong answer. Whoever's function behaves like it gets `message`."""

        def register(function: Function) -> Function:
            self.mistakes.append(Mistake(message, function))
            return function

        return register

    def review(self, answer: Any) -> Feedback:
        """Return the feedback that `check` shows."""
        if advice := self._why_not_callable(answer):
            return Feedback(Tone.WRONG, f"`{self.name}` cannot be checked yet.", advice)
        for case in self.cases:
            outcome = attempt(answer, case.arguments)
            if fault := self._fault(outcome, case):
                return self._unfinished(answer, outcome) or self._wrong(
                    answer, case, outcome, fault
                )
        return Feedback(Tone.GOOD, f"`{self.name}` is right on all {len(self.cases)} test inputs.")

    @cached_property
    def cases(self) -> list[Case]:
        """Each input by argument name, with the reference's answer to it."""
        inputs = self._inputs() if callable(self._inputs) else self._inputs
        if not inputs or not all(isinstance(values, tuple) for values in inputs):
            raise TypeError(f"The cases of {self.name} must be tuples of arguments, as in [(x,)].")
        signature = inspect.signature(self.reference)
        return [
            Case(signature.bind(*values).arguments, self.reference(*deepcopy(values)))
            for values in inputs
        ]

    def _why_not_callable(self, answer: Any) -> str | None:
        if not callable(answer):
            return f"Pass the function itself, without calling it: `check({self.name})`."
        for case in self.cases:
            if not _accepts(answer, len(case.arguments)):
                return (
                    f"It is called as `{self.name}({', '.join(case.arguments)})`, "
                    "so its `def` line needs those parameters, in that order."
                )
        return None

    def _fault(self, outcome: Attempt, case: Case) -> str | None:
        """Say what is wrong with one call, or return None if nothing is."""
        if outcome.crash and outcome.crash.kind is RecursionError:
            return (
                "It calls itself without end. When should it stop, and does each call get closer?"
            )
        if outcome.crash:
            return "It stopped with an error."
        if outcome.value is None and case.expected is not None:
            return (
                "It returned `None`. Does every path end in a `return`? Printing is not returning."
            )
        if outcome.changed:
            return (
                f"It changed its input `{outcome.changed[0]}`, which the caller still needs. "
                "Work on a copy; `+=` and `.sort()` change an array in place."
            )
        return self._objection(outcome.value, case)

    def _objection(self, got: Any, case: Case) -> str | None:
        if self._judge is None:
            return self._difference(got, case.expected)
        try:
            verdict = self._judge(got, case.expected, *deepcopy(case.arguments).values())
            if isinstance(verdict, str) and verdict:
                return verdict
            return None if verdict else "More than one answer may be right here, but not this one."
        except Exception:
            # A judge trips over an answer of the wrong form, which a plain comparison describes.
            return self._difference(got, case.expected) or "It is not in the form asked for."

    def _difference(self, got: Any, expected: Any) -> str | None:
        try:
            return difference(got, expected, self._tolerance)
        except Exception:
            return "What it returned cannot be compared with the expected answer."

    def _unfinished(self, answer: Function, outcome: Attempt) -> Feedback | None:
        headline = f"`{self.name}` is not finished yet."
        crash = outcome.crash
        if crash and crash.kind is NotImplementedError:
            advice = (
                "Replace `raise NotImplementedError` with your code, then run both cells again."
            )
            if crash.function != getattr(answer, "__name__", crash.function):
                advice = f"It calls `{crash.function}`, which you need to write first."
            return Feedback(Tone.NEUTRAL, headline, advice)
        line = unfilled_line(answer)
        if line or outcome.value is ...:
            advice = "Replace each `...` with your code, then run both cells again."
            return Feedback(
                Tone.NEUTRAL, headline, advice, {"your line": clip(line)} if line else {}
            )
        return None

    def _wrong(self, answer: Function, case: Case, outcome: Attempt, fault: str) -> Feedback:
        evidence = {
            "input": "\n".join(_assignment(name, value) for name, value in case.arguments.items()),
            "one answer" if self._judge else "expected": shorten(case.expected),
        }
        if crash := outcome.crash:
            evidence["error"] = clip(f"{crash.kind.__name__}: {crash.message}")
            evidence["your line"] = clip(crash.line)
        else:
            evidence["got"] = shorten(outcome.value)
        evidence["printed"] = clip(outcome.printed)
        return Feedback(
            Tone.WRONG,
            f"`{self.name}` is not right yet.",
            self._known_mistake(answer) or fault,
            {label: text for label, text in evidence.items() if text},
        )

    def _known_mistake(self, answer: Function) -> str | None:
        """The message of the mistake that behaves like `answer` on every case, not just on one."""
        outcomes = [attempt(answer, case.arguments) for case in self.cases]
        # Any typo crashes on every input, so then the kind of error alone proves nothing.
        same_words = all(outcome.crash for outcome in outcomes)
        for mistake in self.mistakes:
            if all(
                self._alike(outcome, attempt(mistake.function, case.arguments), case, same_words)
                for outcome, case in zip(outcomes, self.cases, strict=True)
            ):
                return mistake.message
        return None

    def _alike(self, ours: Attempt, known: Attempt, case: Case, same_words: bool) -> bool:
        if ours.crash and known.crash:
            if ours.crash.kind is not known.crash.kind:
                return False
            endless = ours.crash.kind is RecursionError
            return endless or not same_words or ours.crash.message == known.crash.message
        if ours.crash or known.crash or ours.changed != known.changed:
            return False
        both_right = not self._fault(ours, case) and not self._fault(known, case)
        return both_right or not self._difference(ours.value, known.value)


def _accepts(function: Function, n_arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(n_arguments))
    except TypeError:
        return False
    except ValueError:  # Some built-in functions publish no signature.
        return True
    return True


def _assignment(name: str, value: Any) -> str:
    return f"{name} = " + shorten(value).replace("\n", "\n" + " " * (len(name) + 3))
