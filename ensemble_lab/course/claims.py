"""Takeaways that the notebook computes instead of asserting in prose."""

import numpy as np
from IPython.display import display

from ensemble_lab.course.feedback import Feedback, Tone


def claim(sentence: str, holds: bool | np.bool_) -> None:
    """Show `sentence` with a tick, or say calmly that it does not hold in this run."""
    # A score or a non-empty list would count as true whatever the data said.
    if not isinstance(holds, bool | np.bool_):
        raise TypeError(
            f"A claim needs one True or False, not {type(holds).__name__}. "
            "Compare two numbers, or use all(...) for many."
        )
    if holds:
        display(Feedback(Tone.GOOD, sentence))
    else:
        advice = "If you changed the data or a setting, you have found a limit of the claim. Why?"
        display(Feedback(Tone.NEUTRAL, f"This does not hold in this run: {sentence}", advice))
