"""Proposition 1 of Yang and Lozano, corrected: errors against the surrogates decompose."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st

from dirtyowl import reference
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ROUNDING, Check, bound, control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import dirty_cases as cases
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, HeatMap, Panel
from dirtyowl.verify.search import search
from dirtyowl.verify.sections import DIRTY

SMALL = st.integers(-4, 4)
ENTRIES = st.lists(st.tuples(SMALL, SMALL, SMALL, SMALL), min_size=1, max_size=6)


class Parts(NamedTuple):
    """The arguments of T."""

    true_sparse: Array
    true_group: Array
    sparse: Array
    group: Array

    @property
    def union(self) -> Any:
        """The paper's U."""
        return (self.true_sparse != 0) | (self.true_group != 0)

    @property
    def consistent(self) -> bool:
        """Whether the estimated parts never have opposite signs."""
        return bool((self.sparse * self.group >= 0).all())

    @property
    def squared_error(self) -> float:
        """The left side of (10)."""
        return float(np.sum((self.sparse + self.group - self.true_sparse - self.true_group) ** 2))

    def surrogates(self, context: Context) -> tuple[Array, Array]:
        """T of these parts."""
        return context.part("surrogate", reference.surrogate)(*self)

    def errors(self, targets: tuple[Array, Array]) -> Array:
        """Delta and Gamma, stacked, against a split of the truth."""
        return np.array([self.sparse - targets[0], self.group - targets[1]])


def _fitted(context: Context, penalty: str) -> Parts:
    """An estimate with false positives in both parts: only off U can the identity fail."""
    rng, groups = context.rng, cases.equal_groups(5, 4)
    true_sparse, true_group = (np.append(part, np.zeros(8)) for part in _truth(rng))
    v = true_sparse + true_group + 0.3 * rng.normal(size=20)
    v[12:16] += rng.choice([-1, 1], 4) * np.array([6.0, 1.5, 1.5, 1.5])
    v[16] += 6
    a = rng.choice(cases.INNER_NORMS)
    problem = cases.denoising(v, groups, 1.0, 2.5 ** (1 - 1 / a), a, penalty=penalty)
    return Parts(true_sparse, true_group, *problem.split(context.fastest.coef(problem)))


def _truth(rng: np.random.Generator) -> tuple[Array, Array]:
    sparse, group = cases.true_parts(rng, cases.equal_groups(3, 4), 3, 1)
    sparse[np.argmax(group != 0)] = 2.0  # one entry belongs to both parts
    return 2 * sparse, 2 * group


def _families(context: Context) -> dict[str, list[Parts]]:
    """Fits with each penalty, and arbitrary parts steered towards equality in (10)."""
    families = {}
    for name, penalties in (("convex fits", ["l1"]), ("SCAD and MCP fits", cases.FOLDED)):
        rows = context.map(name, _fitted, np.resize(penalties, context.size(20, 1000)).tolist())
        families[name] = [Parts(*map(np.array, row.values())) for row in rows]
    found = families["searched parts"] = []

    def score(entries: list[tuple[int, ...]]) -> float:
        true_sparse, true_group, sparse, group = np.array(entries, dtype=float).T
        parts = Parts(true_sparse, true_group, sparse, np.copysign(group, sparse))
        found.append(parts)
        return float(np.sum(parts.errors(parts.surrogates(context)) ** 2)) - parts.squared_error

    search(context, ENTRIES, score, context.size(100, 3000))
    return families


def decomposable(context: Context) -> Evidence:
    """The sum, the entrywise identity and (10); the control takes the true parts as targets."""
    families = _families(context)
    checks = [check for item in families.items() for check in _decompose(context, *item)]
    plain = [
        np.sum(parts.errors(parts[:2]) ** 2) / parts.squared_error
        for parts in families["convex fits"]
    ]
    label = "against α* and β* themselves: the largest right side of (10) over its left"
    checks.append(control(cases.at_least(label, max(plain), 1.0, need=1)))
    return Evidence(checks, [_construction(context)])


def _decompose(context: Context, name: str, family: list[Parts]) -> list[Check]:
    moved, cancelled, squares = [], [], []
    for parts in family:
        targets = parts.surrogates(context)
        errors = parts.errors(targets)
        moved.append(np.abs(targets[0] + targets[1] - parts.true_sparse - parts.true_group).max())
        cancelled.append((np.abs(errors).sum(axis=0) - np.abs(errors.sum(axis=0))).max())
        squares.append(np.sum(errors**2))
    total = np.array([parts.squared_error for parts in family])
    rounding = ROUNDING * np.array([np.abs(parts).max() for parts in family])
    stray = [each.sparse[~each.union].any() and each.group[~each.union].any() for each in family]
    options: dict[str, Any] = {"met": [parts.consistent for parts in family], "cases": family}
    if name != "searched parts":
        options["informative"] = stray
    return [
        bound(f"{name}: T preserves the sum", moved, rounding, reach=0, **options),
        bound(f"{name}: |Δ| + |Γ| − |Δ + Γ|", cancelled, rounding, reach=0, **options),
        bound(f"{name}: (10)", squares, total, slack=ROUNDING * total, **options),
    ]


def supports(context: Context) -> Evidence:
    """The inclusions and (11), counted in misplaced entries."""
    checks = []
    for name, family in _families(context).items():
        counts = np.array([_misplaced(context, parts) for parts in family])
        moved = [(np.array(each.surrogates(context)) != each[:2]).any() for each in family]
        labels = ("entries of the surrogates outside U", "entries that break (11)")
        checks += [
            bound(f"{name}: {label}", count, 0, informative=moved, reach=0, cases=family)
            for label, count in zip(labels, counts.T, strict=True)
        ]
    return Evidence(checks)


def _misplaced(context: Context, parts: Parts) -> tuple[int, int]:
    targets = parts.surrogates(context)
    true = np.array(parts[:2]) != 0
    barred, errors = true | (np.array(targets) != 0), parts.errors(targets)
    unequal = (errors * true != errors * barred) | (errors * barred != errors * parts.union)
    return int((barred & ~parts.union).sum()), int(unequal.sum())


def _construction(context: Context) -> Figure:
    true_sparse, true_group = np.zeros((2, 5, 3))
    true_sparse[[0, 1, 3], [0, 2, 1]] = [3, -4, 2]
    true_group[[2, 3]] = [[3, 3, -3], [2, 2, 2]]
    noise = [[2, 3, -3], [0, 0, 1], [2, -1, 0], [0, -1, 1], [3, 0, 0]]
    v = (true_sparse + true_group + noise).ravel()
    problem = cases.denoising(v, cases.equal_groups(5, 3), 1.0, 1.5, np.inf)
    estimate = np.reshape(problem.split(context.fastest.coef(problem)), (2, 5, 3))
    parts = Parts(true_sparse, true_group, *estimate)
    targets = parts.surrogates(context)
    names = [
        *("(a) θ*", "(b) α*", "(c) β*", "(d) estimated α", "(e) estimated β"),
        *("(f) = (d) − (b)", "(g) = (e) − (c)", "(h) surrogate α", "(i) surrogate β"),
        *("(j) Δ = (d) − (h)", "(k) Γ = (e) − (i)"),
    ]
    plain, errors = parts.errors(parts[:2]), parts.errors(targets)
    matrices = [true_sparse + true_group, *parts, *plain, *targets, *errors]
    shade = partial(HeatMap, "value", list("123"), list("12345"), limits=(-4.0, 4.0))
    panels = [
        Panel("entry", "group", [shade(np.round(matrix, 6))], name, size=(2.1, 2.1))
        for name, matrix in zip(names, matrices, strict=True)
    ]
    caption = rf"""The construction of the paper's Figure 2, on a convex fit with $a = \infty$. The
    errors (f) and (g) have opposite signs in places: their squares sum to {np.sum(plain**2):.4g},
    more than the squared error of the sum, {parts.squared_error:.4g}. The errors (j) and (k)
    against the surrogates never do, and their squares sum to {np.sum(errors**2):.4g}."""
    return Figure(caption, panels)


def _skipping(rule: int, *given: Array) -> tuple[Array, Array]:
    parts = Parts(*given)
    skipped = parts.true_group == 0 if rule == 2 else parts.true_group != 0
    sparse, group = np.where(skipped, parts[:2], reference.surrogate(*parts))
    return sparse, group


DECOMPOSABLE = Claim(
    id="dirty.surrogate",
    section=DIRTY,
    order=50,
    title="Errors against the surrogates decompose",
    source="Proposition 1, (10) and Figure 2",
    statement=r"""Let $(\bar\alpha, \bar\beta) = T(\alpha^*, \beta^*; \tilde\alpha, \tilde\beta)$,
    $\Delta = \tilde\alpha - \bar\alpha$ and $\Gamma = \tilde\beta - \bar\beta$. If no entries of
    $\tilde\alpha$ and $\tilde\beta$ have opposite signs, then $\bar\alpha + \bar\beta = \theta^*$,
    $|\Delta_j + \Gamma_j| = |\Delta_j| + |\Gamma_j|$ and
    $$\|\tilde\theta - \theta^*\|_2^2 \ge \|\Delta\|_2^2 + \|\Gamma\|_2^2.$$""",
    hypotheses=(r"$\tilde\alpha_j \tilde\beta_j \ge 0$ for every $j$",),
    evidence=decomposable,
    remark=r"""On $U$ the identity holds by construction, so a fit counts as informative only if
    both of its parts have false positives.""",
    catches=("surrogate-skips-rule-2", "surrogate-skips-rule-3"),
)
SUPPORTS = Claim(
    id="dirty.surrogate-supports",
    section=DIRTY,
    order=60,
    title="The surrogates' supports",
    source="Proposition 1, (11)",
    statement=r"""With $\bar s = s^* \cup \text{supp}(\bar\alpha)$ and
    $\bar b = b^* \cup \text{supp}(\bar\beta)$, both sets lie in $U$, and
    $$\Delta_{s^*} = \Delta_{\bar s} = \Delta_U,
    \quad \Gamma_{b^*} = \Gamma_{\bar b} = \Gamma_U.$$""",
    hypotheses=(r"$s^*$ and $b^*$ are the supports of $\alpha^*$ and $\beta^*$",),
    evidence=supports,
    catches=("surrogate-skips-rule-3",),
)
CLAIMS = [cases.as_corrected(DECOMPOSABLE), cases.as_corrected(SUPPORTS)]
FAULTS = [
    Fault(
        f"surrogate-skips-rule-{rule}",
        f"T keeps the true parts where its rule {rule} applies",
        swaps={"surrogate": partial(_skipping, rule)},
    )
    for rule in (2, 3)
]
