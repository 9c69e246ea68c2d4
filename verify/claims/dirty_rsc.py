"""What Yang and Lozano assume of a design: not incoherence (9), but strong convexity (12), (13)."""

import numpy as np

from dirtyowl.reference import DirtyProblem, QuadraticDirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import bound, control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import dirty_cases as cases
from dirtyowl.verify.claims import dirty_error as theorem
from dirtyowl.verify.claims.dirty_error import Row
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.sections import DIRTY
from dirtyowl.verify.trials import column

INCOHERENCE = 1 / 128  # the constant of Section 3
GROUP_SIZE = 4
STEPS = 200  # of a descent: any direction is evidence, so none has to converge
CORRELATIONS = (0.0, 0.3)


def _coherence(context: Context, correlation: float) -> Row:
    instance = theorem.regression(context.rng, 2.0, correlation, 0.001).with_radius()
    problem = instance.problem
    assert isinstance(problem, DirtyProblem)
    null = problem.X[:, instance.truth == 0]  # outside both supports, whatever the split
    floor = cases.least_eigenvalue(cases.toeplitz(instance.truth.size, correlation))
    needed = np.linalg.eigvalsh(null.T @ null / len(null))[-1] / floor
    return instance.measure([context.fastest.coef(problem)]) | {"needed": needed}


def incoherence(context: Context) -> Evidence:
    """The constant that (9) would need, beside Theorem 1 on the same designs."""
    correlations = np.linspace(0, 0.5, context.size(12, 300))
    rows = context.map("designs", _coherence, correlations)
    needed, allowed = column(rows, "needed"), theorem.printed_bound(context, rows)
    constant = context.part("incoherence_constant", INCOHERENCE)
    checks = [
        cases.at_least("(9) fails: the constant that it needs", needed, constant),
        theorem.within_bound(
            "(15)", rows, allowed, met=theorem.hypotheses_met(rows), reach=0.05, need=8
        ),
    ]
    xlabel = "correlation of neighbouring columns"
    left: list[Layer] = [Points("designs", correlations, needed), Limit("1/128", y=INCOHERENCE)]
    right: list[Layer] = [
        Points("designs", correlations, column(rows, "error") / allowed),
        Limit("bound", y=1),
    ]
    panels = [
        Panel(xlabel, "least C for which (9) holds", left, "Incoherence fails", yscale="log"),
        Panel(xlabel, "error / bound", right, "Theorem 1 holds"),
    ]
    return Evidence(checks, [Figure("Gaussian designs with 400 rows and 100 columns.", panels)])


def _flattest_direction(context: Context, item: tuple[int, int, float]) -> Row:
    """Minimising theta.(Q - kappa I) theta over the unit ball of the norm maximises tau."""
    (n, p, correlation), rng = item, context.rng
    covariance, groups = (
        cases.toeplitz(p, correlation),
        cases.equal_groups(p // GROUP_SIZE, GROUP_SIZE),
    )
    X = cases.gaussian_rows(rng, n, covariance)
    Q, kappa = X.T @ X / n, cases.least_eigenvalue(covariance) / 2
    eta1 = np.sqrt(2 * np.log(p) / n)
    eta2 = np.sqrt(GROUP_SIZE / n) + np.sqrt(2 * np.log(p / GROUP_SIZE) / n)
    faint = 1e-6  # the solver needs a penalty, and this one is constant on the boundary
    tilt = faint * rng.normal(size=p)  # at b = 0 it returns the stationary point 0 from any start
    problem = QuadraticDirtyProblem(
        Q - kappa * np.eye(p), tilt, groups, faint * eta1, faint * eta2, radius=faint
    )
    starts = [_flattest_on_a_subset(rng, Q, min(n, p)) for _ in range(context.size(4, 12))]
    starts = [faint * start / problem.regulariser.value(start) for start in starts]
    found = [*starts, *(cases.descend(problem, start, STEPS) for start in starts)]
    units = np.array([theta / np.linalg.norm(theta) for theta in found if theta.any()])
    norms = np.array([problem.regulariser.value(theta) / faint for theta in units])
    shortfall = kappa - np.sum(units @ Q * units, axis=1)
    return {
        "(12)": np.max(shortfall / norms**2),
        "(13)": np.max(shortfall / norms) / np.sqrt(kappa),
        "unsearched": np.max((shortfall / norms**2)[: len(starts)]),
    }


def _flattest_on_a_subset(rng: np.random.Generator, Q: Array, size: int) -> Array:
    chosen, theta = rng.choice(len(Q), size, replace=False), np.zeros(len(Q))
    theta[chosen] = np.linalg.eigh(Q[np.ix_(chosen, chosen)])[1][:, 0]
    return theta


def strong_convexity(context: Context) -> Evidence:
    """The tolerance that the worst direction found needs, on wide and on tall designs."""
    shapes = context.size(
        [(100, 200), (160, 120)], [(100, 200), (100, 800), (200, 400), (400, 200)]
    )
    items = [(n, p, rho) for n, p in shapes for rho in CORRELATIONS] * context.size(2, 10)
    rows = context.map("designs", _flattest_direction, items)
    tau, needed = context.part("rsc_tolerance", 1.0), column(rows, "(12)")
    n, p, correlation = np.array(items).T
    checks = [
        bound("(12): the τ₁ needed", needed, tau, need=8, reach=0.2, cases=items),
        bound("(13): the τ₂ / √κ₂ needed", column(rows, "(13)"), np.sqrt(tau), need=8, reach=0.2),
        control(cases.at_least("for n < p: the τ₁ needed", needed[n < p], 0.01, need=4)),
    ]
    layers: list[Layer] = [
        Points(f"correlation {rho:g}", (n / p)[correlation == rho], needed[correlation == rho])
        for rho in CORRELATIONS
    ]
    layers += [Points("before the descent", n / p, column(rows, "unsearched")), Limit("τ₁", y=tau)]
    caption = """The tolerance needed by the worst direction found. A search bounds the true one
    from below only."""
    return Evidence(checks, [Figure(caption, [Panel("n / p", "τ₁ needed", layers, xscale="log")])])


CLAIMS = [
    Claim(
        id="dirty.incoherence",
        section=DIRTY,
        order=40,
        title="Structural incoherence fails on ordinary designs",
        source="Section 3, (9) and Figure 1",
        statement=r"""On Gaussian designs the block of $X^\top X / n$ outside both supports has a
        norm far above $\sigma_{\min}(\Sigma) / 128$, so (9) fails. The bound of Theorem 1 holds on
        the same designs.""",
        hypotheses=(r"the rows are drawn from $N(0, \Sigma)$", theorem.CONDITIONS, theorem.RADIUS),
        evidence=incoherence,
        remark="The paper leaves the constant of (9) open. We take the one in its example.",
        catches=("incoherence-constant-lax", "dirty-extra-1-over-n"),
    ),
    Claim(
        id="dirty.rsc",
        section=DIRTY,
        order=70,
        title="Gaussian designs are strongly convex up to a tolerance",
        source="Section 5, (12) and (13)",
        statement=r"""With high probability
        $$\|X\theta\|_2^2 / n \ge \kappa_1 \|\theta\|_2^2 - \tau_1 \|\theta\|_\eta^2$$
        for all $\theta$, even if $n < p$, with $\kappa_1 = \sigma_{\min}(\Sigma)/2$ and
        $\tau_1 = 1$. Condition (13) holds with $\kappa_2 = \kappa_1$ and
        $\tau_2 = \sqrt{\kappa_1}$.""",
        hypotheses=(
            r"the rows are drawn from $N(0, \Sigma)$ with unit variances, and $a = 2$",
            r"""$\eta_1 = \sqrt{2 \log p / n}$ and $\eta_2 = \sqrt{m/n} + \sqrt{2 \log q / n}$, for
            $q$ groups of size $m$""",
        ),
        evidence=strong_convexity,
        conjecture=True,
        remark=r"""The paper gives no constants, and we have not seen its supplement. Ours are those
        that Gordon's inequality suggests for large $n$: a unit vector has
        $\|X\theta\|_2/\sqrt{n} \ge 1 - \|\theta\|_\eta$ when $\Sigma = I$.""",
        catches=("rsc-tolerance-small",),
    ),
]
FAULTS = [
    Fault(
        "incoherence-constant-lax",
        "Condition (9) has 128 for 1/128",
        swaps={"incoherence_constant": 128.0},
    ),
    Fault("rsc-tolerance-small", "RSC has a fifth of its tolerance", swaps={"rsc_tolerance": 0.2}),
]
