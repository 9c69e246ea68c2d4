"""Corollary 2 of Yang and Lozano, with and without the error of the unpenalised diagonal."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import squareform

from dirtyowl.reference import GraphicalDirtyProblem
from dirtyowl.reference.linalg import symmetrise
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, bound
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import dirty_cases as cases
from dirtyowl.verify.claims.dirty_cases import tex
from dirtyowl.verify.claims.dirty_error import SLACK, Row
from dirtyowl.verify.claims.owl_cases import integers
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Counterexample, Evidence, Fact
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Curve, Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.search import Case, search
from dirtyowl.verify.sections import DIRTY
from dirtyowl.verify.solvers import Solver
from dirtyowl.verify.trials import column

LEVELS = r"""$\lambda_1$ and $\lambda_2$ are four times the largest entry and the largest group of
$\hat\Sigma - \Sigma^*$ off the diagonal"""
SEARCHED = st.fixed_dictionaries(
    {
        "scale": st.integers(1, 99),
        "edges": st.lists(st.sampled_from([0, 0, -40, 1, 9, 40]), min_size=3, max_size=3),
        "edge noise": integers(3).filter(any),
        "variance noise": integers(3),
        "a": st.sampled_from(cases.INNER_NORMS),
    }
)
KNOWN_WORST = {
    "scale": 99,
    "edges": [0, 0, 0],
    "edge noise": [1, 0, 0],
    "variance noise": [-99, 0, 0],
    "a": 2.0,
}

Graph = tuple[Array, Array]  # the true precision and the sample covariance


def _problem(graph: Graph, a: float) -> GraphicalDirtyProblem:
    """At the corollary's levels. Consecutive edges form groups of two."""
    truth, covariance = graph
    p = len(truth)
    groups, edges = squareform(np.arange(p * (p - 1) // 2) // 2), ~np.eye(p, dtype=bool)
    levels = cases.least_levels((covariance - np.linalg.inv(truth))[edges], groups[edges], a)
    return GraphicalDirtyProblem(symmetrise(covariance), groups, *levels, a)


def _curvature(truth: Array) -> float:
    return float(np.linalg.norm(truth, 2) + 1) ** 2


def _measure(solver: Solver, truth: Array, problem: GraphicalDirtyProblem) -> Row:
    gradient, K = problem.loss_gradient(truth), _curvature(truth)
    return {
        "levels": 4 * problem.regulariser.dual_norm(gradient[problem.group_index >= 0]) <= SLACK,
        "error": float(np.linalg.norm(solver.coef(problem) - truth)),
        "printed": 3 * K * cases.error_scales(problem, truth)[0],
        "diagonal": K * float(np.linalg.norm(np.diag(gradient))),
    }


def _sampled(rng: np.random.Generator, n: float = 1e7) -> Graph:
    edges = np.add(*cases.true_parts(rng, np.arange(10) // 2, 1, 1))
    truth = rng.uniform(1, 4) * (np.eye(5) + 0.15 * squareform(edges))
    return truth, stats.wishart.rvs(n, np.linalg.inv(truth), random_state=rng) / n


def _empty(rng: np.random.Generator) -> Graph:
    """A large diagonal precision, for which K is nearly the true inverse curvature."""
    size = rng.uniform(30, 90)
    noise = squareform(rng.uniform(1, 2, 3)) - np.diag(rng.uniform(0.1, 1, 3))
    return size * np.eye(3), np.eye(3) / size + rng.uniform(0.05, 0.5) * noise / size**2


def _trial(solver: Solver, build: Callable[..., Graph], context: Context, a: float) -> Row:
    graph = build(context.rng)
    return _measure(solver, graph[0], _problem(graph, a))


def corrected(context: Context) -> Evidence:
    """Sampled graphs, empty ones that nearly attain the bound, and a search."""

    def allowed(rows: list[Row]) -> Any:
        return column(rows, "printed") + context.part("diagonal_term", 1) * column(rows, "diagonal")

    searched: list[Row] = []

    def score(case: Case) -> float:
        truth = case["scale"] * (np.eye(3) + squareform(case["edges"]) / 100)
        noise = squareform(case["edge noise"]) / 20 + np.diag(case["variance noise"])
        graph = truth, np.linalg.inv(truth) + noise / (300 * _curvature(truth))
        row = _measure(context.fastest, truth, _problem(graph, case["a"])) | dict(case)
        searched.append(row)
        limit = row["printed"] + row["diagonal"]
        return float(row["error"] / limit) if 0 < limit < 1 else 0.0

    score(KNOWN_WORST)
    search(context, SEARCHED, score, context.size(80, 5000))
    families = {"searched": (searched, 0.9)}
    for solver in context.solvers:
        exponents = np.resize(cases.INNER_NORMS, context.count(solver, 12, 600))
        for name, build, reach in (("sampled", _sampled, 0.02), ("empty", _empty, 0.9)):
            label = f"{name}, {solver.name}"
            families[label] = context.map(label, partial(_trial, solver, build), exponents), reach
    checks, layers = [], list[Layer]([Limit("bound", y=1)])
    for name, (rows, reach) in families.items():
        limit, error = allowed(rows), column(rows, "error")
        met = (column(rows, "levels") == 1) & (limit < 1)
        options: dict[str, Any] = {"slack": ACCURACY, "need": 3, "cases": rows}
        checks.append(bound(name, error, limit, met=met, reach=reach, **options))
        shown = np.flatnonzero(met & (limit > 0))[:200]
        layers.append(Points(name, limit[shown], error[shown] / limit[shown]))
    panel = Panel("KB", "error / KB", layers, xscale="log")
    return Evidence(checks, [Figure("The error against the corrected bound.", [panel])])


def printed(context: Context) -> Evidence:
    """Two variables whose variances are estimated far worse than their covariance."""
    linked = np.array([[1, 0.25], [0.25, 1]])
    examples = [
        _counterexample(context, np.eye(2), np.array([[1, 0.01], [0.01, 0]])),
        _counterexample(context, linked, np.array([[1, 0.001], [0.001, 1]])),
    ]
    sizes = np.geomspace(100, 1e6, 5)
    rows = context.map("sizes", _independent_variables, sizes)
    layers: list[Layer] = [
        Curve("error", sizes, column(rows, "error")),
        Limit("corrected bound", x=sizes, y=column(rows, "diagonal")),
    ]
    caption = r"""Samples of five independent variables. There is no edge, so the printed bound is
    0 at every $n$."""
    panel = Panel("n", "Frobenius error", layers, xscale="log", yscale="log")
    return Evidence([], [Figure(caption, [panel])], examples)


def _independent_variables(context: Context, n: float) -> Row:
    graph = np.eye(5), stats.wishart.rvs(n, np.eye(5), random_state=context.rng) / n
    return _measure(context.fastest, graph[0], _problem(graph, 2.0))


def _counterexample(context: Context, truth: Array, noise: Array) -> Counterexample:
    radius = 1 / (5 * _curvature(truth))
    problem = replace(_problem((truth, np.linalg.inv(truth) + noise), 2.0), radius=radius)
    row, size = (
        _measure(context.fastest, truth, problem),
        problem.regulariser.value(truth[[0, 1], [1, 0]]),
    )
    generous = (
        3 * _curvature(truth) * max(problem.lam1 * np.sqrt(np.count_nonzero(truth)), problem.lam2)
    )
    limit = generous if size else row["printed"]
    counted = r", even with the diagonal counted in $s$" if size else ""
    return Counterexample(
        rf"""$\Theta^*$ has rows ${tex(truth[0])}$ and ${tex(truth[1])}$, and
        $\hat\Sigma - \Sigma^*$ has rows ${tex(noise[0])}$ and ${tex(noise[1])}$. The two
        off-diagonal entries form a group, and $a = 2$.""",
        [
            Fact(
                rf"$\lambda = \eta = {tex([problem.lam1, problem.lam2])}$, as prescribed",
                row["levels"],
            ),
            Fact(
                rf"$\|\Theta^*\|_\eta = {size:.3g}$ is within $r = 1/(5K) = {radius:.3g}$",
                size <= radius,
            ),
            Fact(
                "the estimate is optimal",
                problem.stationarity(context.fastest.coef(problem)) <= ACCURACY,
            ),
        ],
        Fact(
            f"the error, {row['error']:.3g}, is at most {limit:.3g}{counted}", row["error"] <= limit
        ),
    )


BOUND = Claim(
    id="dirty.graphical-bound",
    section=DIRTY,
    order=120,
    title="The error of the dirty graphical lasso",
    source="Corollary 2",
    statement=r"""Let $K = (\|\Theta^*\|_2 + 1)^2$ and
    $$B = 3\max(\lambda_1\sqrt{s}, \lambda_2\sqrt{s_G})
    + \|\text{diag}(\hat\Sigma - \Sigma^*)\|_F.$$
    If $KB < 1$, then $\|\tilde\Theta - \Theta^*\|_F \le KB$.""",
    hypotheses=(LEVELS, "$KB < 1$"),
    evidence=corrected,
    remark=r"""The loss has curvature $1/K$ within distance 1 of $\Theta^*$, so the argument for the
    sharp $\ell_2$ bound applies, with the diagonal of the gradient left over. It needs no
    radius.""",
    catches=("diagonal-term-short", "dirty-diagonal-penalised"),
)
CLAIMS = [
    cases.as_corrected(BOUND),
    BOUND.as_printed(
        statement=r"""$$\|\tilde\Theta - \Theta^*\|_F \le 3 (\|\Theta^*\|_2 + 1)^2
        \max(\lambda_1\sqrt{s}, \lambda_2\sqrt{s_G})$$""",
        hypotheses=(LEVELS, r"$\eta = \lambda$ and $\|\Theta^*\|_\eta \le r \le 1/(5K)$"),
        evidence=printed,
        remark=r"""The diagonal is not penalised, so no $\lambda$ controls its error. With sampled
        data the missing term is of order $\sqrt{p/n}$, and the printed rate survives when that is
        not the larger of the two.""",
        catches=("dirty-diagonal-penalised",),
    ),
]
FAULTS = [
    Fault(
        "diagonal-term-short",
        "The graphical bound counts 90% of the diagonal's error",
        swaps={"diagonal_term": 0.9},
    )
]
