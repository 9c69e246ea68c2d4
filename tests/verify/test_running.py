"""Streams, trials, solvers under test, and what a failure says."""

import json
import shlex
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from dirtyowl import fast
from dirtyowl.verify import registry
from dirtyowl.verify.checks import Verdict
from dirtyowl.verify.claims import owl_norm
from dirtyowl.verify.context import Context
from dirtyowl.verify.plain import to_plain
from dirtyowl.verify.result import run_claim
from dirtyowl.verify.solvers import Solver
from dirtyowl.verify.trials import Workers

CLAIMS = {claim.id: claim for claim in registry.all_claims()}
FAULTS = {fault.id: fault for fault in registry.all_faults()}


def test_streams_depend_on_the_seed_and_the_name_alone():
    used = Context(1)
    used.rng.random()
    assert used.stream("a").rng.random() == Context(1).stream("a").rng.random()
    names = [("a",), ("b",), ("a", "b"), ("ab",), ("a/b",)]
    draws = {Context(seed).stream(*name).rng.random() for seed in (0, 1, 2**70) for name in names}
    assert len(draws) == 15


def test_trials_do_not_depend_on_the_workers_or_on_each_other():
    def trial(context, size):
        return {"draws": context.rng.random(size), "pair": (np.int64(size), np.inf)}

    alone = Context().map("name", trial, [2, 2, 3])
    assert Context(executor=Workers(2)).map("name", trial, [2, 2, 3]) == alone
    assert Context().map("name", trial, [5, 2])[1] == alone[1] != alone[0]
    assert json.loads(json.dumps(alone)) == alone


def test_only_plain_data_is_accepted_and_strict_json_has_no_nan():
    assert to_plain(np.array([1.0, np.nan, -np.inf]), strict=True) == [1.0, None, None]
    with pytest.raises(TypeError, match="set cannot be saved"):
        to_plain({"key": {1}})


@pytest.mark.parametrize("settings", [{"seed": -1}, {"level": "huge"}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        Context(**settings)


def test_an_adapter_may_return_bare_coefficients_with_dust_for_zeros():
    adapter = Solver("mine", lambda problem: list(fast.solve(problem).coef + 1e-12))
    result = run_claim(CLAIMS["owl.clustering-squared"], Context(solvers=(adapter,)))
    assert result.verdict == "holds"
    assert all(check.label.startswith("mine") for check in result.evidence.checks)


@pytest.mark.parametrize(("value", "verdict"), [(0.0, "inconclusive"), (np.nan, "refuted")])
def test_an_empty_answer_is_no_evidence_of_clustering(value, verdict):
    solver = Solver("empty", lambda problem: np.full(problem.weights.size, value))
    assert (
        run_claim(CLAIMS["owl.clustering-squared"], Context(solvers=(solver,))).verdict == verdict
    )


def test_the_expectation_does_not_reach_the_verdict():
    result = run_claim(replace(CLAIMS["owl.oscar"], expected=Verdict.REFUTED), Context())
    assert (result.verdict, result.passed) == ("holds", False)


def test_a_failure_shows_both_sides_and_a_command_that_runs_that_claim_alone():
    context = FAULTS["threshold-generous"].inject(Context(seed=7))
    text = run_claim(CLAIMS["owl.clustering-squared"], context).explain()
    assert "refuted, expected holds" in text
    assert ", allowed ≤ 1e-06" in text
    command = shlex.split(text.split("Replay: ")[1])
    assert command[-4:] == ["--seed", "7", "--level", "quick"]
    listed = subprocess.run(
        [sys.executable, "-m", *command, "--collect-only", "-q"], capture_output=True, text=True
    )
    assert listed.stdout.count("::") == listed.stdout.count("[owl.clustering-squared]") == 1


def test_a_search_is_fixed_by_the_seed():
    def evidence(seed):
        return to_plain(run_claim(CLAIMS["owl.shrink"], Context(seed)).evidence)

    assert evidence(3) == evidence(3) != evidence(4)


def test_an_exception_surfaces_with_its_replay_command():
    with pytest.raises(ZeroDivisionError) as caught:
        run_claim(replace(CLAIMS["owl.oscar"], evidence=lambda context: 1 / 0), Context())
    assert "[owl.oscar]" in caught.value.__notes__[0]


def test_repeated_ids_are_refused(monkeypatch):
    monkeypatch.setattr(owl_norm, "CLAIMS", owl_norm.CLAIMS * 2)
    with pytest.raises(ValueError, match=r"owl\.oscar"):
        registry.all_claims()
