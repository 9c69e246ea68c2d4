"""Load the suite's options when pytest is pointed at the installed package.

pytest imports this in every project that has dirtyowl installed. It therefore imports nothing
heavy, and leaves the names --seed and --level free unless the suite is what is being run.
"""

import re

import pytest


def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    """Register the options before the command line is parsed in full."""
    if any(re.search(r"\bdirtyowl[./\\]verify\b", arg) for arg in args):
        early_config.pluginmanager.import_plugin("dirtyowl.verify.pytest_options")
