"""The parts of the report. A claim names its own, so a new one may be defined anywhere."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Section:
    """A heading, with the citation and notation that its claims share."""

    order: int
    title: str
    introduction: str


OWL = Section(
    10,
    "Ordered weighted ℓ1 regression",
    r"""Figueiredo and Nowak, “Ordered Weighted ℓ1 Regularized Regression with Strongly Correlated
    Covariates: Theoretical Aspects”, AISTATS 2016. The norm is $\Omega(x) = \sum_i w_i |x|_{[i]}$,
    with weights and magnitudes in decreasing order. $\Delta$ is the smallest gap between
    consecutive weights, $\bar w$ their mean, and $a_i$ a column of the $n \times p$ design $A$.
    The programs keep the paper's numbers:
    $$\text{(2)}\quad \min_x \|Ax-y\|_2^2/2 + \lambda\Omega(x)$$
    $$\text{(3)}\quad \min_x \|Ax-y\|_1 + \lambda\Omega(x)$$
    $$\text{(4)}\quad \min_x \Omega(x) \text{ subject to } \|Ax-y\|_2^2/n \le \varepsilon^2$$
    $$\text{(5)}\quad \min_x \Omega(x) \text{ subject to } \|Ax-y\|_1/n \le \varepsilon$$""",
)
DIRTY = Section(
    20,
    "Sparse plus group-sparse dirty models",
    r"""Yang and Lozano, “Sparse + Group-Sparse Dirty Models: Statistical Guarantees without
    Unreasonable Conditions and a Case for Non-Convexity”, ICML 2017. The parameter
    $\theta = \alpha + \beta$ is the sum of a sparse and a group-sparse part. $U$ is the union of
    the supports of $\alpha^*$ and $\beta^*$; its closure adds every group that $U$ touches.""",
)
SOLVERS = Section(
    30,
    "Agreement of the solvers",
    """The oracle is an exact CVXPY formulation that certifies its own answer. The fast solver
    is a compiled first-order method. They share no numerical code, so agreement is evidence.""",
)
DATA = Section(40, "Real data", "Studies: measured and drawn, with nothing asserted.")
