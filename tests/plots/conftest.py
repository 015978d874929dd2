import matplotlib as mpl
import matplotlib.pyplot as plt
import pytest

from ensemble_lab.plots import use_style


@pytest.fixture(autouse=True)
def course_style():
    """Draw off screen in the course's style, and leave no figure or setting behind."""
    plt.switch_backend("agg")
    with mpl.rc_context():
        use_style()
        yield
    plt.close("all")
