"""Which correlated features OWL ties on real data, beside the lasso."""

import numpy as np

from dirtyowl import fast, reference
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import Verdict
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.owl_cases import residual_size
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Bars, Figure, HeatMap, Panel, Table
from dirtyowl.verify.sections import DATA

R_SQUARED = 0.65


def study(context: Context) -> Evidence:
    """Fit both penalties to the same training error, so that only their choices differ."""
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer()
    X, y = (data.data - data.data.mean(axis=0)) / data.data.std(axis=0), 1.0 - 2 * data.target
    p, eps = X.shape[1], float(np.sqrt(1 - R_SQUARED) * y.std())
    penalties = {"OWL": reference.oscar_weights(p, 1.0, 1.0), "lasso": reference.lasso_weights(p)}
    fits = {
        name: fast.solve(reference.ConstrainedOWLProblem(X, y, weights, eps, fit_intercept=True))
        for name, weights in penalties.items()
    }
    summary = Table(
        "The two fits.",
        ["penalty", "training $R^2$", "features", "distinct magnitudes", "duality gap"],
        [
            [
                name,
                1 - residual_size(y - X @ fit.coef - fit.intercept, "squared") ** 2 / y.var(),
                np.count_nonzero(fit.coef),
                len(fast.clusters(fit.coef)),
                fit.gap,
            ]
            for name, fit in fits.items()
        ],
    )
    shown = (data.feature_names, np.corrcoef(X.T), fits["OWL"].coef, fits["lasso"].coef)
    return Evidence(figures=[summary, _clusters(*shown), _figure(*shown)])


def _clusters(names: Array, correlation: Array, owl: Array, lasso: Array) -> Table:
    rows = []
    for cluster in fast.clusters(owl):
        members = np.asarray(cluster.members)
        pairs = np.abs(correlation[np.ix_(members, members)][np.triu_indices(members.size, 1)])
        kept = members[lasso[members] != 0]
        rows.append(
            [
                ", ".join(map(str, names[members])),
                cluster.magnitude,
                pairs.mean() if pairs.size else None,
                ", ".join(map(str, names[kept])) or "none",
            ]
        )
    columns = ["features that OWL ties", "magnitude", r"mean $|\rho|$", "of which the lasso keeps"]
    return Table("OWL's clusters, largest coefficient first.", columns, rows)


def _figure(names: Array, correlation: Array, owl: Array, lasso: Array) -> Figure:
    order = [j for j in np.argsort(-np.abs(owl), kind="stable") if owl[j] or lasso[j]]
    ranks = np.arange(1, len(order) + 1)
    labels = [f"{names[j]} ({rank})" for j, rank in zip(order, ranks, strict=True)]
    bars = [
        Bars(name, labels, coef[order], horizontal=True)
        for name, coef in (("OWL", owl), ("lasso", lasso))
    ]
    heat = HeatMap(
        "correlation", ranks, list(map(str, ranks)), correlation[np.ix_(order, order)], (-1, 1)
    )
    panels = [
        Panel("coefficient", "feature", bars, size=(4.4, 4.6)),
        Panel("feature", "feature", [heat], size=(4.4, 4.0)),
    ]
    return Figure(
        "The features that either fit uses, in OWL's order, and their correlations.", panels
    )


CLAIMS = [
    Claim(
        id="data.breast-cancer",
        section=DATA,
        order=10,
        title="OWL beside the lasso on the breast cancer data",
        source="scikit-learn",
        statement=rf"""In the Wisconsin diagnostic data of Wolberg, Street and Mangasarian,
        the 30 standardised features of 569 tumours include many near-duplicates,
        such as radius, perimeter and area. The diagnosis, 1 for malignant and −1 for benign, is
        regressed on them by program (4) with an intercept, once with OSCAR weights
        $w_i = 31 - i$ and once with equal weights. Both are held to $R^2 = {R_SQUARED}$.""",
        hypotheses=(),
        evidence=study,
        expected=Verdict.OBSERVED,
    ),
]
