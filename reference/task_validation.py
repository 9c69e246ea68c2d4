"""Read multitask data in any of its accepted layouts."""

from typing import Any

import numpy as np
from scipy import sparse

from dirtyowl.reference import validation
from dirtyowl.reference.solution import Array
from dirtyowl.reference.validation import Matrix


def as_tasks(
    Xs: Any, ys: Any, sample_weight: Any
) -> tuple[tuple[Matrix, ...], tuple[Array, ...], tuple[Array, ...] | None]:
    """A design, a response and sample weights for each task; shared input stays one object."""
    shared = _depth(Xs) < 3
    designs = [validation.as_matrix(Xs, "Xs", validation.DATA)] if shared else _as_designs(list(Xs))
    if _depth(ys) != 2:
        raise ValueError("ys must hold one vector per task, or be an n x m array")
    of_vectors = isinstance(ys, list | tuple) and not isinstance(ys[0], list | tuple)
    by_column = len(ys) == designs[0].shape[0] and (shared or len(ys) != len(designs))
    if (by_column and not of_vectors) or (shared and not isinstance(ys, list | tuple)):
        ys = validation.as_array(ys, "ys", 2).T
    if shared:
        designs *= len(ys)
    if len(ys) != len(designs):
        raise ValueError(f"Xs has {len(designs)} tasks, but ys has {len(ys)}")
    rows = [X.shape[0] for X in designs]
    responses = tuple(
        validation.as_vector(y, f"ys[{k}]", rows[k], f"row of Xs[{k}]", validation.DATA)
        for k, y in enumerate(ys)
    )
    return tuple(designs), responses, _as_weights(sample_weight, rows)


def _as_designs(given: list[Any]) -> list[Matrix]:
    checked: dict[int, Matrix] = {}
    for k, X in enumerate(given):
        if id(X) not in checked:
            checked[id(X)] = validation.as_matrix(X, f"Xs[{k}]", validation.DATA)
    widths = sorted({X.shape[1] for X in checked.values()})
    if len(widths) > 1:
        raise ValueError(f"all tasks need the same number of columns p, but Xs has {widths}")
    return [checked[id(X)] for X in given]


def _as_weights(value: Any, rows: list[int]) -> tuple[Array, ...] | None:
    if value is None:
        return None
    given = [value] * len(rows) if _depth(value) < 2 else list(value)
    if len(given) != len(rows):
        raise ValueError(f"sample_weight has {len(given)} vectors, but there are {len(rows)} tasks")
    keys = [(id(s), n) for s, n in zip(given, rows, strict=True)]
    checked = {
        key: validation.as_sample_weight(np.ones(key[1]) if s is None else s, key[1])
        for key, s in dict(zip(keys, given, strict=True)).items()
    }
    return tuple(np.asarray(checked[key]) for key in keys)


def _depth(value: Any) -> int:
    """The number of dimensions, also of ragged lists."""
    if isinstance(value, list | tuple):
        return 1 + max(
            map(_depth, value[:1] if value and value[0] is not None else value), default=0
        )
    return int(value.ndim if sparse.issparse(value) else np.ndim(value))
