"""Read a caller's X, y and sample weights into tasks, without copying what is already fit to use.

Finiteness is left to the problems, so that X is scanned once.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.validation import check_array, validate_data

from dirtyowl.reference import validation
from dirtyowl.reference.solution import Array
from dirtyowl.reference.validation import Matrix

Rows = NDArray[Any]
_MATRIX: dict[str, Any] = {"accept_sparse": "csc", "dtype": np.float64, "ensure_all_finite": False}
_BLOCK = 1_000_000  # entries of X that are centred at a time


class _Arrays(NamedTuple):
    X: Matrix
    y: Array
    weight: Array | None


class Task(_Arrays):
    """One data set. A missing response is a row of weight zero; a graph has y = 0."""

    @property
    def n(self) -> float:
        """The number of rows, counting a weight as that many repeats."""
        return float(self.y.size if self.weight is None else self.weight.sum())

    @property
    def repeats(self) -> Array:
        """The weights, which are ones if none were given."""
        return np.ones(self.y.size) if self.weight is None else self.weight

    @cached_property
    def mean(self) -> Array:
        """Of the rows of X."""
        # Measured from one of its rows, a constant column has a variance of exactly zero.
        row = self.X[[self.repeats.argmax()]]
        anchor = (row.toarray() if sparse.issparse(row) else row)[0]
        return np.asarray(anchor + sum(s @ rows for s, rows in self._centred(anchor)) / self.n)

    def covariance(self, centre: Array) -> Array:
        """Of the rows of X about any centre, with divisor n. Only the first call reads X."""
        offset = self.mean - centre
        return self._covariance + np.outer(offset, offset) if offset.any() else self._covariance

    @cached_property
    def _covariance(self) -> Array:
        blocks = self._centred(self.mean)
        scaled = (rows if self.weight is None else np.sqrt(s)[:, None] * rows for s, rows in blocks)
        return np.asarray(sum(rows.T @ rows for rows in scaled) / self.n)

    def _centred(self, centre: Array) -> Iterator[tuple[Array, Array]]:
        """Weights and centred rows, in blocks so that a sparse X is never dense as a whole."""
        repeats, size = self.repeats, max(1, _BLOCK // centre.size)
        for start in range(0, repeats.size, size):
            yield repeats[start : start + size], self.X[start : start + size] - centre


class Data(NamedTuple):
    """Tasks, and whether they are responses on the rows of one X."""

    tasks: list[Task]
    shared: bool = True

    def take(self, rows: list[Rows]) -> "Data":
        """The given rows of each task; arrays that tasks share stay shared."""
        taken: dict[tuple[int, int], Any] = {}

        def part(array: Any, chosen: Rows) -> Any:
            key = id(array), id(chosen)
            if key not in taken:
                taken[key] = None if array is None else frozen(array[chosen])
            return taken[key]

        pairs = zip(self.tasks, rows, strict=True)
        tasks = [Task(*(part(array, chosen) for array in task)) for task, chosen in pairs]
        return Data(tasks, self.shared)


def frozen(array: Matrix) -> Matrix:
    """A read-only view that hides its owner, so that problems share it instead of copying."""
    if isinstance(array, np.ndarray):
        return np.asarray(array.data.toreadonly())
    return sparse.csc_array((frozen(array.data), array.indices, array.indptr), array.shape)


def is_per_task(X: Any) -> bool:
    """Whether X is a sequence of matrices."""
    if isinstance(X, list | tuple):
        return bool(X) and np.ndim(X[0]) == 2
    return isinstance(X, np.ndarray) and X.ndim == 3


def read_single(estimator: Any, X: Any, y: Any, sample_weight: Any) -> Data:
    """One design and one response. Records the features on `estimator`."""
    if _is_plain(y, 1) and (design := _read_plain(estimator, X, reset=True)) is not None:
        X = design
        _require_rows(X, y)
    else:
        _refuse_masks(X=X, y=y)
        _note_columns(estimator, X)
        X, y = validate_data(estimator, X, y, y_numeric=True, **_MATRIX)
        y = validation.as_array(y, "y", 1)
    return Data([Task(frozen(X), frozen(y), _read_weight(sample_weight, len(y)))])


def read_multitask(estimator: Any, X: Any, y: Any, sample_weight: Any, reset: bool = True) -> Data:
    """One X with a column of y for each task, or a sequence of each; NaN in y is missing."""
    if y is None:
        validate_data(estimator, y=None)  # raises scikit-learn's own error
    if is_per_task(X):
        designs = read_designs(estimator, X, reset)
        ys = [_read_responses(each) for each in per_task(y, "y", len(designs))]
        if any(each.shape[1] != 1 for each in ys):
            raise ValueError("with a design per task, y must hold one vector per task")
        weights = per_task(sample_weight, "sample_weight", len(designs))
        parts = zip(designs, ys, weights, strict=True)
        return Data([task for part in parts for task in _tasks(*part)], shared=False)
    (design,) = read_designs(estimator, [X], reset)
    return Data(_tasks(design, _read_responses(y), sample_weight))


def read_samples(estimator: Any, X: Any, sample_weight: Any, reset: bool = True) -> Data:
    """One data set without a response, or a sequence of them."""
    several = is_per_task(X)
    designs = read_designs(estimator, X if several else [X], reset)
    weights = per_task(sample_weight, "sample_weight", len(designs)) if several else [sample_weight]
    tasks = [
        Task(validation.as_matrix(each), np.zeros(each.shape[0]), _read_weight(s, each.shape[0]))
        for each, s in zip(designs, weights, strict=True)
    ]
    return Data(tasks, shared=not several)


def read_designs(estimator: Any, Xs: Any, reset: bool) -> list[Matrix]:
    """Matrices with the same features: those of the first if `reset`, or else of the fit."""
    designs: list[Matrix] = []
    for X in Xs:
        first = reset and not designs
        if (design := _read_plain(estimator, X, first)) is None:
            _refuse_masks(X=X)
            design = validate_data(estimator, X, reset=first, **_MATRIX)
            if first:
                _note_columns(estimator, X)
        designs.append(frozen(design))
    return designs


def per_task(value: Any, name: str, count: int) -> list[Any]:
    """One entry for each task; None stands for None in each."""
    if value is None:
        return [None] * count
    if not hasattr(value, "__len__") or len(value) != count:
        raise ValueError(f"X holds {count} tasks, so {name} must hold one vector for each")
    return list(value)


def _read_plain(estimator: Any, X: Any, reset: bool) -> Array | None:
    """X if it needs no conversion. scikit-learn's validation can take longer than the fit."""
    if _is_plain(X, 2):
        if reset:
            vars(estimator).pop("feature_names_in_", None)
            estimator.n_features_in_, estimator._columns = X.shape[1], None
        named = hasattr(estimator, "feature_names_in_")
        return X if X.shape[1] == estimator.n_features_in_ and not named else None
    if hasattr(X, "iloc") and X.ndim == 2 and X.size and set(X.dtypes) == {np.dtype(np.float64)}:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        if reset:
            _note_columns(estimator, X)
        return np.asarray(X)
    return None


def _note_columns(estimator: Any, X: Any) -> None:
    """Keep numeric column labels, such as wavelengths, which scikit-learn does not call names."""
    labels = np.asarray(getattr(X, "columns", ()))
    telling = labels.dtype.kind in "iuf" and (labels != np.arange(labels.size)).any()
    estimator._columns = list(map(str, labels)) if telling else None


def _require_rows(X: Matrix, y: Array) -> None:
    if len(y) != X.shape[0]:
        raise ValueError(f"inconsistent numbers of samples: X has {X.shape[0]}, y has {len(y)}")


def _tasks(X: Matrix, Y: Array, sample_weight: Any) -> list[Task]:
    _require_rows(X, Y)
    weight, tasks = _read_weight(sample_weight, len(Y)), []
    for y in Y.T:
        seen = ~np.isnan(y)
        own = weight if seen.all() else frozen(seen * (1.0 if weight is None else weight))
        tasks.append(Task(X, frozen(np.where(seen, y, 0.0)), own))
    return tasks


def _read_responses(y: Any) -> Array:
    if isinstance(y, np.ma.MaskedArray):
        y = np.ma.filled(y.astype(np.float64), np.nan)
    if not (_is_plain(y, 1) or _is_plain(y, 2)) or np.isinf(y).any():
        options = {"dtype": np.float64, "ensure_2d": False, "ensure_all_finite": "allow-nan"}
        y = check_array(y, input_name="y", **options)
    return np.reshape(y, (len(y), -1))


def _read_weight(value: Any, n_rows: int) -> Array | None:
    if value is None:
        return None
    return validation.as_sample_weight(
        np.full(n_rows, value) if np.isscalar(value) else value, n_rows
    )


def _is_plain(array: Any, ndim: int) -> bool:
    plain = type(array) is np.ndarray and array.dtype == np.float64
    return plain and array.ndim == ndim and array.size > 0


def _refuse_masks(**arrays: Any) -> None:
    """scikit-learn would silently use the values under a mask."""
    for name, array in arrays.items():
        if isinstance(array, np.ma.MaskedArray) and np.ma.is_masked(array):
            raise ValueError(f"{name} has masked entries")
