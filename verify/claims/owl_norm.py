"""The elementary properties of the OWL norm."""

from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from dirtyowl import reference
from dirtyowl.reference.solution import Array
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.owl_cases import integers, smallest_gap, weight_sequences
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.search import AtMost, Case, Equal, Sides, search_relations
from dirtyowl.verify.sections import OWL


def norm_bounds(context: Context) -> Evidence:
    """The axioms of a norm, the three bounds and the two equality cases."""
    norm = context.part("owl_norm", reference.owl_norm)

    def measure(case: Case) -> Sides:
        x, z, w = (np.array(case[name], dtype=float) for name in "xzw")
        value, largest, total = norm(x, w), np.abs(x).max(), np.abs(x).sum()
        first_only = np.where(np.arange(w.size) == 0, w, 0.0)
        return {
            "triangle inequality": AtMost(norm(x + z, w), value + norm(z, w)),
            "ℓ∞ lower bound": AtMost(w[0] * largest, value),
            "ℓ1 upper bound": AtMost(value, w[0] * total),
            "mean-weight lower bound": AtMost(w.mean() * total, value),
            "homogeneity": Equal(norm(case["t"] / 7 * x, w), abs(case["t"]) / 7 * value),
            "one weight gives ℓ∞": Equal(norm(x, first_only), w[0] * largest),
            "equal weights give ℓ1": Equal(norm(x, np.full_like(w, w[0])), w[0] * total),
        }

    cases = st.integers(1, 8).flatmap(
        lambda p: st.fixed_dictionaries(
            {
                "x": integers(p),
                "z": integers(p),
                "w": weight_sequences(p),
                "t": st.integers(-99, 99),
            }
        )
    )
    sharp = [{"x": x, "z": x, "w": [3, 2, 1], "t": -1} for x in ([0, 5, 0], [2, -2, 2])]
    return search_relations(context, cases, measure, sharp=sharp)


def oscar(context: Context) -> Evidence:
    """Linear weights against the pairwise definition of OSCAR."""
    norm = context.part("owl_norm", reference.owl_norm)
    oscar_weights = context.part("oscar_weights", reference.oscar_weights)

    def measure(case: Case) -> Sides:
        x, lam1, lam2 = np.array(case["x"], dtype=float), case["lam1"] / 8, case["lam2"] / 8
        w = oscar_weights(x.size, lam1, lam2)
        pairwise = sum(max(pair) for pair in combinations(np.abs(x), 2))
        return {
            "pairwise maxima": Equal(norm(x, w), lam1 * np.abs(x).sum() + lam2 * pairwise),
            "smallest gap is λ₂": Equal(smallest_gap(w), lam2),
            "largest weight at most twice the mean": AtMost(w[0], 2 * w.mean()),
        }

    vectors = st.integers(2, 10).flatmap(integers)
    cases = st.fixed_dictionaries(
        {"x": vectors, "lam1": st.integers(0, 99), "lam2": st.integers(1, 99)}
    )
    sharp = [{"x": [1, -4, 2], "lam1": 0, "lam2": 8}]
    return search_relations(context, cases, measure, sharp=sharp)


def _reversed_norm(coef: Array, weights: Array) -> float:
    return float(np.sort(np.abs(coef)) @ weights)


def _shifted_oscar_weights(p: int, lam1: float, lam2: float) -> Array:
    return reference.oscar_weights(p, lam1 + lam2, lam2)


CLAIMS = [
    Claim(
        id="owl.norm-bounds",
        section=OWL,
        order=10,
        title="Ω is a norm between ℓ∞ and ℓ1",
        source="§1.1",
        statement=r"""$\Omega$ is a norm, $\Omega(x) \ge \bar w \|x\|_1$, and
        $$w_1 \|x\|_\infty \le \Omega(x) \le w_1 \|x\|_1,$$ with equality on the left if
        $w_2 = \dots = w_p = 0$ and on the right if all weights are equal.""",
        hypotheses=(r"$w_1 \ge \dots \ge w_p \ge 0$ and $w_1 > 0$",),
        evidence=norm_bounds,
        catches=("norm-reversed-weights",),
    ),
    Claim(
        id="owl.oscar",
        section=OWL,
        order=20,
        title="Linear weights give OSCAR",
        source="§1.1, §1.2",
        statement=r"""$$\Omega(x) = \lambda_1 \|x\|_1 + \lambda_2 \sum_{i<j} \max(|x_i|, |x_j|),$$
        and for these weights $\Delta = \lambda_2$ and $w_1/\bar w \le 2$.""",
        hypotheses=(r"$w_i = \lambda_1 + \lambda_2 (p-i)$", r"$\lambda_1 \ge 0$, $\lambda_2 > 0$"),
        evidence=oscar,
        catches=("oscar-off-by-one", "norm-reversed-weights"),
    ),
]
FAULTS = [
    Fault(
        "norm-reversed-weights",
        "The norm puts its largest weight on the smallest entry",
        swaps={"owl_norm": _reversed_norm},
    ),
    Fault(
        "oscar-off-by-one",
        "OSCAR's weights count the index from zero",
        swaps={"oscar_weights": _shifted_oscar_weights},
    ),
]
