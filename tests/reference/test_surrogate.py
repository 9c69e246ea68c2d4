"""The map T, rule by rule."""

import numpy as np
import pytest

from dirtyowl.reference import surrogate


def test_each_rule_on_a_matrix():
    # By entry: neither true part, the sparse one alone, the group one alone, and both.
    true_sparse, true_group = [[0, 1], [0, 3]], [[0, 0], [2, 4]]
    sparse, group = surrogate(true_sparse, true_group, [[1, 2], [3, 4]], [[5, 6], [7, 8]])
    np.testing.assert_array_equal(sparse, [[0, -5], [3, 4]])
    np.testing.assert_array_equal(group, [[0, 6], [-1, 3]])


def test_true_parts_that_cancel_still_follow_the_third_rule():
    np.testing.assert_array_equal(surrogate([1], [-1], [2], [5]), [[2], [-2]])


@pytest.mark.parametrize(
    ("group", "message"), [([1.0], "one shape"), ([1.0, np.nan], "group contains")]
)
def test_bad_parts_are_refused(group, message):
    with pytest.raises(ValueError, match=message):
        surrogate([0, 1], [1, 0], [1, 1], group)
