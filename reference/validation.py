"""Turn a caller's input into read-only float arrays, or say what is wrong with it."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from dirtyowl.reference.linalg import symmetrise
from dirtyowl.reference.solution import Array

Matrix: TypeAlias = Any  # an Array or a scipy.sparse.csc_array

Sizes: TypeAlias = tuple[float, float]  # the range of an array's largest entry, unless that is 0

ANY: Sizes = (0.0, 1e100)  # squares, and sums of them, stay far from overflow
DATA: Sizes = (1e-50, 1e50)  # so do those of X times y and of y over X, and from underflow too
MOMENTS: Sizes = (1e-100, 1e100)


def as_array(
    value: Any, name: str, ndim: int, sizes: Sizes = ANY, *, borrow: bool = False
) -> Array:
    """A finite, non-empty, read-only float64 array.

    Contiguous input that nobody can write to is shared; anything else is copied. A caller
    that keeps nothing may `borrow` writable input too, as a read-only view.
    """
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries")
    try:
        given = np.asarray(value)
        array = given if given.dtype.kind == "c" else given.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a dense array of real numbers: {error}") from None
    if array.dtype.kind == "c":
        raise ValueError(f"{name} must be real, not complex")
    if array.ndim != ndim:
        raise ValueError(f"{name} must be {ndim}-dimensional, but has shape {array.shape}")
    if array.size == 0:
        raise ValueError(f"{name} is empty: its shape is {array.shape}")
    flags = array.flags
    if not flags.forc or (array is given and _can_change(array)):
        array = array.view() if borrow and flags.forc else array.copy(order="K")
    _require_finite(array, name, sizes)
    array.setflags(write=False)
    return array


def as_matrix(value: Any, name: str = "X", sizes: Sizes = ANY) -> Matrix:
    """As `as_array` in two dimensions; a sparse matrix becomes a canonical CSC array."""
    if not sparse.issparse(value):
        return as_array(value, name, 2, sizes)
    if value.ndim != 2:
        raise ValueError(f"{name} must be 2-dimensional, but has shape {value.shape}")
    if value.dtype.kind == "c":
        raise ValueError(f"{name} must be real, not complex")
    if 0 in value.shape:
        raise ValueError(f"{name} is empty: its shape is {value.shape}")
    shared = value.format == "csc" and not _can_change(value.data) and value.has_canonical_format
    matrix = sparse.csc_array(value, dtype=np.float64, copy=not shared)
    matrix.sum_duplicates()
    _require_finite(matrix.data, name, sizes)
    matrix.data.flags.writeable = False
    return matrix


def as_symmetric(value: Any, name: str, ndim: int) -> Array:
    """A square matrix, or a stack of them, made exactly symmetric if it nearly is."""
    matrices = as_array(value.toarray() if sparse.issparse(value) else value, name, ndim, MOMENTS)
    if matrices.shape[-1] != matrices.shape[-2]:
        raise ValueError(f"{name} must be square, but has shape {matrices.shape}")
    if (matrices == matrices.mT).all():
        return matrices
    if not is_symmetric(matrices):
        raise ValueError(f"{name} is not symmetric")
    return as_array(symmetrise(matrices), name, ndim)


def is_symmetric(matrices: Array) -> bool:
    """Whether the two triangles agree as well as single precision can make them."""
    roots = np.sqrt(np.abs(np.diagonal(matrices, axis1=-2, axis2=-1)))
    sizes = roots[..., None] * roots[..., None, :] + np.abs(matrices)
    return bool((np.abs(matrices - matrices.mT) <= 1e-6 * sizes).all())


def as_vector(
    value: Any, name: str, size: int, per: str, sizes: Sizes = ANY, *, borrow: bool = False
) -> Array:
    """A one-dimensional array with one entry for each of `size` things called `per`."""
    vector = as_array(value, name, 1, sizes, borrow=borrow)
    if vector.size != size:
        raise ValueError(f"{name} has length {vector.size}, but needs one entry per {per}: {size}")
    return vector


def as_sample_weight(value: Any, n_rows: int) -> Array | None:
    """None, or non-negative weights that are not all zero."""
    if value is None:
        return None
    weight = as_vector(value, "sample_weight", n_rows, "row of X", DATA)
    if weight.min() < 0:
        raise ValueError("sample_weight must not be negative")
    if not weight.any():
        raise ValueError("sample_weight is all zero: at least one weight must be positive")
    return weight


def as_owl_weights(value: Any, size: int, *, borrow: bool = False) -> Array:
    """Non-negative, non-increasing weights, the first of them positive."""
    weights = as_vector(value, "weights", size, "coefficient", borrow=borrow)
    rising = np.count_nonzero(weights[1:] > weights[:-1])
    if (weights.min() if rising else weights[-1]) < 0:
        raise ValueError("weights must not be negative")
    if rising:
        raise ValueError("weights are increasing somewhere: they must be sorted largest first")
    if weights[0] == 0:
        raise ValueError("weights are all zero: the first must be positive")
    return weights


def as_positive(value: Any, name: str, *, zero: bool = False, infinite: bool = False) -> float:
    """A positive number; zero and infinity pass only where allowed."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, float | Real) or isinstance(value, bool):
        raise ValueError(f"{name} must be a real number, got {value!r}")
    number = float(value)
    if math.isnan(number):
        raise ValueError(f"{name} is NaN")
    if number < 0:
        raise ValueError(f"{name} must not be negative, got {number}")
    if number == 0 and not zero:
        raise ValueError(f"{name} must be positive, got 0")
    if math.isinf(number) and not infinite:
        raise ValueError(f"{name} must be finite, got infinity")
    return number


def as_count(value: Any, name: str) -> int:
    """An integer of at least 1."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise ValueError(f"{name} must be a positive integer, got {value!r}")
    return int(value)


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """One of the named options."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")
    return value


def as_regression(X: Any, y: Any, fit_intercept: Any, sample_weight: Any) -> dict[str, Any]:
    """The fields that every single-task regression problem has."""
    X = as_matrix(X, "X", DATA)
    return {
        "X": X,
        "y": as_vector(y, "y", X.shape[0], "row of X", DATA),
        "fit_intercept": as_flag(fit_intercept, "fit_intercept"),
        "sample_weight": as_sample_weight(sample_weight, X.shape[0]),
    }


def as_flag(value: Any, name: str) -> bool:
    """True or False, and nothing that merely converts to one."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def _can_change(array: Any) -> bool:
    """Whether the array, or one that it is a view of, is writable; pandas hands out such views."""
    return isinstance(array, np.ndarray) and (array.flags.writeable or _can_change(array.base))


def _require_finite(array: Array, name: str, sizes: Sizes) -> None:
    (least, most), flat = sizes, array.ravel(order="K")
    # One BLAS pass with no temporary clears ordinary data.
    if flat.size * least**2 <= np.vdot(flat, flat) < most**2:
        return
    if np.isnan(flat).any():
        raise ValueError(f"{name} contains NaN")
    if np.isinf(flat).any():
        raise ValueError(f"{name} contains infinity: entries must be finite")
    largest = np.abs(flat).max(initial=0.0)
    if largest > most:
        raise ValueError(f"{name} has entries larger than {most:g}: rescale it")
    if 0 < largest < least:
        raise ValueError(f"{name} has no entry as large as {least:g}: rescale it")
