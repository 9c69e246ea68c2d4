"""A user's own regression data, read from an .npz file."""

import hashlib
import zipfile
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from dirtyowl.reference import validation
from dirtyowl.reference.solution import Array

MOST_BYTES = 2**31  # of a file's arrays once uncompressed


@dataclass(frozen=True, eq=False)
class Dataset:
    """An n x p design `X` and n x m responses `Y`: finite, read-only and in double precision."""

    name: str
    X: Array
    Y: Array

    @cached_property
    def digest(self) -> str:
        """A hash of the shapes and the values."""
        digest = hashlib.sha256(repr((self.X.shape, self.Y.shape)).encode())
        for array in (self.X, self.Y):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


def load_dataset(path: Path) -> Dataset:
    """Read the arrays ``X`` and ``Y`` (or ``y``). A vector of responses becomes one column.

    Nothing is unpickled. A file that cannot serve raises a `ValueError` that says why.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            X, Y = (_read(archive, name) for name in _choose_names(archive.namelist()))
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise ValueError(f"{path} is not an intact .npz file, as numpy.savez writes") from None
    X = validation.as_array(X, "X", 2)
    Y = validation.as_array(Y[:, None] if Y.ndim == 1 else Y, "Y", 2)
    if len(X) != len(Y):
        raise ValueError(f"X has {len(X)} rows but the responses have {len(Y)}")
    return Dataset(path.name, X, Y)


def _choose_names(members: list[str]) -> tuple[str, str]:
    names = [member.removesuffix(".npy") for member in members if member.endswith(".npy")]
    responses = [name for name in ("Y", "y") if name in names]
    if "X" not in names or len(responses) != 1:
        found = ", ".join(names) or "none"
        raise ValueError(f"the file must hold an array X and either Y or y; it holds: {found}")
    return "X", responses[0]


def _read(archive: zipfile.ZipFile, name: str) -> Any:
    member = archive.getinfo(f"{name}.npy")
    if member.file_size > MOST_BYTES:
        raise ValueError(f"{name} takes {member.file_size} bytes, and the limit is {MOST_BYTES}")
    try:
        with archive.open(member) as stream:
            array = np.lib.format.read_array(stream, allow_pickle=False)
    except (ValueError, MemoryError) as error:
        raise ValueError(f"{name} must be a plain array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    return array
