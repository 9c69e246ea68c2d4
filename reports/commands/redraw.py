"""`dirtyowl redraw`."""

from pathlib import Path
from typing import Annotated

import typer
from jinja2 import TemplateError

from dirtyowl.reports.pages import load, render, write_atomically


def redraw(
    results: Annotated[Path, typer.Argument(help="A results.json written by dirtyowl.")],
) -> None:
    """Draw index.html again beside a results.json, without computing anything."""
    page = results.parent / "index.html"
    try:
        write_atomically({page: render(load(results))})
    except (OSError, ValueError, LookupError, TypeError, TemplateError) as error:
        raise typer.BadParameter(f"cannot draw {results}: {error}") from None
    typer.echo(f"Wrote {page}")


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(redraw)
