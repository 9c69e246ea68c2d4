"""Figure 2 of Figueiredo and Nowak, and what the error of Theorem 3.1 measures on copies."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from dirtyowl.reference.solution import Array
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.owl_cases import integers, replication
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Counterexample, Evidence, Fact, combine
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, HeatMap, Panel
from dirtyowl.verify.search import AtMost, Case, Equal, Sides, search_relations
from dirtyowl.verify.sections import OWL


def _averaging(sizes: list[int]) -> Array:
    averages: Array = replication(sizes) / np.array(sizes)[:, None]
    return averages


def corrected(context: Context) -> Evidence:
    """The steps that lead from Theorem 3.1 to Theorem 1.1(ii)."""
    build = context.part("replication", replication)

    def measure(case: Case) -> Sides:
        sizes, u = case["sizes"], np.array(case["u"], dtype=float)
        mixing = build(sizes)
        groups = [u[start:end] for start, end in pairwise(np.cumsum([0, *sizes]))]
        tied = np.repeat([group[0] for group in groups], sizes)
        return {
            "group sums": Equal(
                u @ mixing.T @ mixing @ u, sum(sum(group) ** 2 for group in groups)
            ),
            "1-norm of C": Equal(float(np.linalg.norm(mixing, 1)), 1),
            "2-norm of C": Equal(float(np.linalg.norm(mixing, 2)), max(sizes) ** 0.5),
            "tied errors": AtMost(tied @ tied, np.sum((mixing @ tied) ** 2)),
        }

    cases = st.lists(st.integers(1, 4), min_size=1, max_size=4).flatmap(
        lambda sizes: st.fixed_dictionaries({"sizes": st.just(sizes), "u": integers(sum(sizes))})
    )
    relations = search_relations(context, cases, measure, sharp=[{"sizes": [1, 2], "u": [3, 0, 0]}])
    return combine(Evidence([], [_figure_2(context)]), relations)


def _figure_2(context: Context) -> Figure:
    mixing = replication([3] * 10)
    design = context.rng.normal(size=(10, 10)) @ mixing
    columns, rows = np.arange(1, 31), np.arange(1, 11)
    maps = {
        "A = BC": ("row", HeatMap("entry", columns, rows, design, (-3, 3))),
        "CᵀC": ("column", HeatMap("covariance", columns, columns, mixing.T @ mixing, (0, 1))),
    }
    panels = [Panel("column", ylabel, [heat], title) for title, (ylabel, heat) in maps.items()]
    return Figure("The paper's Figure 2: ten groups of three identical columns.", panels)


def printed(context: Context) -> Evidence:
    """One group of two copies."""
    mixing, u = context.part("replication", replication)([2]), np.ones(2)
    form, averages = float(u @ mixing.T @ mixing @ u), float(u.mean() ** 2)
    example = Counterexample(
        r"$C = (1, 1)$ and $u = (1, 1)$.",
        [Fact("the two columns are copies", mixing[0, 0] == mixing[0, 1])],
        Fact(
            f"the quadratic form, {form:g}, is the squared average, {averages:g}", form == averages
        ),
    )
    return Evidence(counterexamples=[example])


CORRECTED = Claim(
    id="owl.replication",
    section=OWL,
    order=180,
    title="What the error measures on copies",
    source="§3.1, Figure 2",
    statement=r"""$u^\top C^\top C u$ is the sum of the squared group sums of
    $u = \hat x - x^\star$. It is at least $\|u\|_2^2$ if $u$ is constant on each group. Also
    $\|C\|_1 = 1$, and $\|C\|_2^2$ is the size of the largest group.""",
    hypotheses=(r"each column of $C$ is a canonical unit vector",),
    evidence=corrected,
    catches=("replication-averages",),
)
CLAIMS = [
    replace(CORRECTED, source=f"{CORRECTED.source}, corrected"),
    CORRECTED.as_printed(
        statement=r"""$u^\top C^\top C u$ is the sum of the squared group averages of
        $u = \hat x - x^\star$.""",
        evidence=printed,
        remark="""The error measures the sums over each group, not the averages. This is a slip of
        wording only: the proof of Theorem 1.1(ii) uses the sums, and stands.""",
        catches=("replication-averages",),
    ),
]
FAULTS = [
    Fault(
        "replication-averages",
        "C averages each group where it should add",
        swaps={"replication": _averaging},
    ),
]
