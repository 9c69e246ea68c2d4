"""Verdicts follow from the evidence."""

import numpy as np
import pytest
from scipy import stats

from dirtyowl.verify.checks import bound, control, equal
from dirtyowl.verify.evidence import Counterexample, Evidence, Fact
from dirtyowl.verify.intervals import Interval, mean_interval, proportion_interval, within

NEAR = np.linspace(0.5, 1.0, 10)
HOLDS, REFUTED = bound("a", NEAR, 1), bound("b", NEAR, 0.9)
VACUOUS, THIN = bound("c", NEAR, 2, trivial=1.5), bound("d", NEAR[:3], 1)


@pytest.mark.parametrize(
    ("observed", "options", "verdict"),
    [
        (NEAR, {}, "holds"),
        (NEAR + 1e-9, {}, "refuted"),
        (NEAR + 1e-9, {"slack": 1e-8}, "holds"),
        ([*NEAR, np.nan], {}, "refuted"),
        ([*NEAR, np.inf], {}, "refuted"),
        ([2.0], {}, "refuted"),
        ([2.0], {"informative": False}, "refuted"),
        ([*NEAR, 2.0], {"met": np.arange(11) < 10}, "holds"),
        (NEAR, {"met": NEAR > 0.9}, "inconclusive"),
        (NEAR, {"informative": False}, "inconclusive"),
        (NEAR / 10, {}, "inconclusive"),
        (NEAR / 10, {"reach": 0}, "holds"),
        (NEAR / 10, {"trivial": 0.9}, "vacuous"),
        (NEAR, {"trivial": 1.1}, "holds"),
        ([], {}, "inconclusive"),
    ],
)
def test_bound(observed, options, verdict):
    assert bound("label", observed, 1.0, **options).verdict == verdict


def test_bound_keeps_the_worst_instance_that_met_the_hypotheses():
    check = bound("label", [1.5, 9.0, 3.0, 0.1], 1, met=[1, 0, 1, 1], cases="abcd")
    assert (check.instances, check.met, check.violations) == (4, 3, 2)
    assert (check.witness, check.observed, check.allowed) == ("c", "3", "≤ 1")


@pytest.mark.parametrize(
    ("left", "right", "verdict"),
    [
        (0, 0, "holds"),
        (1e-30, 2e-30, "refuted"),
        (np.inf, np.inf, "refuted"),
        (1, np.nan, "refuted"),
    ],
)
def test_equal_is_relative(left, right, verdict):
    assert equal("label", left, right, 1e-9, need=1).verdict == verdict


@pytest.mark.parametrize(
    ("checks", "verdict"),
    [
        ([], "observed"),
        ([control(HOLDS)], "observed"),
        ([HOLDS, control(HOLDS)], "holds"),
        ([HOLDS, VACUOUS], "vacuous"),
        ([HOLDS, VACUOUS, THIN], "inconclusive"),
        ([HOLDS, THIN, REFUTED], "refuted"),
        ([HOLDS, control(REFUTED)], "inconclusive"),
        ([REFUTED, control(THIN)], "inconclusive"),
    ],
)
def test_checks_combine(checks, verdict):
    assert Evidence(checks).verdict == verdict


@pytest.mark.parametrize("met", [False, True])
@pytest.mark.parametrize("concluded", [False, True])
def test_a_counterexample_must_meet_the_hypotheses_and_break_the_conclusion(met, concluded):
    example = Counterexample("x", [Fact("a", True), Fact("b", met)], Fact("c", concluded))
    verdict = Evidence(counterexamples=[example]).verdict
    assert verdict == ("refuted" if met and not concluded else "inconclusive")


@pytest.mark.parametrize(
    ("limits", "verdict"),
    [
        ({"high": 3.5}, "holds"),
        ({"high": 2.5}, "inconclusive"),
        ({"high": 1.5}, "inconclusive"),
        ({"high": 0.5}, "refuted"),
        ({"low": 3.5}, "refuted"),
        ({"low": 0, "high": 4, "trivial": 3.9}, "vacuous"),
    ],
)
def test_an_interval_decides_only_when_it_is_on_one_side(limits, verdict):
    assert within("label", Interval(2, 1, 3, 50), **limits).verdict == verdict


def test_mean_interval_matches_scipy():
    samples = np.random.default_rng(0).normal(size=12)
    assert mean_interval(samples, 0.01)[1:3] == pytest.approx(
        tuple(stats.ttest_1samp(samples, 0).confidence_interval(0.99))
    )


@pytest.mark.parametrize("successes", [0, 7, 20])
def test_proportion_interval_matches_scipy(successes):
    assert proportion_interval(successes, 20, 0.01)[1:3] == pytest.approx(
        tuple(stats.binomtest(successes, 20).proportion_ci(0.99))
    )
