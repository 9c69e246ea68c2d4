"""Counterexamples to Theorem 2 and Corollary 3.1 of Yang and Lozano."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from dirtyowl import reference
from dirtyowl.reference import QuadraticDirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, Verdict
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import dirty_cases as cases
from dirtyowl.verify.claims.dirty_cases import tex
from dirtyowl.verify.claims.dirty_support import SUPPORT
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Counterexample, Evidence, Fact
from dirtyowl.verify.figures import Curve, Figure, Layer, Panel, Points
from dirtyowl.verify.sections import DIRTY

RADIUS = 0.25
SHRINK = 1e-4
COUPLED = np.array([[1, 0, 0], [0, 1, 0.4], [0, 0.4, 1]])
HYPOTHESES = (
    r"RSC holds, and $2r(\tau_2 + 2\max(\lambda_1/\eta_1, \lambda_2/\eta_2)) \le 1$",
    r"""strict dual feasibility, read as: at the minimiser of (17) on $U$, the gradient off $U$ has
    dual norm at most $1 - \delta$""",
    r"$\max(\lambda_1\sqrt{s}, \lambda_2\sqrt{s_G})$ is small enough",
)


@dataclass(frozen=True)
class Example:
    """A quadratic loss under MCP with a = 2, the truth, and a stationary point in closed form."""

    Q: Array
    b: list[float]
    groups: list[int]
    lam: float  # lam1; lam2 is 1.2 times it
    gamma: float
    truth: list[float]
    point: list[float]

    @cached_property
    def problem(self) -> QuadraticDirtyProblem:
        """Program (17) with eta = lam."""
        data = (self.Q, np.array(self.b), self.groups, self.lam, 1.2 * self.lam)
        return QuadraticDirtyProblem(*data, penalty="mcp", gamma=self.gamma, radius=RADIUS)

    @cached_property
    def on_union(self) -> QuadraticDirtyProblem:
        """The same program with the entries off U held at zero; the radius is not active."""
        U, full = np.flatnonzero(self.truth), self.problem
        return replace(
            full, Q=full.Q[np.ix_(U, U)], b=full.b[U], groups=full.groups[U], radius=None
        )

    def describe(self) -> str:
        """The instance in words."""
        rows = ", ".join(map(tex, self.Q))
        return rf"""The loss is $\theta^\top Q\theta/2 - b^\top\theta$, where $Q$ has rows ${rows}$
        and $b = {tex(self.b)}$. The group labels are ${tex(self.groups)}$, and
        $\theta^* = {tex(self.truth)}$. MCP with $\gamma = {self.gamma:g}$, $a = 2$ and
        $\lambda = \eta = {tex([self.lam, 1.2 * self.lam])}$."""

    def hypotheses(self) -> list[Fact]:
        """Those of Theorem 2. U comes first in each example."""
        problem, point, kappa = self.problem, np.array(self.point), cases.least_eigenvalue(self.Q)
        head = reference.solve(self.on_union).coef
        witness = np.append(head, np.zeros(point.size - head.size))
        norm = problem.regulariser.dual_norm(
            problem.loss_gradient(witness) * np.equal(self.truth, 0)
        )
        size = problem.side_norm.value(np.array(self.truth, dtype=float))
        small = replace(
            problem, b=SHRINK * problem.b, lam1=SHRINK * problem.lam1, lam2=SHRINK * problem.lam2
        )
        return [
            Fact(rf"RSC holds with $\kappa = {kappa:.3g}$ and $\tau = 0$", kappa > 0),
            Fact(
                rf"$r = {RADIUS}$ is allowed, and $\|\theta^*\|_\eta = {size:.3g}$ is within it",
                size <= RADIUS and 4 * RADIUS <= 1,
            ),
            Fact(f"at the witness ${tex(witness)}$ the dual norm off $U$ is {norm:.3g}", norm < 1),
            Fact(
                rf"""${tex(point)}$ is stationary, also when it, $b$ and $\lambda$ shrink by
                {1 / SHRINK:g} times, so no bound on $\lambda$ excludes the example""",
                max(problem.stationarity(point), small.stationarity(SHRINK * point)) <= ACCURACY,
            ),
        ]

    def mildly_concave(self) -> Fact:
        """The condition that Theorem 2 omits and Corollary 3.1 has."""
        mu = cases.concavity("mcp", self.gamma)
        return Fact(rf"$\mu = {mu:g}$ is below $\kappa_1$", mu < cases.least_eigenvalue(self.Q))

    def is_global(self) -> Fact:
        """Whether the point is the best that the oracle's search finds."""
        best = reference.solve(replace(self.problem, radius=None)).coef
        distance = np.abs(best - self.point).max()
        return Fact("a global search finds it to be the minimiser", distance <= ACCURACY)

    def has_one_witness(self) -> Fact:
        """Whether the reading of "the witness" cannot matter."""
        starts = product(np.linspace(-1, 1.5, 3), np.linspace(-0.1, 0.2, 7))
        ends = [cases.descend(self.on_union, np.array(start)) for start in starts]
        found = cases.stationary_points(self.on_union, ends)
        return Fact(f"on $U$, {len(ends)} descents find no other stationary point", len(found) == 1)

    def refutes(self, lesson: str, *further: Fact) -> Counterexample:
        """The counterexample to Theorem 2."""
        inside = not np.any(np.equal(self.truth, 0) & np.not_equal(self.point, 0))
        conclusion = Fact(f"${tex(self.point)}$ is supported in $U$", inside)
        return Counterexample(
            f"{lesson} {self.describe()}", [*self.hypotheses(), *further], conclusion
        )


def false_positives(context: Context) -> Evidence:
    """One example for each repair: the closure, mu < kappa, and the point's own witness."""
    filled = Example(np.eye(3), [1, 1, 0.02], [1, 1, 1], 0.1, 2, [1, 1, 0], [1, 1, 0.02])
    shallow = Example(0.1 * np.eye(2), [0.1, 0.008], [1, 2], 0.01, 3, [1, 0], [1, 0.08])
    lowest = Example(COUPLED, [1, 0.095, 0.128], [1, 1, 2], 0.1, 2, [1, 0.095, 0], [1, 0, 0.056])
    alone = Example(COUPLED, [1, 0.13, 0.142], [1, 1, 2], 0.1, 2, [1, 0.13, 0], [1, 0, 0.084])
    examples = [
        filled.refutes(
            "A flat group penalty frees the whole group.",
            filled.mildly_concave(),
            filled.is_global(),
        ),
        shallow.refutes(
            "The penalty is more concave than the loss is convex.", shallow.is_global()
        ),
        lowest.refutes(
            r"Even with $\mu < \kappa_1$, the minimiser can leave the closure of $U$.",
            lowest.mildly_concave(),
            lowest.is_global(),
        ),
        alone.refutes(
            "So can a stationary point when there is only one witness to choose.",
            alone.mildly_concave(),
            alone.has_one_witness(),
        ),
    ]
    problems = [example.problem for example in (filled, shallow, lowest, alone)]
    return Evidence([cases.solvers_are_stationary(context, problems)], [], examples)


def two_minima(context: Context) -> Evidence:
    """The second entry is dropped if the first is sparse, and free if the group is paid for."""
    example = Example(np.eye(2), [1, 0.08], [1, 1], 0.1, 2, [1, 0.08], [1, 0])
    problem, minima = example.problem, np.array([example.point, example.truth])
    strict = [
        Fact(
            f"${tex(point)}$ is a strict local minimum",
            problem.stationarity(point) <= ACCURACY
            and cases.least_rise(problem.objective, point) > 0,
        )
        for point in minima
    ]
    facts = [*example.hypotheses(), example.mildly_concave(), *strict]
    unique = Fact(
        "the stationary point is unique", len(cases.stationary_points(problem, minima)) == 1
    )
    second = np.linspace(-0.01, 0.12, 27)
    heights = [problem.objective([1, t]) - problem.objective([1, 0]) for t in second]
    layers: list[Layer] = [
        Curve("objective", second, heights),
        Points("local minima", minima[:, 1], np.interp(minima[:, 1], second, heights)),
    ]
    caption = r"""The objective along $\theta_1 = 1$. At the concave kink it becomes cheaper to pay
    for the whole group than for two entries."""
    return Evidence(
        [cases.solvers_are_stationary(context, [problem])],
        [Figure(caption, [Panel("θ₂", "objective − its value at (1, 0)", layers)])],
        [Counterexample(example.describe(), facts, unique)],
    )


CLAIMS = [
    SUPPORT.as_printed(
        statement="Every stationary point of (17) is supported in $U$.",
        hypotheses=HYPOTHESES,
        evidence=false_positives,
        remark=r"""The witness is defined in a supplement that we have not seen. The penalty has
        concave kinks, so one witness does not speak for every stationary point: taking the closure
        of $U$ and adding $\mu < \kappa_1$ is not enough, as two of the examples show. Both have
        a weak true entry, which a correlated null one replaces.""",
        catches=("dirty-soft-thresholding",),
    ),
    Claim(
        id="dirty.unique.printed",
        section=DIRTY,
        order=140,
        title="The stationary point is unique, as printed",
        source="Corollary 3.1",
        statement="Program (17) has exactly one stationary point.",
        hypotheses=(
            *HYPOTHESES,
            r"$(\kappa_1 - \mu)/2 \ge \tau_1 \max(\eta_1\sqrt{s}, \eta_2\sqrt{s_G})^2$",
        ),
        evidence=two_minima,
        expected=Verdict.REFUTED,
        remark=r"""The argument for a single penalty needs $R + \mu\|\theta\|_2^2/2$ to be convex.
        The infimal convolution of two folded penalties has concave kinks, which no $\mu$ removes.
        The other two parts of the corollary survive at every stationary point supported in $U$.""",
        catches=("dirty-soft-thresholding",),
    ),
]
