"""The `dirtyowl` command. Exit status: 0 all as expected, 1 a check failed, 2 wrong usage."""

import os
from tempfile import TemporaryDirectory

import typer

from dirtyowl.verify.registry import modules_of


def build_app() -> typer.Typer:
    """The application, with the command of each module in `dirtyowl.reports.commands`."""
    app = typer.Typer(
        help="Check the theorems and the solvers of OWL regression and dirty models.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in modules_of("dirtyowl.reports.commands"):
        module.register(app)
    return app


def main() -> None:
    """Run the command line."""
    # Hypothesis would otherwise leave its cache in the user's working directory.
    with TemporaryDirectory() as cache:
        os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", cache)
        build_app()()
