"""Read a notebook without a browser: as text and PNG files, or as a student would get it."""

import base64
from pathlib import Path
from typing import Annotated

import typer

from ensemble_lab.course.notebooks import as_bytes, read_notebook, without_solutions
from ensemble_lab.course.workspace import create

app = typer.Typer(add_completion=False, no_args_is_help=True)
Notebook = Annotated[Path, typer.Argument(exists=True, dir_okay=False)]


@app.command()
def show(notebook: Notebook, figures: Path) -> None:
    """Print each cell with its stored outputs, and save the pictures in the folder FIGURES."""
    figures.mkdir(parents=True, exist_ok=True)
    for number, cell in enumerate(read_notebook(notebook).cells):
        typer.echo(f"\n--- {number} {cell.cell_type} {' '.join(cell.metadata.get('tags', []))}")
        typer.echo(cell.source)
        for position, output in enumerate(cell.get("outputs", [])):
            data = output.get("data", {})
            text = data.get("text/plain") or output.get("text") or output.get("evalue", "")
            typer.echo(f">>>\n{text.rstrip()}")
            if "image/png" in data:
                picture = figures / f"{notebook.stem}_{number:03}_{position}.png"
                picture.write_bytes(base64.b64decode(data["image/png"]))
                typer.echo(picture)


@app.command()
def blank(notebook: Notebook, copy: Path) -> None:
    """Write COPY: the notebook without its solutions, answers and outputs."""
    if not create(copy, as_bytes(without_solutions(read_notebook(notebook)))):
        raise typer.BadParameter(f"{copy} exists already.")


if __name__ == "__main__":
    app()
