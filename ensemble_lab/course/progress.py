"""Which exercises a saved notebook has solved. Nothing is run: the checks' outputs are read."""

from pathlib import Path

from ensemble_lab.course.feedback import Tone
from ensemble_lab.course.notebooks import CHECK, notebook_paths, read_notebook


def progress(path: Path) -> dict[str, Tone]:
    """Each exercise's last verdict: right, wrong, or neutral if it is blank or was not checked."""
    # Start from the original, so that deleting a check cell does not shorten the list.
    originals = [each for each in notebook_paths() if path.stem.startswith(each.stem)]
    unsolved = {name: Tone.NEUTRAL for each in originals for name in _verdicts(each)}
    return unsolved | _verdicts(path)


def _verdicts(path: Path) -> dict[str, Tone]:
    cells = [cell for cell in read_notebook(path).cells if cell.cell_type == "code"]
    verdicts = {}
    for cell in sorted(cells, key=lambda cell: cell.get("execution_count") or 0):
        texts = [output.get("data", {}).get("text/plain", "") for output in cell.outputs]
        for name in CHECK.findall(cell.source):
            said = (t for text in texts for t in Tone if text.startswith(f"{t.mark} `{name}`"))
            verdicts[name] = next(said, Tone.NEUTRAL)
    in_order = (name for cell in cells for name in CHECK.findall(cell.source))
    return {name: verdicts[name] for name in in_order}
