"""Which pairs of features the clustering theorems guarantee to tie.

With Delta the smallest gap between consecutive weights and d = a_i - sign a_j, x_i = sign x_j if

- ||d||_2 ||y||_2 < lam Delta for the squared loss, or ||d||_1 < lam Delta for the absolute loss
  (Figueiredo and Nowak, Theorems 2.1 and 2.2, with the factor lam that they omit); or
- |d . u| < lam Delta, where u is the optimal dual point: for the squared loss, the residual.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from dirtyowl.fast.estimators.text import table
from dirtyowl.fast.kernels.jit import Indices
from dirtyowl.fast.solving import lam_max
from dirtyowl.reference.owl_problems import OWLProblem
from dirtyowl.reference.solution import Array, Solution

MOST_FEATURES = 20_000
MOST_PAIRS = 1_000_000
_BLOCK = 2_000_000  # entries of any dense temporary
# Neighbouring clusters meet the residual condition with equality, so rounding must not decide it.
_MARGIN = 1e-7


class Tie(NamedTuple):
    """The claim ``coef[i] == sign * coef[j]``, and the penalties at which it is guaranteed.

    It holds at every alpha above `paper_alpha`. `residual_alpha` comes from the fit at the
    present alpha, and guarantees the tie there if it is the smaller. `magnitude` is |coef[i]|.
    """

    i: int
    j: int
    sign: int
    paper_alpha: float
    residual_alpha: float
    magnitude: float


@dataclass(frozen=True, eq=False, repr=False)
class Ties:
    """Tie certificates at `alpha`; printing shows them beside the largest useful penalty.

    `pairs`, in rising order of the paper's threshold, holds every pair whose threshold is below
    `alpha_max`, every non-zero tie that the residual guarantees, and each feature's nearest
    partner. Constant columns are left out.
    """

    alpha: float
    alpha_max: float
    weight_gap: float
    pairs: list[Tie]
    names: list[str]

    @property
    def by_paper(self) -> list[Tie]:
        """The pairs that the paper's threshold guarantees at `alpha`."""
        return [tie for tie in self.pairs if tie.paper_alpha < self.alpha]

    @property
    def by_residual(self) -> list[Tie]:
        """The pairs that the residual guarantees to tie away from zero at `alpha`."""
        return [tie for tie in self.pairs if tie.residual_alpha < self.alpha and tie.magnitude]

    def __repr__(self) -> str:
        head = f"alpha {self.alpha:.4g}; all coefficients are zero from {self.alpha_max:.4g} up"
        if not self.weight_gap:
            return f"{head}\nThe weights do not fall strictly, so no tie is guaranteed."
        useful = sum(tie.paper_alpha < self.alpha_max for tie in self.pairs)
        ranked = sorted(self.pairs, key=lambda tie: not (tie.magnitude and self._proof(tie)))
        header = ["pair", "paper alpha", "residual alpha", "alpha max", "magnitude", "certain by"]
        return (
            f"{head}\nThe paper's threshold guarantees {len(self.by_paper)} ties here, and "
            f"{useful} at some useful alpha.\nThe residual guarantees {len(self.by_residual)} "
            f"non-zero ties here.\n{table(header, [self._row(tie) for tie in ranked], 10)}"
        )

    def _proof(self, tie: Tie) -> str:
        if tie.paper_alpha < self.alpha:
            return "paper"
        return "residual" if tie.residual_alpha < self.alpha else ""

    def _row(self, tie: Tie) -> list[object]:
        pair = f"{self.names[tie.i]} = {'-' * (tie.sign < 0)}{self.names[tie.j]}"
        thresholds = [tie.paper_alpha, tie.residual_alpha, self.alpha_max]
        return [pair, *thresholds, tie.magnitude, self._proof(tie) or "-"]


class _Columns:
    """The chosen columns that vary, centred if there is an intercept; sparse ones implicitly."""

    def __init__(self, problem: OWLProblem, chosen: Indices) -> None:
        weight = problem.sample_weight
        weight = np.ones(problem.y.size) if weight is None else weight
        self.rows = np.flatnonzero(weight)
        self.s, X = weight[self.rows], problem.X[:, chosen][self.rows]
        low, high = (sparse.coo_array(end).toarray() for end in (X.min(axis=0), X.max(axis=0)))
        varies = low != high if problem.fit_intercept else (low != 0) | (high != 0)
        self.chosen, self.X = chosen[varies], X[:, varies]
        shares = self.s / self.s.sum() * problem.fit_intercept
        if not sparse.issparse(X):
            self.X = self.X - shares @ self.X
        self.means = shares @ self.X
        self.y = problem.y[self.rows] - shares @ problem.y[self.rows]

    def squared_distances(self) -> Iterator[tuple[Indices, Array, Array]]:
        """Blocks of columns i, with ||a_i - sign a_j||^2 by (sign, i, j) and its rounding error."""
        weighted, n = sparse.diags_array(self.s) @ self.X, self.s.sum()
        raw = self.s @ (self.X * self.X)
        squares, size = raw - n * self.means**2, self.chosen.size
        for block in _blocks(size, size):
            products = self.X[:, block].T @ weighted - n * np.outer(self.means[block], self.means)
            sums = squares[block, None] + squares
            both = np.array([sums - 2 * products, sums + 2 * products])
            both[:, np.arange(block.size), block] = np.inf
            yield block, both, 1e-12 * (raw[block, None] + raw)

    def distances(self, i: Indices, j: Indices, signs: Indices, order: int) -> Array:
        """||a_i - sign a_j|| from the differences themselves, which keeps near-copies exact."""
        found = np.empty(i.size)
        for block in _blocks(i.size, self.s.size):
            left, right, sign = i[block], j[block], signs[block]
            difference = self.X[:, left] - self.X[:, right] * sign
            difference = difference - (self.means[left] - self.means[right] * sign)
            found[block] = (self.s @ np.abs(difference) ** order) ** (1 / order)
        return found


def find_ties(problem: OWLProblem, solution: Solution, chosen: Indices, names: list[str]) -> Ties:
    """The certificates among the chosen features, with penalties as alpha = lam / n."""
    if chosen.size > MOST_FEATURES:
        raise ValueError(f"at most {MOST_FEATURES} features are compared: name them in `features`")
    columns, largest = _Columns(problem, chosen), lam_max(problem)
    n, weights = float(columns.s.sum()), problem.weights
    gap = float((weights[:-1] - weights[1:]).min()) if weights.size > 1 else 0.0
    if not gap or columns.chosen.size < 2:
        return Ties(problem.lam / n, largest / n, gap, [], names)
    squared = problem.loss == "squared"
    factor = float(np.sqrt(columns.s @ columns.y**2)) if squared else 1.0
    # A lower bound on the paper's left side, per unit of Euclidean distance.
    least = factor if squared else float(np.sqrt(columns.s.min()))
    coef, slopes = solution.coef[columns.chosen], solution.dual[columns.rows] @ columns.X
    margin = _MARGIN * problem.lam * weights[0] if solution.converged else np.inf
    room = problem.lam * gap - margin
    reach = largest * gap / (least or 1.0)
    found = []
    for i, j, signs, wanted in _candidates(columns, reach, coef, slopes, room):
        paper = factor * columns.distances(i, j, signs, 2 if squared else 1) / gap
        residual = (np.abs(slopes[i] - signs * slopes[j]) + margin) / gap
        fields = columns.chosen[i], columns.chosen[j], signs, paper / n, residual / n, abs(coef[i])
        kept = wanted | (paper < largest)
        found += list(map(Tie, *(field[kept].tolist() for field in fields)))
        if len(found) > MOST_PAIRS:
            raise ValueError(f"more than {MOST_PAIRS} pairs can tie: name fewer in `features`")
    pairs = sorted({tie[:3]: tie for tie in found}.values(), key=lambda t: (t.paper_alpha, t[:3]))
    return Ties(problem.lam / n, largest / n, gap, pairs, names)


def _candidates(
    columns: _Columns, reach: float, coef: Array, slopes: Array, room: float
) -> Iterator[tuple[Indices, Indices, Indices, Any]]:
    """(i, j, sign) with i < j, and whether each is wanted even if it lies beyond `reach`."""
    signs = np.array([1, -1])
    for block, squares, rounding in columns.squared_distances():
        apart = np.abs(slopes[block, None] - signs[:, None, None] * slopes)
        later = block[:, None] < np.arange(coef.size)
        wanted = (apart < room) & (coef[block, None] != 0) & later
        rows, nearest = np.arange(block.size), squares.min(axis=0).argmin(axis=1)
        wanted[squares[:, rows, nearest].argmin(axis=0), rows, nearest] = True
        side, row, j = np.nonzero(wanted | (later & (squares - rounding < reach**2)))
        i = block[row]
        yield np.minimum(i, j), np.maximum(i, j), signs[side], wanted[side, row, j]


def _blocks(count: int, width: int) -> list[Indices]:
    return np.array_split(np.arange(count), max(1, min(count, count * width // _BLOCK)))
