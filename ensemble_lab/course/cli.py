"""The `ensemble-lab` command."""

import os
from pathlib import Path
from typing import Annotated, NoReturn

import typer

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """Ensemble Lab: a hands-on course on tree ensembles."""


@app.command()
def start(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="Where your copy of the course lives.")
    ] = Path("my_course"),
    launch: Annotated[bool, typer.Option(help="Open JupyterLab on the first notebook.")] = True,
) -> None:
    """Make your own copy of the course and open it. Files you already have are never touched."""
    # Imported here, so that --help need not wait for nbformat.
    from ensemble_lab.course.notebooks import notebook_paths
    from ensemble_lab.course.workspace import fill_workspace

    notebooks = notebook_paths()
    if not notebooks:
        _fail("This installation holds no notebooks. Install Ensemble Lab again.")
    folder = folder.expanduser().resolve()
    try:
        added = fill_workspace(folder)
    except FileExistsError as error:
        _fail(f"{error.filename} is a file, where the course needs a folder. Choose another DIR.")
    except OSError as error:
        _fail(f"Cannot copy the course to {folder}: {error.strerror}. Choose another DIR.")
    news = f"added {len(added)} file{'s' * (len(added) > 1)}" if added else "nothing was missing"
    typer.echo(f"Your course is in {folder} ({news}).")
    if launch:
        _open_jupyterlab(folder, f"notebooks/{notebooks[0].name}")


def _open_jupyterlab(folder: Path, notebook: str) -> None:
    # Otherwise a "python3" kernel that the user once installed elsewhere can shadow this one.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    from jupyterlab.labapp import LabApp

    options = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{notebook}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        # Containers often have no other user. Jupyter's address and token are left as they are.
        typer.echo("You are root, so code in the notebooks will run as root too.")
        options.append("--allow-root")
    typer.echo("Starting JupyterLab. If no browser opens, use the link below. Ctrl-C stops it.")
    LabApp.launch_instance(argv=options)


def _fail(message: str) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(1)
