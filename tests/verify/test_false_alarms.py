"""The suite's intervals fit its false-alarm rate."""

from dataclasses import replace

import numpy as np
import pytest

from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.intervals import ALPHA, Interval, mean_interval, within
from dirtyowl.verify.registry import all_claims
from dirtyowl.verify.result import run_claim


def test_the_declared_intervals_fit_the_budget():
    assert 0 < sum(claim.intervals for claim in all_claims()) * ALPHA <= 1e-3


def test_a_claim_cannot_use_more_intervals_than_it_declares():
    check = within("mean", Interval(1, 0, 2, 10), high=5)
    claim = replace(all_claims()[0], evidence=lambda _: Evidence([check, check]), intervals=2)
    assert run_claim(claim, Context()).verdict == "holds"
    with pytest.raises(ValueError, match="declare intervals=2"):
        run_claim(replace(claim, intervals=1), Context())


@pytest.mark.parametrize(
    ("limits", "margin"), [({"high": 8}, 3), ({"low": 0, "high": 8}, 2), ({"low": 10}, 4)]
)
def test_the_margin_counts_the_extent_towards_the_nearest_limit(limits, margin):
    assert within("mean", Interval(2, 1, 4, 10), **limits).margin == margin


def test_a_margin_of_2_keeps_chance_verdicts_within_alpha():
    alpha, runs, trials = 0.05, 2000, 30
    samples = np.random.default_rng(0).normal(size=(runs, trials))
    intervals = [mean_interval(row, alpha) for row in samples]
    half = np.mean([interval.high - interval.estimate for interval in intervals])

    def alarms(margin):
        return np.mean(
            [within("", each, high=margin * half).verdict != "holds" for each in intervals]
        )

    assert alarms(2) <= alpha < alarms(1.5)
