"""Lemmas 2.1, 2.2 and 2.4 of Figueiredo and Nowak, on which the clustering theorems rest."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from dirtyowl import reference
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import bound
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.owl_cases import FLOOR, integers, smallest_gap, weight_sequences
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence, combine
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Curve, Figure, Limit, Panel
from dirtyowl.verify.search import AtMost, Case, Sides, search_relations
from dirtyowl.verify.sections import OWL

# The norm ignores order, so the first two entries stand for any pair.
PAIRS = st.integers(2, 7).flatmap(
    lambda p: st.fixed_dictionaries(
        {"x": integers(p, 0), "w": weight_sequences(p, 1), "percent": st.integers(1, 99)}
    )
)


def _drop(context: Context, case: Case, eps: float, direction: tuple[int, int]) -> Sides:
    """Delta eps against the fall in the norm when two entries move by eps."""
    if eps == 0:
        return {}
    norm = context.part("owl_norm", reference.owl_norm)
    x, w = np.array(case["x"], dtype=float), np.array(case["w"], dtype=float)
    z = x.copy()
    z[:2] += eps * np.array(direction)
    promised = context.part("lemma_constant", 1.0) * smallest_gap(w) * eps
    return {"Δε at most the fall in Ω": AtMost(promised, norm(x, w) - norm(z, w), norm(x, w))}


def transfer(context: Context) -> Evidence:
    """Lemma 2.1, and its failure for the lasso and the elastic net."""

    def measure(case: Case) -> Sides:
        lead = case["x"][0] - case["x"][1]
        eps = abs(lead) / 2 * case["percent"] / 100
        return _drop(context, case, eps, (-1, 1) if lead > 0 else (1, -1))

    sharp = [{"x": [5, 3, 1], "w": [5, 4, 1], "percent": 50}]
    lemma = search_relations(context, PAIRS, measure, sharp=sharp)
    return combine(lemma, _other_penalties(context))


def _other_penalties(context: Context) -> Evidence:
    """The fall per unit transferred, as two entries approach each other."""
    norm = context.part("owl_norm", reference.owl_norm)
    penalties: dict[str, Callable[[Array], float]] = {
        "OWL": lambda x: norm(x, np.array([2.0, 1.0])),
        "ℓ1": lambda x: np.abs(x).sum(),
        "elastic net": lambda x: np.abs(x).sum() + x @ x,
    }
    leads = 2.0 ** -np.arange(0, 22, 2)  # powers of two keep the arithmetic exact
    rates = {
        name: [
            (f(np.array([1 + d, 1])) - f(1 + d * np.array([0.75, 0.25]))) / (d / 4) for d in leads
        ]
        for name, f in penalties.items()
    }
    checks = [
        bound(f"{name}: the fall per unit ε vanishes", rates[name][-1], 1e-5, need=1, reach=0)
        for name in ("ℓ1", "elastic net")
    ]
    curves = [Curve(name, leads, np.maximum(rate, FLOOR)) for name, rate in rates.items()]
    panel = Panel(
        "difference of the two entries", "fall / ε (0 at 1e-16)", [*curves, Limit("Δ", y=1)]
    )
    caption = r"Only OWL keeps a positive constant as the entries meet; here $w = (2, 1)$."
    return Evidence(checks, [Figure(caption, [replace(panel, xscale="log", yscale="log")])])


def shrink(context: Context) -> Evidence:
    """Lemma 2.2."""

    def measure(case: Case) -> Sides:
        return _drop(context, case, min(case["x"][:2]) * case["percent"] / 100, (-1, -1))

    sharp = [{"x": [5, 3], "w": [1, 0], "percent": 50}]
    return search_relations(context, PAIRS, measure, sharp=sharp)


def loss_change(context: Context) -> Evidence:
    """Lemma 2.4, with the loss read off the objective of program (3)."""
    order = context.part("column_distance_order", 1)

    def loss(problem: reference.OWLProblem, x: Array) -> float:
        return problem.objective(x) - reference.owl_norm(x, problem.weights)

    def measure(case: Case) -> Sides:
        *columns, y = np.array(case["rows of [A y]"], dtype=float).T
        problem = reference.OWLProblem(np.column_stack(columns), y, np.ones(3), loss="absolute")
        x, eps = np.array(case["x"]) / 32, case["eps"] / 32
        change = loss(problem, x + eps * np.array([-1, 1, 0])) - loss(problem, x)
        allowed = abs(eps) * float(np.linalg.norm(columns[0] - columns[1], order))
        return {"change in the loss": AtMost(abs(change), allowed, problem.objective(x))}

    rows = st.lists(integers(4), min_size=1, max_size=5)
    cases = st.fixed_dictionaries(
        {"rows of [A y]": rows, "x": integers(3), "eps": st.integers(-99, 99)}
    )
    sharp = [{"rows of [A y]": [[2, 1, 0, 0], [1, 3, 0, 0]], "x": [0, 0, 0], "eps": 32}]
    return search_relations(context, cases, measure, sharp=sharp)


CLAIMS = [
    Claim(
        id="owl.transfer",
        section=OWL,
        order=30,
        title="A Pigou-Dalton transfer lowers Ω",
        source="Lemma 2.1, Appendix A",
        statement=r"""Moving $\varepsilon$ from $x_i$ to $x_j$ gives a vector $z$ with
        $$\Omega(x) - \Omega(z) \ge \Delta\varepsilon.$$ The constant is sharp. Neither the
        $\ell_1$ norm nor the elastic net has such a constant.""",
        hypotheses=(r"$x \ge 0$ and $x_i > x_j$", r"$0 < \varepsilon < (x_i - x_j)/2$"),
        evidence=transfer,
        catches=("lemma-constant-generous", "norm-reversed-weights"),
    ),
    Claim(
        id="owl.shrink",
        section=OWL,
        order=40,
        title="Shrinking two entries lowers Ω",
        source="Lemma 2.2",
        statement=r"""Taking $\varepsilon$ from both $x_i$ and $x_j$ gives a vector $z$ with
        $$\Omega(x) - \Omega(z) \ge \Delta\varepsilon.$$ The constant is sharp.""",
        hypotheses=(r"$x \ge 0$", r"$0 < \varepsilon < \min(x_i, x_j)$"),
        evidence=shrink,
        catches=("lemma-constant-generous",),
    ),
    Claim(
        id="owl.loss-change",
        section=OWL,
        order=50,
        title="A transfer barely moves the absolute loss",
        source="Lemma 2.4",
        statement=r"""Moving $\varepsilon$ from $x_i$ to $x_j$ changes $\|Ax-y\|_1$ by at most
        $|\varepsilon| \, \|a_i - a_j\|_1$.""",
        hypotheses=(),
        evidence=loss_change,
        catches=("euclidean-column-distance",),
    ),
]
FAULTS = [
    Fault(
        "lemma-constant-generous",
        "Lemmas 2.1 and 2.2 promise 10% more than Δε",
        swaps={"lemma_constant": 1.1},
    ),
    Fault(
        "euclidean-column-distance",
        "Lemma 2.4 measures the columns' distance in ℓ2",
        swaps={"column_distance_order": 2},
    ),
]
