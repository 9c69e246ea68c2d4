"""Table 1 of Yang and Lozano: the held-out R^2 of nine methods, on the user's data or on digits."""

from typing import Any

import numpy as np

from dirtyowl.reference.groups import Index
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import Verdict
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.multitask_methods import NINE, tuned
from dirtyowl.verify.context import Context
from dirtyowl.verify.data import Dataset
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Bars, Figure, Panel, Table
from dirtyowl.verify.intervals import BAND, mean_interval
from dirtyowl.verify.sections import DATA

TRAIN, TEST, FEATURES, SPLITS = 133, 67, 3000, 20
FEWEST_ROWS = 15  # which leaves two rows to each fold
GRID: dict[str, Any] = {"alphas": 11, "alpha_min_ratio": 0.01, "tol": 1e-2}
PIXELS = [27, 28, 36]  # three neighbours at the centre of an 8 x 8 image
PUBLISHED = (0.36, 0.37, 0.36, 0.35, 0.37, 0.38, 0.43, 0.49, 0.49)  # in the order of NINE
BASELINE = 3  # the group lasso


def _digits() -> Dataset:
    from sklearn.datasets import load_digits

    images = load_digits().data
    return Dataset("digits", np.delete(images, PIXELS, axis=1), images[:, PIXELS])


def _draw(rng: np.random.Generator, pool: Index, most: int, tasks: int) -> list[Any]:
    """Rows for each task, in the pool's order: tasks that get all of it get the same folds."""
    size = min(most, pool.size)
    return [pool[np.sort(rng.choice(pool.size, size, replace=False))] for _ in range(tasks)]


def _standardised(values: Array, training: Array) -> Array:
    spread = np.where(np.ptp(training, axis=0) > 0, training.std(axis=0), 1.0)
    return np.asarray((values - training.mean(axis=0)) / spread)


def _split(context: Context, _: int) -> list[float]:
    """R^2 of each method. No task trains on a row that any task is tested on."""
    data, rng = context.data or _digits(), context.rng
    n, m = data.Y.shape
    pools = np.split(rng.permutation(n), [2 * n // 3])
    train, test = _draw(rng, pools[0], TRAIN, m), _draw(rng, pools[1], TEST, m)
    seen = data.X[np.unique(train)]
    varying = max(1, min(FEATURES, np.count_nonzero(np.ptp(seen, axis=0))))
    kept = np.argsort(-seen.var(axis=0), kind="stable")[:varying]

    def tasks(rows: list[Any]) -> tuple[list[Array], list[Array]]:
        Xs = [_standardised(data.X[np.ix_(each, kept)], seen[:, kept]) for each in rows]
        return Xs, [_standardised(data.Y[rows[k], k], data.Y[train[k], k]) for k in range(m)]

    fitted, held_out = tasks(train), tasks(test)
    return [tuned(context, method, 2, **GRID).fit(*fitted).score(*held_out) for method in NINE]


def _plus_minus(samples: Array) -> str:
    estimate, _, high, _ = mean_interval(samples, BAND)
    return f"{estimate:z.3f}\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{high - estimate:.3f}"


def _study(context: Context) -> Evidence:
    data = context.data or _digits()
    (n, p), m = data.X.shape, data.Y.shape[1]
    if n < FEWEST_ROWS:
        raise ValueError(f"splits and 5 folds need {FEWEST_ROWS} rows, but {data.name} has {n}")
    splits = SPLITS if context.data else context.size(3, SPLITS)
    scores = np.array(context.map("splits", _split, range(splits))).T
    names = [method.name for method in NINE]
    rows = [
        [name, _plus_minus(own), _plus_minus(own - scores[BASELINE]), published]
        for name, own, published in zip(names, scores, PUBLISHED, strict=True)
    ]
    columns = ["method", "$R^2$", "above the group lasso", "Table 1, on other data"]
    sizes = [data.name, n, p, m, min(TRAIN, 2 * n // 3), splits]
    headings = ["data", "rows", "features", "tasks", "training rows a task", "splits"]
    mean, low, high, _ = np.array([mean_interval(own, BAND) for own in scores]).T
    panel = Panel("held-out R²", "method", [Bars("mean", names, mean, low, high, horizontal=True)])
    return Evidence(
        figures=[
            Table("The data.", headings, [sizes]),
            Table(
                "Means over tasks and splits, with 95% intervals over the splits.", columns, rows
            ),
            Figure("The same means and intervals.", [panel]),
        ]
    )


CLAIMS = [
    Claim(
        id="dirty.real-data",
        section=DATA,
        order=20,
        title="Nine methods on real multitask data",
        source="Yang and Lozano, Table 1",
        statement=f"""Each split holds out a third of the rows. Each task draws up to {TRAIN}
        training and {TEST} held-out rows of its own. The {FEATURES} features that vary most in
        training are kept, and they and the responses are standardised. Every method is tuned by
        5-fold cross-validation over up to {GRID["alphas"]} penalties, and a dirty one, with
        $a = 2$, over 2 ratios of them.""",
        hypotheses=(),
        evidence=_study,
        expected=Verdict.OBSERVED,
        remark="""The paper's molecular data are not included. Pass your own with --data. Without
        it, the tasks are to predict three central pixels of scikit-learn's handwritten digits from
        the other 61.""",
        uses_data=True,
    ),
]
