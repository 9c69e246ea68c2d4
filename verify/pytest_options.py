"""The options of the suite, as a pytest plugin.

A conftest would be read too late for ``--pyargs``, so this is loaded by name: by ``-p`` in the
checkout, and by `dirtyowl.reports.pytest_hook` elsewhere.
"""

import pytest

from dirtyowl.verify.checker.adapter import load
from dirtyowl.verify.checker.theorems import GUEST, Guest


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add --seed and --level, and --solver with the options that say what it handles."""
    group = parser.getgroup("dirtyowl")
    group.addoption("--seed", type=int, default=0, help="seed of the claims' instances (0)")
    group.addoption("--level", choices=("quick", "full"), default="quick", help="size (quick)")
    group.addoption("--solver", metavar="FILE.py:FUNCTION", help="run the claims on this adapter")
    for name, handled in (
        ("--program", "a program that --solver handles; without any, it gets every problem"),
        ("--penalty", "scad or mcp, if it handles that in its --program"),
        ("--extra", "an option, such as intercept, that it handles in its --program"),
    ):
        group.addoption(name, action="append", default=[], metavar="NAME", help=handled)


def pytest_configure(config: pytest.Config) -> None:
    """Refuse bad options, and load the solver, before anything runs."""
    if config.getoption("seed") < 0:
        raise pytest.UsageError("--seed must not be negative")
    spec, *handled = map(config.getoption, ("solver", "program", "penalty", "extra"))
    if any(handled) and not (spec and handled[0]):
        raise pytest.UsageError("--program needs --solver, and --penalty and --extra need both")
    if spec:
        try:
            config.stash[GUEST] = Guest(load(spec), *handled)
        except ValueError as error:
            raise pytest.UsageError(str(error)) from None
        config.option.reportchars += "s"  # list each skipped claim with its reason


def pytest_sessionfinish(session: pytest.Session) -> None:
    """A run in which no claim examined the solver does not pass."""
    guest = session.config.stash.get(GUEST, None)
    listing = session.config.getoption("collectonly")
    if guest and not guest.examined and not listing and session.exitstatus == pytest.ExitCode.OK:
        session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
