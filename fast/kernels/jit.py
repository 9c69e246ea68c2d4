"""Compile functions, and the methods of named tuples, with a disk cache that cannot go stale.

Solver loops are generic in their penalty, loss and block. Those are named tuples, whose methods
Numba resolves from the tuple's class at compile time; a jitclass would defeat the disk cache.
"""

import inspect
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.typing.templates import infer_getattr, make_overload_method_template
from numba.extending import overload
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# Numba checks only a function's own file, though callees from other files are compiled into it.
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
_CLASSES: set[type] = set()


def kernel(function: Function, **options: Any) -> Function:
    """Compile `function` on its first call."""
    function.__qualname__ += f"_{_SOURCES:08x}"
    return cast(Function, numba.njit(cache=True, **_OPTIONS, **options)(function))


def vectorised(function: Function) -> Function:
    """A kernel whose sums may be reordered, which SIMD needs."""
    return kernel(function, fastmath={"reassoc", "contract", "nsz"})


def with_kernels(cls: Class) -> Class:
    """Make the public methods of a named tuple kernels, callable from Python and other kernels."""
    _CLASSES.add(cls)
    for name, member in list(vars(cls).items()):
        if inspect.isfunction(member) and not name.startswith("_"):
            setattr(cls, name, kernel(member))
            _declare_method(name, tuple(inspect.signature(member).parameters))
    return cls


@cache
def _declare_method(name: str, parameters: tuple[str, ...]) -> None:
    """Teach Numba one method name; every class that has it must use the same parameters."""

    def resolve(self: Any, *args: Any) -> Any:
        return getattr(self.instance_class, name).py_func

    plain = [inspect.Parameter(p, inspect.Parameter.POSITIONAL_OR_KEYWORD) for p in parameters]
    resolve.__signature__ = inspect.Signature(plain)  # type: ignore[attr-defined]
    overload(resolve, strict=False, jit_options=_OPTIONS)(resolve)
    template = make_overload_method_template(numba.types.BaseNamedTuple, name, resolve, "never")

    # numba.extending.overload_method would shadow fields of this name in everyone's named tuples.
    class OursOnly(template):  # type: ignore[misc,valid-type]
        def _resolve(self, owner: Any, attribute: str) -> Any:
            ours = owner.instance_class in _CLASSES and attribute not in owner.fields
            return super()._resolve(owner, attribute) if ours else None

    infer_getattr(OursOnly)
