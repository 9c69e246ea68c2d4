"""Each claim notices the faults that it is declared to catch."""

import pytest

from dirtyowl.verify.checks import Verdict
from dirtyowl.verify.context import Context
from dirtyowl.verify.registry import all_claims, all_faults, declared_pairs
from dirtyowl.verify.result import run_claim

PAIRS = declared_pairs()


@pytest.mark.parametrize(("claim", "fault"), PAIRS, ids=lambda item: item.id)
def test_the_fault_changes_the_verdict(claim, fault):
    result = run_claim(claim, fault.inject(Context()))
    assert result.verdict not in (claim.expected, Verdict.OBSERVED)


def test_every_asserted_claim_catches_a_fault():
    asserted = {claim.id for claim in all_claims() if claim.expected != Verdict.OBSERVED}
    assert asserted - {claim.id for claim, _ in PAIRS} == set()


def test_every_fault_is_caught():
    assert {fault.id for fault in all_faults()} == {fault.id for _, fault in PAIRS}


def test_there_are_at_least_25_faults_of_all_three_kinds():
    assert len(all_faults()) >= 25
    assert {fault.kind for fault in all_faults()} == {"solver", "operator", "statement"}
