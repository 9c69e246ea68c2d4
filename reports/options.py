"""What the commands share."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

Out = Annotated[Path, typer.Option(metavar="DIR", help="Folder for index.html and results.json.")]


def prepare_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written before the work starts, not after it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        message = f"cannot write to {folder}: {error.strerror}"
        raise typer.BadParameter(message, param_hint="--out") from None
