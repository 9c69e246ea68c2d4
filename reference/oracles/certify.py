"""Call a conic solver without trusting it, and choose among candidates by their certificates."""

import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

import cvxpy as cp

from dirtyowl.reference.errors import CertificationError, TooLargeError
from dirtyowl.reference.solution import Array

EXACT = 1e-12  # a polished candidate this good ends the search
CERTIFIED = 1e-9
# Where rounding alone moves the gap by more than CERTIFIED, that much is accepted, up to this.
LOOSEST = 1e-6

_TIGHT = {"tol_gap_abs": 1e-13, "tol_gap_rel": 1e-12, "tol_feas": 1e-12, "accept_unknown": True}
SETTINGS: tuple[dict[str, Any], ...] = (
    _TIGHT,
    _TIGHT | {"static_regularization_constant": 1e-12, "max_step_fraction": 0.9},
    _TIGHT | {"equilibrate_enable": False, "static_regularization_constant": 1e-10},
)


class Candidate(NamedTuple):
    """A primal and dual pair in the caller's units, with what is known against it."""

    coef: Array
    dual: Any
    error: float  # the gap, or the violation of a constraint if that is larger
    noise: float  # how much of the error rounding alone can explain
    polished: bool
    n_iter: int


def run(program: Any, settings: dict[str, Any]) -> bool:
    """Run Clarabel, and say whether it left a point to look at."""
    with warnings.catch_warnings():
        # Its opinion of its accuracy is not needed: every point is judged afresh.
        warnings.simplefilter("ignore")
        try:
            program.solve(solver=cp.CLARABEL, warm_start=False, max_threads=1, **settings)
        except cp.SolverError:
            return False
    return program.status in cp.settings.SOLUTION_PRESENT


def best_of(rounds: Iterable[Iterable[Candidate]]) -> Candidate:
    """The best candidate of as few rounds as give a certified, polished one."""
    seen: list[Candidate] = []
    for candidates in rounds:
        for candidate in candidates:
            if candidate.polished and candidate.error <= min(EXACT + candidate.noise, CERTIFIED):
                return candidate
            seen.append(candidate)
        if any(each.polished and _is_certified(each) for each in seen):
            break
    certified = [each for each in seen if _is_certified(each)]
    if not certified:
        least = min((each.error for each in seen), default=float("inf"))
        raise CertificationError(
            f"the oracle could not certify an answer: its best relative gap was {least:.1e}, "
            f"and {CERTIFIED:g} is required; the data may be too ill-conditioned"
        )
    return min(certified, key=lambda each: (not each.polished, each.error))


def require_size(what: str, size: float, limit: float) -> None:
    """Refuse a problem before any work is spent on it."""
    if size > limit:
        raise TooLargeError(
            f"too large for the oracle: {what} is {size:,.0f} and the limit is {limit:,.0f}; "
            "use dirtyowl.fast.solve, whose answers carry the same certificate"
        )


def _is_certified(candidate: Candidate) -> bool:
    return candidate.error <= min(CERTIFIED + candidate.noise, LOOSEST)
