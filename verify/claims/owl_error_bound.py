"""Theorems 1.1(ii) and 3.1 of Figueiredo and Nowak, corrected and as printed."""

import math
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from dirtyowl.reference import ConstrainedOWLProblem, lasso_weights
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ROUNDING, Check, Verdict
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import owl_cases as cases
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Counterexample, Evidence, Fact
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel
from dirtyowl.verify.intervals import mean_curve, mean_interval, within
from dirtyowl.verify.sections import OWL
from dirtyowl.verify.trials import column

ROOT_8PI = math.sqrt(8 * math.pi)
SPARSITY, EPS = 3, 0.05


class Setting(NamedTuple):
    """All that the theorem fixes before the design is drawn. `direct` means bound (7)."""

    name: str
    mixing: Array
    signal: Array
    weights: Array
    direct: bool = False

    def bound(self, n: int, eps: float, s: int) -> float:
        """The right side of (22), which for copies is that of (7)."""
        spread = cases.width_bound(self.mixing, self.weights, s) * np.linalg.norm(self.signal)
        return ROOT_8PI * float(spread / math.sqrt(n) + eps)

    def error(self, coef: Array) -> float:
        """The left side of (22), or that of (7): the distance from x-bar."""
        if not self.direct:
            return float(np.linalg.norm(self.mixing @ (coef - self.signal)))
        means = self.mixing @ self.signal / self.mixing.sum(axis=1)
        return float(np.linalg.norm(coef - self.mixing.T @ means))


def _settings(rng: np.random.Generator, p: int) -> list[Setting]:
    mixings = cases.mixings(p)
    signal, linear = cases.sparse_signal(rng, p, SPARSITY), cases.linear_weights(p)
    return [
        Setting("independent columns, lasso", mixings["independent"], signal, lasso_weights(p)),
        Setting("correlated columns", mixings["correlated"], signal, linear),
        Setting("copies, bound (7)", mixings["copies"], signal, linear, direct=True),
    ]


def _trial(setting: Setting, loss: str, context: Context, n: int) -> dict[str, Any]:
    """The noise fills its budget, and lies along the signal so as to hide it."""
    r, p = setting.mixing.shape
    X = context.rng.normal(size=(n, r)) @ setting.mixing
    clean = X @ setting.signal
    noise = -EPS * clean / cases.residual_size(clean, loss)
    problem = ConstrainedOWLProblem(X, clean + noise, setting.weights, EPS, loss)
    sizes = np.abs(setting.signal)
    met = (
        n <= r <= p
        and p >= 3
        and sizes.sum() <= math.sqrt(SPARSITY) * np.linalg.norm(sizes)
        and cases.residual_size(noise, loss) <= EPS * (1 + ROUNDING)
    )
    return {"error": setting.error(context.fastest.coef(problem)), "met": met}


def corrected(context: Context) -> Evidence:
    """Three kinds of design under both programs, beside the estimator that returns zero."""
    p, trials = context.size((96, 12), (768, 40))
    sizes = [p // 24, p // 12, p // 6, p // 3]
    checks: list[Check] = []
    panels = []
    for setting in _settings(context.rng, p):
        bounds = np.array([setting.bound(n, EPS, SPARSITY) for n in sizes])
        zero = setting.error(np.zeros(p))
        layers: list[Layer] = [Limit("bound", sizes, bounds), Limit("zero estimator", y=zero)]
        for loss, program in zip(cases.LOSSES, ("(4)", "(5)"), strict=True):
            label = f"{setting.name}, program {program}"
            rows = context.map(label, partial(_trial, setting, loss), sizes * trials)
            errors, met = (column(rows, key).reshape(trials, -1) for key in ("error", "met"))
            interval = mean_interval(errors[met[:, -1] == 1, -1])
            label = f"{label}: mean error at n = {sizes[-1]}"
            checks.append(within(label, interval, high=bounds[-1], trivial=zero, tried=trials))
            layers.append(mean_curve(f"program {program}", sizes, errors))
        panels.append(
            Panel("samples n", "mean error", layers, setting.name, "log", "log", (3.1, 3.3))
        )
    caption = rf"""$p = {p}$, $s = {SPARSITY}$ and $\varepsilon = {EPS}$, with 95% bands. The bound
    lies far above even the error of $\hat x = 0$."""
    return Evidence(checks, [Figure(caption, panels)])


def _spike_trial(context: Context, shape: tuple[int, int]) -> dict[str, Any]:
    """The signal is zero, and all of the noise is in the first measurement."""
    n, p = shape
    noise = n * np.eye(1, n)[0]
    X = context.rng.normal(size=shape)
    problem = ConstrainedOWLProblem(X, noise, np.arange(p, 0, -1.0), 1.0)
    return {
        "error": np.linalg.norm(context.fastest.coef(problem)),
        "noise": cases.residual_size(noise, "absolute"),
    }


def printed(context: Context) -> Evidence:
    """Noise that meets the l1 budget leaves the signal infeasible for program (4)."""
    n, p, trials = 32, 40, context.size(100, 2000)
    rows = context.map("spike", _spike_trial, [(n, p)] * trials)
    allowed = Setting("", np.eye(p), np.zeros(p), np.arange(p, 0, -1.0)).bound(n, 1.0, 1)
    # Capping can only lower the mean, and rids the interval of a long upper tail.
    interval = mean_interval(np.minimum(column(rows, "error"), 2 * allowed))
    check = within("mean error, capped at twice the bound", interval, high=allowed)
    budget = column(rows, "noise").max()
    example = Counterexample(
        rf"""Program (4) with $n = {n}$, $p = {p}$, $C = I$, $w = ({p}, \dots, 1)$,
        $\varepsilon = 1$, $x^\star = 0$ and $\nu = {n} e_1$.""",
        [
            Fact(rf"$\|\nu\|_1 / n = {budget:g} \le \varepsilon$", bool(budget <= 1)),
            Fact(rf"$n = {n} \le r = p = {p}$", n <= p),
        ],
        Fact(
            f"the mean error, at least {interval.low:.3g}, is within the bound, {allowed:.3g}",
            interval.low <= allowed,
        ),
    )
    return Evidence([check], [_spike_growth(context, allowed)], [example])


def _spike_growth(context: Context, allowed: float) -> Figure:
    sizes, trials = context.size(((8, 16, 32, 64), 8), ((8, 16, 32, 64, 128, 256), 60))
    shapes = [(n, n + n // 4) for _, n in product(range(trials), sizes)]
    errors = column(context.map("growth", _spike_trial, shapes), "error").reshape(trials, -1)
    n, p = np.array(shapes[: len(sizes)]).T
    layers: list[Layer] = [
        mean_curve("program (4)", n, errors),
        Limit("printed bound", y=allowed),
        Limit("proved lower bound", n, (n - np.sqrt(n)) / (np.sqrt(n) + np.sqrt(p))),
    ]
    caption = r"""The same family with $p = 5n/4$, with a 95% band. The error grows at least
    as $\sqrt n$, while the bound stays at $\sqrt{8\pi}$."""
    return Figure(caption, [Panel("samples n", "mean error", layers, xscale="log")])


INEQUALITY = r"""$$\mathbb{E} \|C(\hat x - x^\star)\|_2 \le \sqrt{8\pi} \left(4\sqrt2 \,
\min_{\ell=1,2} \|C\|_\ell \, \|x^\star\|_2 \frac{w_1}{\bar w} \sqrt{\frac{s \log p}{n}}
+ \varepsilon\right)$$"""
MODEL = (
    r"$y = BCx^\star + \nu$, with $B$ an $n \times r$ standard Gaussian matrix and $n \le r \le p$",
    r"$\|x^\star\|_1 \le \sqrt s \|x^\star\|_2$",
)
CORRECTED = Claim(
    id="owl.error-bound",
    section=OWL,
    order=130,
    title="The error bound",
    source="Theorems 1.1(ii), 3.1",
    statement=rf"""If $p \ge 3$, and $\hat x$ solves (5) with $\|\nu\|_1/n \le \varepsilon$ or
    solves (4) with $\|\nu\|_2^2/n \le \varepsilon^2$, then {INEQUALITY}""",
    hypotheses=MODEL,
    evidence=corrected,
    expected=Verdict.VACUOUS,
    remark=r"""The constants make the bound weaker than the error of $\hat x = 0$. For $C = I$ it
    improves on that only if $n > 256\pi (w_1/\bar w)^2 s \log p$. For other $C$ the factor $s$ can
    drop out, but since $n \le p$ it always takes $p \ge 7137$. The rates that it describes are
    real, and are checked below by experiments that can fail.""",
    catches=("design-over-n",),
    intervals=6,
)
CLAIMS = [
    replace(CORRECTED, source=f"{CORRECTED.source}, corrected"),
    CORRECTED.as_printed(
        statement=rf"""If $\hat x$ solves (4) or (5), and $\|\nu\|_1/n \le \varepsilon$, then
        {INEQUALITY}""",
        evidence=printed,
        remark=r"""The proof needs $x^\star$ to be feasible. The $\ell_1$ budget gives that for
        (5), where the theorem stands, but not for (4), whose constraint is tighter. With $C = I$,
        $x^\star = 0$, $\nu = n e_1$ and $\varepsilon = 1$, the mean error of (4) is provably at
        least $(n - \sqrt n)/(\sqrt n + \sqrt p)$: 5.5 at $n = p = 144$, where the bound
        is 5.01.""",
        catches=("absolute-for-squared",),
        intervals=1,
    ),
]
