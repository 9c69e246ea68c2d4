"""The first fit of a process, imports included, against skglm's SLOPE."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks import data
from benchmarks.data import Options
from benchmarks.race import Case, Entrant, Job
from dirtyowl import reference

SCRIPT = """
import sys
import numpy as np
X, y, weights = map(np.load(sys.argv[1]).get, ["X", "y", "weights"])
{}
print(coef.tolist())
"""
FUNCTION = """
from dirtyowl import fast, reference
coef = fast.solve(reference.OWLProblem(X, y, weights)).coef
"""
ESTIMATOR = """
from dirtyowl import fast
coef = fast.OWLRegressor(1 / len(y), weights, fit_intercept=False).fit(X, y).coef_
"""
SKGLM = """
from skglm import GeneralizedLinearEstimator, datafits, penalties, solvers
solver = solvers.FISTA(max_iter=100_000, tol=1e-9, opt_strategy="fixpoint")
model = GeneralizedLinearEstimator(datafits.Quadratic(), penalties.SLOPE(weights / len(y)), solver)
coef = model.fit(X, y).coef_
"""


def _fit_in_new_process(code: str, file: Path, cache: Path | None, tol: float) -> Any:
    with TemporaryDirectory() as empty:
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache or empty)}
        command = [sys.executable, "-c", SCRIPT.format(code), str(file)]
        return json.loads(subprocess.check_output(command, env=environment))


def first_fits(cached: bool, options: Options) -> Iterator[Case]:
    name, X, y = data.synthetic(options.seed, 50, 100, "chained")
    weights = reference.bh_weights(100)
    weights = weights * reference.owl_dual_norm(X.T @ y, weights) / 10
    with TemporaryDirectory() as folder:
        file, cache = Path(folder, "data.npz"), Path(folder) if cached else None
        np.savez(file, X=X, y=y, weights=weights)
        codes = {"function": FUNCTION, "estimator": ESTIMATOR, "skglm": SKGLM}
        runs = {key: partial(_fit_in_new_process, code, file, cache) for key, code in codes.items()}
        for run in runs.values() if cached else ():
            run(0.0)
        *ours, peer = (Entrant(key, run, [0.0]) for key, run in runs.items())
        yield Case(name, ours, [peer], reference.OWLProblem(X, y, weights).gap)


JOBS = [
    Job("start-cached", "first fit in a new process", "skglm", partial(first_fits, True), 5),
    Job("start-cold", "first fit ever, compiling", "skglm", partial(first_fits, False), 0.5),
]
