"""Counterexamples to the wording of Proposition 1 of Yang and Lozano."""

import numpy as np

from dirtyowl import reference
from dirtyowl.verify.checks import ACCURACY, ROUNDING
from dirtyowl.verify.claims import dirty_cases as cases
from dirtyowl.verify.claims.dirty_cases import tex
from dirtyowl.verify.claims.dirty_surrogate import DECOMPOSABLE, SUPPORTS, Parts
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Counterexample, Evidence, Fact

SETTING = r"The loss is $\|\theta - v\|_2^2/2$ and there is one group."


def opposite_signs(context: Context) -> Evidence:
    """A local optimum of (8) whose parts cancel, and a global one whose parts overlap."""
    flat = cases.denoising([0.0], [0], 1.0, 1.0, penalty="mcp", gamma=2.0)
    rise = cases.least_rise(
        lambda x: cases.split_objective(flat, x[:1], x[1:]), np.array([3.0, -3])
    )
    cancelling = Counterexample(
        rf"""{SETTING} MCP with $\gamma = 2$, $\lambda = (1, 1)$, $v = \theta^* = 0$,
        $\tilde\alpha = 3$ and $\tilde\beta = -3$.""",
        [Fact("no nearby pair of parts has a lower objective in (8)", rise >= 0)],
        _lower_bound(context, [3.0], [-3.0]),
    )
    clipped = cases.denoising([10, 1, 1, 1], [0] * 4, 1.0, 1.75, np.inf, penalty="mcp", gamma=2.0)
    sparse, group = np.array([10.5, 0, 0, 0]), np.array([-0.5, 0.5, 0.5, 0.5])
    value, least = cases.split_objective(clipped, sparse, group), reference.solve(clipped).objective
    overlapping = Counterexample(
        rf"""{SETTING} MCP with $\gamma = 2$, $a = \infty$, $\lambda = (1, 1.75)$,
        $v = {tex(clipped.b)}$, $\theta^* = 0$, $\tilde\alpha = {tex(sparse)}$ and
        $\tilde\beta = {tex(group)}$.""",
        [
            Fact(
                "the parts attain the least objective that a global search finds for (17)",
                value <= least + ROUNDING * abs(least),
            )
        ],
        _lower_bound(context, sparse.tolist(), group.tolist()),
    )
    return Evidence(
        [cases.solvers_are_stationary(context, [clipped])], [], [cancelling, overlapping]
    )


def _lower_bound(context: Context, sparse: list[float], group: list[float]) -> Fact:
    zero = np.zeros(len(sparse))
    parts = Parts(zero, zero, np.array(sparse), np.array(group))
    left, right = parts.squared_error, float(np.sum(parts.errors(parts.surrogates(context)) ** 2))
    return Fact(rf"(10), which reads ${left:g} \ge {right:g}$", left >= right)


def vanishing_surrogate(context: Context) -> Evidence:
    """A convex fit whose sparse part happens to equal the truth in one entry."""
    problem = cases.denoising([9, 6], [0, 0], 4.0, 5.0)
    coef = context.fastest.coef(problem)
    parts = Parts(np.zeros(2), np.ones(2), *problem.split(coef))
    target = parts.surrogates(context)[1]
    example = Counterexample(
        rf"""{SETTING} The penalty is convex with $a = 2$ and $\lambda = (4, 5)$; $v = (9, 6)$,
        $\alpha^* = 0$ and $\beta^* = (1, 1)$.""",
        [
            Fact(
                f"the fit with parts ${tex(parts.sparse)}$ and ${tex(parts.group)}$ is optimal",
                problem.stationarity(coef) <= ACCURACY,
            )
        ],
        Fact(
            rf"$b^* \subseteq \bar b$, where $\bar\beta = {tex(target)}$",
            bool((np.abs(target) > ACCURACY).all()),
        ),
    )
    return Evidence(counterexamples=[example])


CLAIMS = [
    DECOMPOSABLE.as_printed(
        statement=r"""At any local optimum of a convex or non-convex dirty model,
        $|\Delta_j + \Gamma_j| = |\Delta_j| + |\Gamma_j|$ and
        $\|\tilde\theta - \theta^*\|_2^2 \ge \|\Delta\|_2^2 + \|\Gamma\|_2^2$.""",
        hypotheses=(r"$(\tilde\alpha, \tilde\beta)$ is a local optimum",),
        evidence=opposite_signs,
        remark="""The convex case is right as printed: parts of opposite sign could both shrink, so
        they are never optimal. Where SCAD or MCP is flat, shrinking gains nothing. A best split
        with consistent signs always exists, and choosing it is all that the repair needs.""",
        catches=("dirty-soft-thresholding",),
    ),
    SUPPORTS.as_printed(
        statement=r"""With $\bar b = \text{supp}(\bar\beta)$, $b^* \subseteq \bar b \subseteq U$ and
        $\Gamma_{b^*} = \Gamma_{\bar b} = \Gamma_U$.""",
        hypotheses=(r"$(\tilde\alpha, \tilde\beta)$ is a local optimum",),
        evidence=vanishing_surrogate,
        remark=r"""A slip in a definition: the paper includes $s^*$ in $\bar s$ but not $b^*$ in
        $\bar b$. It matters only when some $\tilde\alpha_j$ equals $\theta^*_j$ exactly.""",
        catches=("surrogate-skips-rule-3", "dirty-penalty-doubled"),
    ),
]
