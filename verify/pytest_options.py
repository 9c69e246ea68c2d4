"""The options of the suite, as a pytest plugin.

A conftest would be read too late for ``--pyargs``, so this is loaded by name: by ``-p`` in the
checkout, and by `dirtyowl.reports.pytest_hook` elsewhere.
"""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add --seed and --level."""
    group = parser.getgroup("dirtyowl")
    group.addoption("--seed", type=int, default=0, help="seed of the claims' instances (0)")
    group.addoption("--level", choices=("quick", "full"), default="quick", help="size (quick)")


def pytest_configure(config: pytest.Config) -> None:
    """Refuse a bad seed before anything runs."""
    if config.getoption("seed") < 0:
        raise pytest.UsageError("--seed must not be negative")
