"""Section 3.1 of Figueiredo and Nowak: how the error falls with the number of samples."""

from functools import partial

import numpy as np

from dirtyowl.reference import ConstrainedOWLProblem, OWLProblem
from dirtyowl.verify.checks import control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.owl_cases import linear_weights, residual_size, sparse_signal
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel
from dirtyowl.verify.intervals import mean_curve, mean_interval, within
from dirtyowl.verify.sections import OWL
from dirtyowl.verify.trials import column

SPARSITY, SIGMA = 5, 0.1
CONSTRAINED, PENALISED, LOOSE = "(4), ε the noise", "(2), λ = σ√(2n log p)", "ε 20% too large"


def _trial(p: int, sizes: tuple[int, ...], context: Context, _: int) -> dict[str, list[float]]:
    """The error of each program on the leading rows of one data set."""
    rng, weights = context.rng, linear_weights(p)
    signal, design = sparse_signal(rng, p, SPARSITY), rng.normal(size=(sizes[-1], p))
    noise = SIGMA * rng.normal(size=sizes[-1])
    response = design @ signal + noise
    errors: dict[str, list[float]] = {CONSTRAINED: [], PENALISED: [], LOOSE: []}
    for n in sizes:
        X, y, eps = design[:n], response[:n], residual_size(noise[:n], "squared")
        problems = {
            CONSTRAINED: ConstrainedOWLProblem(X, y, weights, eps),
            PENALISED: OWLProblem(X, y, weights, SIGMA * np.sqrt(2 * n * np.log(p))),
            LOOSE: ConstrainedOWLProblem(X, y, weights, 1.2 * eps),
        }
        for name, problem in problems.items():
            errors[name].append(float(np.linalg.norm(context.fastest.coef(problem) - signal)))
    return errors


def error_rate(context: Context) -> Evidence:
    """Each trial gives one slope of log error against log n."""
    p, sizes, trials = context.size(
        (60, (100, 400, 1600), 110), (2000, (400, 800, 1600, 3200), 120)
    )
    rows = context.map("rate", partial(_trial, p, sizes), range(trials))
    errors = {name: column(rows, name) for name in rows[0]}
    slopes = {
        name: mean_interval(np.polyfit(np.log(sizes), np.log(error).T, 1)[0])
        for name, error in errors.items()
    }
    checks = [
        within(f"{name}: slope", slopes[name], -0.7, -0.3) for name in (CONSTRAINED, PENALISED)
    ]
    checks.append(control(within(f"{LOOSE}: slope", slopes[LOOSE], -0.2, 0.2)))
    layers: list[Layer] = [mean_curve(name, sizes, error) for name, error in errors.items()]
    law = SIGMA * np.sqrt(2 * SPARSITY * np.log(p) / np.array(sizes))
    layers.append(Limit("σ√(2s log p / n)", sizes, law))
    panel = Panel("samples n", "mean ℓ2 error", layers, xscale="log", yscale="log")
    caption = rf"""$p = {p}$, $s = {SPARSITY}$ and $\sigma = {SIGMA}$, in {trials} trials. Bands are
    95%. The control, with $\varepsilon$ too large, stops improving."""
    return Evidence(checks, [Figure(caption, [panel])])


CLAIMS = [
    Claim(
        id="owl.error-rate",
        section=OWL,
        order=210,
        title="The error falls as 1/√n",
        source="§3.1",
        statement=r"""$\|\hat x - x^\star\|_2$ falls as $n^{-1/2}$ in programs (2) and (4).""",
        hypotheses=(
            r"$x^\star$ is sparse and $C = I$",
            "the noise is Gaussian and independent of the design",
            r"$\varepsilon$ or $\lambda$ is calibrated to it",
        ),
        evidence=error_rate,
        remark=r"""Bound (22) allows any noise, and so keeps a term in $\varepsilon$ that does not
        fall. The control shows that such a floor is real.""",
        catches=("constraint-loose",),
        intervals=3,
    ),
]
