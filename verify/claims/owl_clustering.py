"""Theorems 2.1 and 2.2 of Figueiredo and Nowak and their corollaries, corrected and as printed."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from dirtyowl.reference import OWLProblem
from dirtyowl.verify.checks import ACCURACY, bound, control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import owl_ties as ties
from dirtyowl.verify.claims.owl_ties import Condition, Pair
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Counterexample, Evidence, Fact
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Curve, Figure, Layer, Limit, Panel
from dirtyowl.verify.sections import OWL
from dirtyowl.verify.trials import column

LAM = 0.1  # of the counterexamples
NORMALISED = r"every column is centred and has unit length, and $\rho_{ij} = a_i^\top a_j$"


def corrected(condition: Condition, context: Context) -> Evidence:
    """Random designs, and sharp ones, on both sides of the threshold."""
    checks, panels = [], []
    for solver in context.solvers:
        spread = np.linspace(0.3, 0.999, context.count(solver, 40, 1600))
        near = 1 - np.geomspace(0.001, 0.3, context.count(solver, 24, 400))
        beyond = np.linspace(1.02, 1.5, context.count(solver, 12, 200))
        random = ties.measure_family(
            context, solver, condition, ties.random_pair, [*spread, *beyond]
        )
        sharp = ties.measure_family(context, solver, condition, ties.sharp_pair, [*near, *beyond])
        rows = random + sharp
        ratios = column(rows, "ratio")
        met = (ratios < 1) & (column(rows, "applies") == 1)
        label = f"{solver.name}: the pair is tied"
        checks.append(ties.tie_check(label, rows, met=met, closeness=ratios, reach=0.9, need=8))
        points = [
            ties.tie_points(name, column(family, "ratio"), family)
            for name, family in (("random designs", random), ("sharp designs", sharp))
        ]
        layers: list[Layer] = [*points, Limit("threshold", x=1)]
        panels.append(ties.tie_panel("distance / threshold", layers, solver.name))
    caption = """The difference between the pair's coefficients, where they are not zero. Left of
    the threshold it must lie below the tolerance. Sharp designs part as soon as they may."""
    return Evidence(checks, [Figure(caption, panels)])


def printed(condition: Condition, context: Context) -> Evidence:
    """A two-column problem whose solution is known in closed form."""
    problem = _counterexample(condition, LAM)
    exact = np.array([1 - LAM * problem.weights[0] if condition.loss == "squared" else 1.0, 0.0])
    answers = {solver.name: solver.coef(problem) for solver in context.solvers}
    checks = [
        control(
            bound(
                f"{name}: error from the closed form",
                np.abs(coef - exact).max(),
                ACCURACY,
                need=1,
                reach=0,
            )
        )
        for name, coef in answers.items()
    ]
    distance = condition.distance(*problem.X.T)
    threshold = condition.threshold(problem.y, problem.weights, 1.0)
    facts = [
        Fact(
            f"the distance, {distance:.4g}, is below the printed threshold, {threshold:.4g}",
            distance < threshold,
        )
    ]
    if condition.by_correlation:
        facts.append(
            Fact("the columns are centred and of unit length", condition.applies_to(problem.X))
        )
    coef = answers[context.fastest.name]
    tied = Fact(
        rf"$\hat x_1 = \hat x_2$, where $\hat x = {_tuple(coef)}$",
        abs(coef[0] - coef[1]) <= ACCURACY,
    )
    data = {"a_1": problem.X[:, 0], "a_2": problem.X[:, 1], "y": problem.y, "w": problem.weights}
    instance = ", ".join(f"${name} = {_tuple(value)}$" for name, value in data.items())
    example = Counterexample(rf"{instance} and $\lambda = {LAM}$.", facts, tied)
    return Evidence(checks, [_along_the_path(condition, context)], [example])


def _counterexample(condition: Condition, lam: float) -> OWLProblem:
    if not condition.by_correlation:
        return OWLProblem(
            np.array([[1.0, 0.0]]), np.ones(1), np.array([3.0, 1.0]), lam, condition.loss
        )
    X = np.array([[0.7, 0.1], [0.1, 0.7], [-0.1, -0.7], [-0.7, -0.1]])
    return OWLProblem(X, X[:, 0], np.array([5.0, 2.0]), lam, condition.loss)


def _along_the_path(condition: Condition, context: Context) -> Figure:
    lams = np.linspace(0.02, 1.0, 25)
    path = np.array([context.fastest.coef(_counterexample(condition, lam)) for lam in lams])
    layers: list[Layer] = [
        Curve("first coefficient", lams, path[:, 0]),
        Curve("second coefficient", lams, path[:, 1]),
        Limit("corrected threshold", x=condition.ratio(Pair(_counterexample(condition, 1.0)))),
    ]
    caption = r"""The counterexample as $\lambda$ varies. The printed statement promises equal
    coefficients throughout, and the corrected one only to the right of the line."""
    return Figure(caption, [Panel("λ", "coefficient", layers)])


def _tuple(values: Iterable[float]) -> str:
    return "(" + ", ".join(f"{{{round(value, 6) + 0:g}}}" for value in values) + ")"


def _twins(
    name: str, order: int, source: str, title: str, condition: Condition, left: str
) -> list[Claim]:
    squared = condition.loss == "squared"
    right = r"\Delta / \|y\|_2" if squared else r"\Delta"
    conclusion = r"\quad\Rightarrow\quad \hat x_i = \pm \hat x_j"
    solves = rf"$\hat x$ solves program ({2 if squared else 3})"
    claim = Claim(
        id=f"owl.{name}-{condition.loss}",
        section=OWL,
        order=order,
        title=f"{title} ({condition.loss} loss)",
        source=source,
        statement=rf"$${left} < \lambda {right} {conclusion}$$",
        hypotheses=(solves, NORMALISED) if condition.by_correlation else (solves,),
        evidence=partial(corrected, condition),
        remark=r"The factor $\lambda$ is missing from the printed threshold.",
        catches=("threshold-generous", "lasso-for-owl", "penalty-over-n"),
    )
    twin = claim.as_printed(
        statement=rf"$${left} < {right} {conclusion}$$",
        evidence=partial(printed, condition),
        remark=r"""The threshold lacks a factor $\lambda$, because the proof takes $\lambda = 1$.
        The statement is true for $\lambda \ge 1$, and replacing $w$ by $\lambda w$ in the same
        proof gives the correction.""",
        catches=("penalty-ignores-lam",),
    )
    return [replace(claim, source=f"{source}, corrected"), twin]


CLOSE, CORRELATED = "Close columns tie", "Correlated columns tie"
CLAIMS = [
    *_twins(
        "clustering", 80, "Theorem 2.1", CLOSE, Condition("squared", False), r"\|a_i \mp a_j\|_2"
    ),
    *_twins(
        "clustering", 90, "Theorem 2.2", CLOSE, Condition("absolute", False), r"\|a_i \mp a_j\|_1"
    ),
    *_twins(
        "correlation",
        100,
        "Corollary 2.1",
        CORRELATED,
        Condition("squared", True),
        r"\sqrt{2 \mp 2\rho_{ij}}",
    ),
    *_twins(
        "correlation",
        110,
        "Corollary 2.2",
        CORRELATED,
        Condition("absolute", True),
        r"\sqrt{n(2 \mp 2\rho_{ij})}",
    ),
]
FAULTS = [
    Fault(
        "threshold-generous",
        "The clustering thresholds are 10% too generous",
        swaps={"threshold_factor": 1.1},
    ),
]
