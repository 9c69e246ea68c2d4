"""SciPy's BLAS and LAPACK inside kernels. Linking by name keeps the callers cacheable."""

from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import get_cython_function_address

from dirtyowl.fast.kernels.jit import kernel
from dirtyowl.fast.kernels.vectors import add, dot
from dirtyowl.reference.solution import Array


def _link(library: str, name: str, n_arguments: int) -> Any:
    address = get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    add_symbol(f"dirtyowl_{name}", address)
    return types.ExternalFunction(f"dirtyowl_{name}", types.void(*[types.voidptr] * n_arguments))


_dsyrk = _link("blas", "dsyrk", 10)
_dtrsm = _link("blas", "dtrsm", 11)
_LEFT = ord("L")
_dpotrf = _link("lapack", "dpotrf", 5)
_dpotri = _link("lapack", "dpotri", 5)
_UPPER, _PLAIN, _TRANSPOSED = b"UNT"  # Fortran's upper triangle is the lower one in C order


@kernel
def gram(rows: Array, of_rows: bool) -> Array:
    """The lower triangle of rows @ rows.T, or else of rows.T @ rows; the rest is not set."""
    height, width = rows.shape
    size, depth = (height, width) if of_rows else (width, height)
    out = np.empty((size, size))
    if size == 0:
        return out
    flags, sizes, scalars = np.empty(2, np.uint8), np.empty(3, np.int32), np.empty(2)
    flags[0], flags[1] = _UPPER, _TRANSPOSED if of_rows else _PLAIN
    sizes[0], sizes[1], sizes[2] = size, depth, width
    scalars[0], scalars[1] = 1.0, 0.0
    _dsyrk(
        flags.ctypes, flags[1:].ctypes, sizes.ctypes, sizes[1:].ctypes, scalars.ctypes,
        rows.ctypes, sizes[2:].ctypes, scalars[1:].ctypes, out.ctypes, sizes.ctypes,
    )  # fmt: skip
    return out


@kernel
def cholesky(matrix: Array) -> bool:
    """Overwrite the lower triangle with its Cholesky factor; False if not positive definite."""
    if matrix.shape[0] == 0:
        return True
    flags, sizes = np.empty(1, np.uint8), np.empty(2, np.int32)
    flags[0], sizes[0] = _UPPER, matrix.shape[0]
    _dpotrf(flags.ctypes, sizes.ctypes, matrix.ctypes, sizes.ctypes, sizes[1:].ctypes)
    return bool(sizes[1] == 0)


@kernel
def cholesky_inverse(factor: Array) -> None:
    """Overwrite the lower triangle with that of the inverse of factor @ factor.T."""
    flags, sizes = np.empty(1, np.uint8), np.empty(2, np.int32)
    flags[0], sizes[0] = _UPPER, factor.shape[0]
    _dpotri(flags.ctypes, sizes.ctypes, factor.ctypes, sizes.ctypes, sizes[1:].ctypes)


@kernel
def cholesky_solve(factor: Array, b: Array) -> None:
    """Overwrite b with the solution of factor @ factor.T @ x = b."""
    for i in range(b.size):
        b[i] = (b[i] - dot(b[:i], factor[i])) / factor[i, i]
    for i in range(b.size - 1, -1, -1):
        b[i] /= factor[i, i]
        add(b[:i], -b[i], factor[i])


@kernel
def substitute(factor: Array, rows: Array) -> None:
    """Overwrite each row r with factor^-1 r, for a lower triangular factor."""
    flags, sizes, one = np.empty(4, np.uint8), np.empty(2, np.int32), np.empty(1)
    flags[0], flags[1], flags[2], flags[3] = _LEFT, _UPPER, _TRANSPOSED, _PLAIN
    sizes[0], sizes[1], one[0] = rows.shape[1], rows.shape[0], 1.0
    _dtrsm(
        flags.ctypes, flags[1:].ctypes, flags[2:].ctypes, flags[3:].ctypes, sizes.ctypes,
        sizes[1:].ctypes, one.ctypes, factor.ctypes, sizes.ctypes, rows.ctypes, sizes.ctypes,
    )  # fmt: skip
