"""Confidence intervals, and the check that rests a Monte Carlo verdict on one.

A run raises a false alarm if an interval misses its target, and also if it straddles a limit. An
interval that covers a target more than two half-widths from the limits cannot straddle one. So
with trials enough for a typical `Check.margin` of 2 or more, `ALPHA` bounds both events at once.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from dirtyowl.verify.checks import Check
from dirtyowl.verify.figures import Curve

FALSE_ALARM = 1e-3  # chance that any interval of a whole run misses its target
MOST_INTERVALS = 200  # the union bound shares that chance among this many
ALPHA = FALSE_ALARM / MOST_INTERVALS
BAND = 0.05  # for the bands of figures, on which no verdict rests


class Interval(NamedTuple):
    """An estimate from some trials, with two-sided confidence limits."""

    estimate: float
    low: float
    high: float
    trials: int


def mean_interval(samples: ArrayLike, alpha: float = ALPHA) -> Interval:
    """Student's interval for a mean; approximate unless the samples are normal."""
    values = np.asarray(samples, dtype=float)
    if values.size < 2:
        raise ValueError(f"an interval needs at least 2 samples, got {values.size}")
    error = values.std(ddof=1) / math.sqrt(values.size)
    half = float(special.stdtrit(values.size - 1, 1 - alpha / 2) * error)
    mean = float(values.mean())
    return Interval(mean, mean - half, mean + half, values.size)


def proportion_interval(successes: int, trials: int, alpha: float = ALPHA) -> Interval:
    """The exact (Clopper-Pearson) interval for a probability."""
    failures = trials - successes
    low = special.betaincinv(successes, failures + 1, alpha / 2) if successes else 0.0
    high = special.betaincinv(successes + 1, failures, 1 - alpha / 2) if failures else 1.0
    return Interval(successes / trials, float(low), float(high), trials)


def mean_curve(label: str, x: ArrayLike, samples: ArrayLike) -> Curve:
    """The mean of each column of `samples`, which has a row per trial, with a 95% band."""
    intervals = [mean_interval(values, BAND) for values in np.asarray(samples, dtype=float).T]
    mean, low, high, _ = np.array(intervals).T
    return Curve(label, x, mean, low, high)


def within(
    label: str,
    interval: Interval,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    trivial: float | None = None,
    tried: int | None = None,
) -> Check:
    """Check that a quantity lies in [low, high]: refuted only if its whole interval is outside.

    `trivial` is the quantity for a trivial estimator. `tried` counts the trials drawn, if some
    were left out of the interval for missing the hypotheses. A claim declares how many of these
    checks it makes as its ``intervals``.
    """
    inside = low <= interval.low and interval.high <= high
    outside = interval.high < low or high < interval.low
    upper_only = low == -math.inf and high > 0
    return Check(
        label=label,
        instances=interval.trials if tried is None else tried,
        met=interval.trials,
        informative=interval.trials,
        need=2,
        violations=interval.trials if outside else 0,
        observed=f"{interval.estimate:.4g} [{interval.low:.4g}, {interval.high:.4g}]",
        allowed=_describe_range(low, high),
        closeness=interval.estimate / high if upper_only else None,
        margin=min(_margin(interval, limit) for limit in (low, high)),
        straddles=not (inside or outside),
        trivial=trivial is not None and low <= trivial <= high,
    )


def _margin(interval: Interval, limit: float) -> float:
    edge = interval.high if limit > interval.estimate else interval.low
    extent = abs(edge - interval.estimate)
    return abs(limit - interval.estimate) / extent if extent else math.inf


def _describe_range(low: float, high: float) -> str:
    if low == -math.inf:
        return f"≤ {high:.4g}"
    return f"≥ {low:.4g}" if high == math.inf else f"[{low:.4g}, {high:.4g}]"
