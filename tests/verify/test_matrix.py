"""The matrix of claims and faults skips only what a fault cannot reach."""

from dataclasses import replace

import numpy as np
import pytest

from dirtyowl.reference import OWLProblem, OWLProxProblem
from dirtyowl.verify.checks import Verdict, bound
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.journal import Journal
from dirtyowl.verify.matrix import fault_matrix
from dirtyowl.verify.registry import select_claims
from dirtyowl.verify.result import run_claim

LEVELS = []  # of each run of the claim


def shrinks(context):
    """Its only part and its only problem are both inside a trial."""

    def trial(context, _):
        coef = context.fastest.coef(OWLProxProblem(np.array([2.0]), np.ones(1)))
        return coef[0] / context.part("limit", 1.0)

    LEVELS.append(context.level)
    return Evidence([bound("shrinks", context.map("name", trial, [0]), 1, need=1)])


CLAIM = replace(*select_claims(["owl.oscar"]), evidence=shrinks, catches=("low",))
OUTCOMES = {
    "low": "caught",
    "high": "missed",
    "other-part": "untouched",
    "identity": "caught",
    "other-problem": "untouched",
    "crash": "raised",
}
BROKEN = [
    Fault("low", "", swaps={"limit": 0.5}),
    Fault("high", "", swaps={"limit": 1.1}),
    Fault("other-part", "", swaps={"unused": 0}),
    Fault("identity", "", lambda problem: problem.v),
    Fault("other-problem", "", lambda _: 1 / 0, breaks=OWLProblem),
    Fault("crash", "", lambda _: 1 / 0, breaks=OWLProxProblem),
]


def test_each_cell_runs_at_the_quick_level_unless_it_is_untouched():
    LEVELS.clear()
    study = replace(CLAIM, id="study", expected=Verdict.OBSERVED)
    (row,) = fault_matrix([CLAIM, study], BROKEN, Context(level="full"))
    assert (row.outcomes, row.surprises) == (OUTCOMES, [])
    assert LEVELS == ["quick"] * 5


@pytest.mark.parametrize("fault", [f for f in BROKEN if OUTCOMES[f.id] == "untouched"])
def test_a_skipped_cell_would_have_changed_nothing(fault):
    assert run_claim(CLAIM, fault.inject(Context())).evidence == shrinks(Context())


@pytest.mark.parametrize(
    ("change", "surprise"),
    [
        ({"catches": ("high",)}, "does not catch high"),
        ({"catches": ("crash",)}, "does not catch crash"),
        ({"catches": ("other-part",)}, "does not catch other-part"),
        ({"expected": Verdict.REFUTED}, "fails without any fault"),
        ({"evidence": lambda _: 1 / 0}, "fails without any fault"),
    ],
)
def test_a_declared_pair_needs_a_sound_claim_and_a_changed_verdict(change, surprise):
    (row,) = fault_matrix([replace(CLAIM, **change)], BROKEN, Context())
    assert row.surprises == [f"owl.oscar {surprise}"]


def test_the_matrix_resumes(tmp_path):
    first = fault_matrix([CLAIM], BROKEN, Context(executor=Journal(tmp_path, Context())))
    LEVELS.clear()
    assert fault_matrix([CLAIM], BROKEN, Context(executor=Journal(tmp_path, Context()))) == first
    assert not LEVELS
