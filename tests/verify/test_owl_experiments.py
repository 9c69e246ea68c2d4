"""The measurements on which the OWL experiments rest, against closed forms."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dirtyowl.verify.claims import owl_recovery
from dirtyowl.verify.claims.owl_widths import expected_maximum
from dirtyowl.verify.context import Context
from dirtyowl.verify.intervals import mean_interval


@settings(derandomize=True, database=None)
@given(st.integers(1, 60), st.floats(-5, 99), st.integers(1, 50))
def test_the_first_success_does_not_depend_on_the_guess(first, guess, most):
    def succeeds(n):
        assert 1 <= n <= most
        return n >= first

    assert owl_recovery.first_success(succeeds, guess, most) == min(first, most + 1)


@pytest.mark.parametrize(
    ("signal", "weights", "dimension"),
    [
        ([1, 0], [1, 1], 1),  # a planar cone of angle a has dimension 1/2 + a/π
        ([1, 0], [2, 1], 1.5 - 2 * math.atan(1 / 2) / math.pi),
        ([3, -3], [1, 0], 1),
        ([2, -1], [2, 1], 1.5),
    ],
)
def test_the_descent_dimension_in_the_plane(signal, weights, dimension, monkeypatch):
    monkeypatch.setattr(owl_recovery, "linear_weights", lambda _: np.array(weights, dtype=float))
    context = Context()
    draws = [owl_recovery.descent_dimension(context, np.array(signal), 1) for _ in range(1500)]
    interval = mean_interval(draws)
    assert interval.low < dimension < interval.high


@pytest.mark.parametrize(("r", "exact"), [(1, math.sqrt(2 / math.pi)), (2, 2 / math.sqrt(math.pi))])
def test_the_expected_maximum(r, exact):
    assert expected_maximum(r) == pytest.approx(exact)
