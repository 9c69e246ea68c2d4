"""The Gaussian widths in the proof of Theorem 3.1 of Figueiredo and Nowak."""

import math
from functools import partial

import numpy as np
from scipy import integrate, special

from dirtyowl import reference
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import bound, control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import owl_cases as cases
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Curve, Figure, Layer, Limit, Panel
from dirtyowl.verify.intervals import mean_curve, mean_interval, within
from dirtyowl.verify.sections import OWL


def expected_maximum(r: float) -> float:
    """E max |g_i| over r standard normals, as the integral of its tail."""

    def tail(t: float) -> float:
        return float(-np.expm1(r * np.log1p(-special.erfc(t / math.sqrt(2)))))

    peak = math.sqrt(2 * math.log(r + 1))
    return float(integrate.quad(tail, 0, peak + 10, points=[peak])[0])


def gaussian_max(context: Context) -> Evidence:
    """Both steps of (28) by quadrature, which a simulation confirms at one size."""
    sizes = np.unique(np.append(np.arange(3, 11), np.geomspace(10, 1e12, context.size(12, 200))))
    exact = np.array([expected_maximum(r) for r in sizes.round()])
    root = np.sqrt(context.part("gaussian_max_factor", 2.0) * np.log(sizes.round()))
    middle = root + math.sqrt(math.pi / 2)
    maxima = np.abs(context.rng.normal(size=(context.size(10_000, 100_000), 30))).max(axis=1)
    simulated = mean_interval(maxima / expected_maximum(30))
    checks = [
        bound("the mean, against the middle term", exact, middle, cases=list(sizes), reach=0.8),
        bound("the middle term, against the last", middle, 2 * root, cases=list(sizes), reach=0.9),
        control(within("simulation / quadrature at r = 30", simulated, 0.97, 1.03)),
    ]
    layers: list[Layer] = [
        Curve("E max |gᵢ|", sizes, exact),
        Limit("2√(2 log r)", sizes, 2 * root),
        Limit("√(2 log r) + √(π/2)", sizes, middle),
    ]
    panel = Panel("variables r", "expected maximum", layers, xscale="log")
    return Evidence(checks, [Figure("The last step gives away a factor that tends to 2.", [panel])])


def _width_trial(mixing: Array, context: Context, _: int) -> float:
    """K is the OWL ball of radius w_1, so the supremum over K - K is a dual norm."""
    dual_norm = context.part("owl_dual_norm", reference.owl_dual_norm)
    weights = cases.linear_weights(mixing.shape[1])
    return float(2 * weights[0] * dual_norm(context.rng.normal(size=len(mixing)) @ mixing, weights))


def width(context: Context) -> Evidence:
    """The width of the ball over its bound, at s = 1 and a signal of unit length."""
    sizes, trials = context.size(((6, 24, 96), 40), ((6, 24, 96, 384, 1536), 200))
    ratios: dict[str, list[Array]] = {}
    for p in sizes:
        for name, mixing in cases.mixings(p).items():
            widths = context.map(f"{name} {p}", partial(_width_trial, mixing), range(trials))
            allowed = cases.width_bound(mixing, cases.linear_weights(p), 1)
            ratios.setdefault(name, []).append(np.array(widths) / allowed)
    checks = [
        within(f"{name}: width / bound at p = {sizes[-1]}", mean_interval(found[-1]), high=1)
        for name, found in ratios.items()
    ]
    curves = [mean_curve(name, sizes, np.transpose(found)) for name, found in ratios.items()]
    panel = Panel("columns p", "width / bound", [*curves, Limit("limit", y=1)], xscale="log")
    caption = r"Three kinds of $C$, with weights that fall linearly to 0. Bands are 95%."
    return Evidence(checks, [Figure(caption, [panel])])


CLAIMS = [
    Claim(
        id="owl.gaussian-max",
        section=OWL,
        order=160,
        title="The largest of r Gaussians",
        source="(28)",
        statement=r"""$$\mathbb{E} \max_{i \le r} |g_i| \le \sqrt{2 \log r} + \sqrt{\pi/2}
        < 2\sqrt{2 \log r}$$""",
        hypotheses=(r"the $g_i$ are independent standard normals", r"$r \ge 3$"),
        evidence=gaussian_max,
        catches=("gaussian-max-lost-2",),
        intervals=1,
    ),
    Claim(
        id="owl.width",
        section=OWL,
        order=170,
        title="The width of an OWL ball",
        source="(26) to (29)",
        statement=r"""$$\mathbb{E} \sup_{u \in K - K} |\langle C^\top g, u \rangle| \le 4\sqrt2 \,
        \min_{\ell=1,2} \|C\|_\ell \, \|x^\star\|_2 \frac{w_1}{\bar w} \sqrt{s \log p}$$""",
        hypotheses=(r"$K$ is the ball $\Omega(x) \le w_1 \sqrt s \|x^\star\|_2$", r"$p \ge 3$"),
        evidence=width,
        remark="""With Theorem 3.3 this gives Theorem 3.1. The slack seen here is one part of what
        makes that bound vacuous.""",
        catches=("dual-norm-is-norm",),
        intervals=3,
    ),
]
FAULTS = [
    Fault(
        "gaussian-max-lost-2",
        "Bound (28) has log r for 2 log r",
        swaps={"gaussian_max_factor": 1.0},
    ),
    Fault(
        "dual-norm-is-norm",
        "The OWL norm stands in for its dual",
        swaps={"owl_dual_norm": reference.owl_norm},
    ),
]
