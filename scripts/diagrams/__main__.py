"""Draw every diagram into img/."""

from ensemble_lab.locations import course_folder
from ensemble_lab.plots import use_style
from scripts.diagrams import find_diagrams


def main() -> None:
    use_style()
    for name, draw in find_diagrams().items():
        path = course_folder("img") / f"{name}.png"
        # Without matplotlib's version stamp, a picture that has not changed is the same file.
        draw().savefig(path, metadata={"Software": None})
        print(f"img/{path.name}")


if __name__ == "__main__":
    main()
