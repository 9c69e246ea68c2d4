"""The two penalties of a dirty model: given by the caller, or searched by their ratio."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dirtyowl.fast.estimators.base import Estimator, Fit, FixedPenalty, Penalty
from dirtyowl.fast.estimators.crossval import CrossValidated
from dirtyowl.fast.estimators.data import Data
from dirtyowl.reference import validation
from dirtyowl.reference.regulariser import as_levels
from dirtyowl.reference.solution import Array, DirtySolution


@dataclass(eq=False, repr=False, kw_only=True)
class Dirty(Estimator):
    """A model whose coefficients are a sparse part plus a group part."""

    gamma: float | None = None

    @abstractmethod
    def _group_sizes(self, data: Data) -> tuple[int, int]:
        """How many entries always move together, and how many the largest group has."""

    def _useful_ratios(self, data: Data, count: int) -> list[float]:
        """Values of alpha_group / alpha_sparse, spread over the range where both parts matter.

        With 1/a + 1/q = 1, the group part is the cheaper way to hold k equal entries once
        k > ratio^q. So below the range the sparse part is empty, and above it the group part.
        """
        (least, most), a = (
            self._group_sizes(data),
            validation.as_positive(self.a, "a", infinite=True),
        )
        if most <= least:
            return [math.inf]
        entries = least * (most / least) ** ((np.arange(count) + 0.5) / count)
        whole = np.abs(entries - entries.round()) <= 1e-5 * entries
        entries += 0.25 * whole  # there the split is not unique
        return [float(each) for each in entries ** (1 - 1 / a)]

    def _shape(self) -> dict[str, Any]:
        return {"a": self.a, "penalty": self.penalty, "gamma": self.gamma}

    def _labels(self) -> NDArray[Any]:
        """`groups` by position, also if the caller keyed it by feature name."""
        groups = self.groups
        if groups is None:
            return np.arange(self.n_features_in_)
        if self._is_keyed(groups):
            names, known = self.feature_names_, {str(key): each for key, each in groups.items()}
            if missing := [name for name in names if name not in known]:
                raise ValueError(f"groups has no label for the feature {missing[0]!r}")
            groups = [known[name] for name in names]
        # Among strings, NumPy would turn a missing label into the group "nan".
        if isinstance(groups, list | tuple) and any(
            isinstance(each, float) and math.isnan(each) for each in groups
        ):
            raise ValueError("groups contains NaN: every feature needs a label")
        try:
            return np.array(groups)
        except ValueError:
            raise ValueError("groups must hold a label per feature, not lists of members") from None

    def _is_keyed(self, groups: Any) -> bool:
        """Whether it is a mapping, or a series whose index is of the same kind as X's labels."""
        if not hasattr(groups, "iloc") or groups.ndim != 1:
            return isinstance(groups, Mapping)
        if hasattr(self, "feature_names_in_"):
            return all(isinstance(key, str) for key in groups.index)
        return set(self.feature_names_) <= set(map(str, groups.index))

    def _store(self, fit: Fit, penalty: Penalty) -> None:
        super()._store(fit, penalty)
        self.alpha_sparse_, self.alpha_group_ = penalty


def parts(fit: Fit) -> tuple[Array, Array]:
    """The sparse and the group part of a regression; a relaxed entry keeps its proportions."""
    solution = fit.solution
    assert isinstance(solution, DirtySolution)
    growth = fit.coef / np.where(solution.coef == 0, 1.0, solution.coef).T
    return solution.sparse.T * growth, solution.group.T * growth


@dataclass(eq=False, repr=False)
class GivenAlphas(Dirty, FixedPenalty):
    """A dirty model at the caller's penalties."""

    alpha_sparse: float = 0.1
    alpha_group: float | None = None

    def _penalty(self, data: Data) -> Penalty:
        alpha_group = self.alpha_group
        if alpha_group is None:
            if self.alpha_sparse == math.inf:
                raise ValueError("alpha_sparse is infinite, so alpha_group must be given")
            alpha_sparse = validation.as_positive(self.alpha_sparse, "alpha_sparse")
            alpha_group = alpha_sparse * self._useful_ratios(data, 1)[0]
        return as_levels(self.alpha_sparse, alpha_group, ("alpha_sparse", "alpha_group"))


@dataclass(eq=False, repr=False, kw_only=True)
class SearchedAlphas(Dirty, CrossValidated):
    """A dirty model that searches a path of penalties for each of several ratios.

    Parameters
    ----------
    ratios : int or sequence of float
        Values of alpha_group / alpha_sparse, or how many to spread over the range in which both
        parts matter. Infinity switches the group part off, and 0 the sparse part.
    alphas : int or array
        Values of alpha_sparse (at ratio 0, of alpha_group): one row for all ratios or one for each.

    Attributes
    ----------
    alpha_sparse_, alpha_group_ : float
    ratios_ : (n_ratios,) ndarray
    alphas_ : (n_ratios, n_alphas) ndarray
    loss_path_ : (n_ratios, n_alphas, n_folds) ndarray
        The held-out loss, NaN where a path had stopped. In regression it is also `mse_path_`.
    """

    alphas: Any = 41
    ratios: Any = 5

    def _directions(self, data: Data) -> list[Penalty]:
        if isinstance(self.ratios, Integral):
            ratios = self._useful_ratios(data, validation.as_count(self.ratios, "ratios"))
        else:
            given = np.ravel(self.ratios).tolist()
            ratios = [validation.as_positive(r, "ratios", zero=True, infinite=True) for r in given]
        if not ratios:
            raise ValueError("ratios is empty")
        return [(1.0, ratio) if ratio else (math.inf, 1.0) for ratio in ratios]

    def _store_search(
        self, directions: list[Penalty], alphas: Array, errors: dict[str, Array], chosen: Penalty
    ) -> None:
        self.ratios_ = np.array([group / sparse for sparse, group in directions])
        self.alphas_ = alphas
        for name, values in errors.items():
            setattr(self, f"{name}_path_", values)
