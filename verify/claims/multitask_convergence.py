"""Section 7 of Yang and Lozano: the effort that convex and non-convex fits take."""

import time
from dataclasses import replace

import numpy as np

from dirtyowl import fast
from dirtyowl.reference import MultiTaskDirtyProblem
from dirtyowl.verify.checks import Verdict
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.multitask_methods import DIRTY_2
from dirtyowl.verify.claims.multitask_simulation import FULL_STUDY, QUICK_STUDY, STRONG, instance
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Figure, Panel
from dirtyowl.verify.intervals import mean_curve
from dirtyowl.verify.sections import DIRTY

SHARES = (0.3, 0.1, 0.03, 0.01)  # of the largest useful penalty
RATIOS = (1.3, 2.0)
TOL = 1e-6
MEASURES = ("steps", "CPU milliseconds")


def _effort(problem: MultiTaskDirtyProblem, timed: bool) -> list[float]:
    steps = fast.solve(problem, tol=TOL).n_iter
    if not timed:
        return [steps]
    started = time.process_time()  # after the first solve, which may have loaded kernels
    fast.solve(problem, tol=TOL)
    return [steps, 1e3 * (time.process_time() - started)]


def _trial(context: Context, ratio: float) -> list[list[list[float]]]:
    """The measures by method and penalty, each from a cold start."""
    plan = context.size(QUICK_STUDY, FULL_STUDY)
    Xs, ys, _ = instance(context.rng, plan, plan.sizes[1], "less sharing", STRONG)
    base = MultiTaskDirtyProblem(Xs, ys, 1.0, ratio, a=2)
    lams = fast.lam_max(base) * np.array(SHARES)
    problems = [replace(base, lam1=lam, lam2=ratio * lam) for lam in lams]
    timed = context.level == "full"
    return [[_effort(replace(p, penalty=m.penalty), timed) for p in problems] for m in DIRTY_2]


def _study(context: Context) -> Evidence:
    plan, trials, panels = context.size(QUICK_STUDY, FULL_STUDY), context.size(10, 20), []
    for ratio in RATIOS:
        efforts = np.array(context.map("effort", _trial, [ratio] * trials))
        for measure, values in zip(MEASURES, efforts.transpose(3, 1, 0, 2), strict=False):
            pairs = zip(DIRTY_2, values, strict=True)
            curves = [mean_curve(method.name, SHARES, each) for method, each in pairs]
            panels.append(
                Panel("λ₁ / its largest value", measure, curves, f"λ₂/λ₁ = {ratio}", "log")
            )
    caption = f"""Means over {trials} instances with less sharing, $m = {plan.m}$, $p = {plan.p}$
    and $n = {plan.sizes[1]}$. Bands are 95%."""
    return Evidence(figures=[Figure(caption, panels)])


CLAIMS = [
    Claim(
        id="dirty.convergence",
        section=DIRTY,
        order=210,
        title="The effort to converge, convex against non-convex",
        source="§7",
        statement=r"""The authors noticed that non-convex fits converged faster over a wide range of
        penalties. Here each fit starts from zero and runs to a relative duality gap, or
        stationarity residual, of $10^{-6}$. A non-convex fit's effort includes its path.""",
        hypotheses=(),
        evidence=_study,
        expected=Verdict.OBSERVED,
        remark="""This measures our solver, which is not theirs. Steps differ in cost, so the full
        level adds CPU time: the one measurement that a seed does not fix.""",
    ),
]
