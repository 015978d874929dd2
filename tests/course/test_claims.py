import numpy as np
import pytest

from ensemble_lab.course import claim


def test_a_claim_that_holds_gets_a_tick(capsys):
    claim("Two beats one", np.float64(2) > 1)
    assert capsys.readouterr().out == "✓ Two beats one\n"


def test_a_claim_that_fails_says_so_without_raising(capsys):
    claim("One beats two", False)
    assert capsys.readouterr().out.startswith("○ This does not hold in this run: One beats two")


@pytest.mark.parametrize("evidence", [0.93, [False], np.array([True, False]), None])
def test_a_claim_refuses_what_is_merely_truthy(evidence):
    with pytest.raises(TypeError, match="one True or False"):
        claim("Anything", evidence)
