"""Seeded random and degenerate problems of every program, each of which `fast` must certify."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from dirtyowl import fast, reference
from dirtyowl.reference.solution import Array

T = TypeVar("T")
Generator = np.random.Generator

ALLOWED = 2e-9  # the default tolerance, and as much again for rounding in its recomputation
MOST_NOISE = 1e-7  # no larger gap is put down to rounding

DESIGNS: dict[str, Callable[[Generator, Array], Array]] = {
    "independent": lambda rng, X: X,
    "copies": lambda rng, X: X[:, rng.integers((X.shape[1] + 1) // 2, size=X.shape[1])],
    "negated": lambda rng, X: X[:, np.arange(X.shape[1]) // 2] * (-1) ** np.arange(X.shape[1]),
    "integers": lambda rng, X: np.round(X),
    "binary": lambda rng, X: np.where(X > 0.8, 1.0, 0.0),
    "correlated": lambda rng, X: X * _pick(rng, 0.1, 0.01, 0.001) + rng.normal(size=(len(X), 1)),
    "mixed units": lambda rng, X: X * 10 ** rng.uniform(-2, 2, X.shape[1]),
    "large means": lambda rng, X: X + _pick(rng, 10, 1000),
    "zero columns": lambda rng, X: X * (rng.random(X.shape[1]) < 0.5),
    "rank two": lambda rng, X: rng.normal(size=(len(X), 2)) @ rng.normal(size=(2, X.shape[1])),
}
SHARES = (1.5, 1.0, 0.9, 0.5, 0.3, 0.1, 0.01, 0.001)  # of the largest useful penalty


def _pick(rng: Generator, *options: T) -> T:
    return options[rng.integers(len(options))]


def _design(rng: Generator, n: int, p: int) -> Array:
    return _pick(rng, *DESIGNS.values())(rng, rng.normal(size=(n, p)))


def _regression(rng: Generator, p: int, units: tuple[float, float]) -> dict[str, Any]:
    n = _pick(rng, 1, 2, 3, 5, 10, 30, 80)
    X, coef = _design(rng, n, p), rng.normal(size=p) * (rng.random(p) < 0.2)
    y = X @ coef + _pick(rng, 0, 0.1, 1) * rng.normal(size=n)
    return {
        "X": _pick(rng, np.asarray, np.asarray, np.asfortranarray, sparse.csr_array)(X * units[0]),
        "y": _pick(rng, y, y, y, np.round(y)) * units[1],
        "sample_weight": _pick(rng, None, None, rng.integers(0, 4, n) + (np.arange(n) == 0)),
    }


def _units(rng: Generator) -> tuple[float, float]:
    return _pick(rng, 1, 1, 1e-8, 1e8), _pick(rng, 1, 1, 1e-8, 1e8)


def _owl_weights(rng: Generator, p: int) -> Array:
    steps = np.append(3.0, np.sort(rng.integers(0, 3, p - 1))[::-1])
    named = (reference.bh_weights, reference.lasso_weights, reference.linf_weights)
    return _pick(rng, steps, np.linspace(2, 1, p), *(weights(p) for weights in named))


def _owl_data(rng: Generator) -> dict[str, Any]:
    p = _pick(rng, 1, 2, 3, 5, 10, 30, 150)
    return _regression(rng, p, _units(rng)) | {
        "weights": _owl_weights(rng, p),
        "loss": _pick(rng, "squared", "absolute"),
        "fit_intercept": _pick(rng, False, True),
    }


def _penalised(rng: Generator) -> Any:
    problem = reference.OWLProblem(**_owl_data(rng))
    return replace(problem, lam=_pick(rng, *SHARES) * fast.lam_max(problem) or 1.0)


def _constrained(rng: Generator) -> Any:
    problem = reference.ConstrainedOWLProblem(eps=0.0, **_owl_data(rng))
    return replace(problem, eps=_pick(rng, 0.0, *SHARES) * fast.lam_max(problem))


def _prox(rng: Generator) -> Any:
    p = _pick(rng, 1, 2, 10, 1000)
    problem = reference.OWLProxProblem(_design(rng, 1, p)[0] * _units(rng)[0], _owl_weights(rng, p))
    scale = _pick(rng, *SHARES) * fast.lam_max(problem) or 1.0
    return replace(problem, weights=scale * problem.weights)


def _dirty(rng: Generator, kind: Any, penalties: tuple[str, ...], **data: Any) -> Any:
    penalty = _pick(rng, "l1", "l1", *penalties)
    a = _pick(rng, 2, math.inf, *([3] if penalty == "l1" else []))
    lam1, lam2 = _pick(rng, (1, math.inf), (math.inf, 1), *((1, r) for r in (0.8, 1, 1.3, 2, 3)))
    problem = kind(lam1=lam1, lam2=lam2, a=a, penalty=penalty, **data)
    level = _pick(rng, *SHARES) * fast.lam_max(problem) or 1.0
    return replace(problem, lam1=level * lam1, lam2=level * lam2)


def _grouped(rng: Generator) -> Any:
    p = _pick(rng, 1, 2, 5, 12, 40, 150)
    data = _regression(rng, p, _units(rng)) | {"fit_intercept": _pick(rng, False, True)}
    groups = rng.integers(_pick(rng, 1, 3, p), size=p)
    return _dirty(rng, reference.DirtyProblem, ("scad", "mcp"), groups=groups, **data)


def _multitask(rng: Generator) -> Any:
    p, units = _pick(rng, 1, 3, 10, 60), _units(rng)
    tasks = [_regression(rng, p, units) for _ in range(_pick(rng, 1, 2, 5))]
    data = {"Xs": [task["X"] for task in tasks], "ys": [task["y"] for task in tasks]}
    kind, intercept = reference.MultiTaskDirtyProblem, _pick(rng, False, True)
    return _dirty(rng, kind, ("scad", "mcp"), fit_intercept=intercept, **data)


def _quadratic(rng: Generator) -> Any:
    p = _pick(rng, 1, 2, 5, 30)
    X = _design(rng, _pick(rng, 2, 10, 60), p)
    data = {"Q": X.T @ X, "b": X.T @ rng.normal(size=len(X)), "groups": np.arange(p) // 3}
    problem = _dirty(rng, reference.QuadraticDirtyProblem, ("scad", "mcp"), **data)
    if _pick(rng, False, True):
        return problem
    radius = rng.uniform(0.1, 3) * min(problem.lam1, problem.lam2)
    return replace(problem, Q=problem.Q - _pick(rng, 0, 1) * np.eye(p), radius=radius)


def _covariance(rng: Generator, p: int) -> Array:
    """Singular if there are few samples, but with no zero variance."""
    X = _design(rng, _pick(rng, 2, 5, 50), p)
    X += rng.normal(size=X.shape) * (np.ptp(X, axis=0) == 0)
    return np.atleast_2d(np.cov(X, rowvar=False))


def _graphical(rng: Generator) -> Any:
    p, unit = _pick(rng, 1, 2, 3, 6, 15), _units(rng)[0]
    if _pick(rng, False, True):
        covariances = np.array([unit * _covariance(rng, p) for _ in range(_pick(rng, 1, 3))])
        kind: Any = reference.MultiTaskGraphicalDirtyProblem
        data: dict[str, Any] = {"covariances": covariances}
    else:
        sectors, kind = 2 ** rng.integers(3, size=p), reference.GraphicalDirtyProblem
        covariances = unit * _covariance(rng, p)
        data = {"covariance": covariances, "groups": sectors + sectors[:, None]}
    # With SCAD or MCP, a singular covariance leaves the objective unbounded.
    regular = np.all(np.linalg.cond(covariances) < 1e8)
    return _dirty(rng, kind, ("scad", "mcp") if regular else (), **data)


PROGRAMS = (
    *(_penalised, _constrained) * 2,
    *(_grouped, _multitask, _graphical, _quadratic, _prox),
)


def draw(seed: int) -> Any:
    """The problem of this seed."""
    rng = np.random.default_rng(seed)
    return _pick(rng, *PROGRAMS)(rng)


class Flaw(NamedTuple):
    """Why an answer is not certified, and whether double precision allows no better."""

    message: str
    rounding: bool = False


def flaw(seed: int) -> Flaw | None:
    """What went wrong with the problem of this seed at default settings, if anything did."""
    problem = None
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            problem = draw(seed)
            solution = fast.solve(problem)
    except Exception as error:
        if isinstance(error, reference.InfeasibleError) and _is_infeasible(problem):
            return None
        return Flaw(f"seed {seed}, {type(problem).__name__}: {type(error).__name__}: {error}")
    gap = problem.gap(solution.coef, solution.dual)
    if gap <= ALLOWED and not caught:
        return None
    notes = [f"gap {gap:.1e}", *(warning.category.__name__ for warning in caught)]
    rounding = all(warning.category is fast.ConvergenceWarning for warning in caught)
    rounding &= gap <= min(_noise(problem, solution.coef), MOST_NOISE)
    return Flaw(f"seed {seed}, {type(problem).__name__}: {', '.join(notes)}", rounding)


def _noise(problem: Any, coef: Array) -> float:
    """The oracle's estimate of how far rounding in the gradient can move a dirty problem's gap."""
    from dirtyowl.reference.oracles.smooth import smooth_part

    if not isinstance(problem, reference.DirtyModel):
        return 0.0
    smooth = smooth_part(problem)
    x = np.empty(smooth.size)
    x[smooth.variable_of] = coef
    return smooth.noise(x)


def _is_infeasible(problem: Any) -> bool:
    try:
        reference.solve(problem)
    except reference.InfeasibleError:
        return True
    return False
