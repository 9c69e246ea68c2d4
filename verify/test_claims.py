"""Every claim as a test, which passes if its verdict is the expected one."""

import pytest

from dirtyowl.verify.checker.theorems import GUEST
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.context import Context
from dirtyowl.verify.registry import all_claims
from dirtyowl.verify.result import run_claim


@pytest.mark.parametrize("claim", all_claims(), ids=lambda claim: claim.id)
def test_claim(claim: Claim, pytestconfig: pytest.Config) -> None:
    context = Context(pytestconfig.getoption("seed"), pytestconfig.getoption("level"))
    if guest := pytestconfig.stash.get(GUEST, None):
        guest.check(claim, context, pytestconfig.getoption("solver"))
        return
    result = run_claim(claim, context)
    if not result.passed:
        pytest.fail(result.explain(), pytrace=False)
