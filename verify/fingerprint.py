"""Hashes of everything on which the result of a trial depends."""

import hashlib
import json
import platform
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from dirtyowl.verify.context import Context

PACKAGES = ("dirtyowl.reference", "dirtyowl.fast", "dirtyowl.verify")
LIBRARIES = ("numpy", "scipy", "numba", "cvxpy", "clarabel", "scikit-learn", "hypothesis")


def source_digest(folders: Iterable[Path]) -> str:
    """A hash of the names and the text of the Python files under the folders, wherever they are."""
    sources = [
        (path.relative_to(folder).as_posix(), path.read_text(encoding="utf-8"))
        for folder in folders
        for path in folder.rglob("*.py")
    ]
    return _digest(sorted(sources))


@cache
def code_digest() -> str:
    """A hash of the source that computes, and of the versions of Python and the libraries."""
    folders = [Path(import_module(package).__path__[0]) for package in PACKAGES]
    versions = [platform.python_version_tuple()[:2], *map(version, LIBRARIES)]
    return _digest([source_digest(folders), versions])


def run_digest(context: Context) -> str:
    """A hash of the code, the seed, the level, the names of the solvers and the user's data."""
    if context.swaps:
        raise ValueError("a run with replaced parts has no fingerprint")
    solvers = [solver.name for solver in context.solvers]
    data = context.data and context.data.digest
    return _digest([code_digest(), context.seed, context.level, solvers, data])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
