"""The global prox of a SCAD or MCP dirty penalty on one group is a search over one number.

Both searches sweep the intervals on which no entry changes zone, and compare the local minima.
Magnitudes x are positive, rising and in units of lam1; `ratio` is lam2 / lam1. The step h is
below gamma - knee, and h = 0 gives the minimising split.
"""

import math

import numpy as np

from dirtyowl.fast.kernels.jit import kernel
from dirtyowl.reference.solution import Array


@kernel
def rho(t: float, lam: float, knee: float, gamma: float) -> float:
    """The scalar penalty, whose slope is lam up to knee lam and falls to 0 at gamma lam."""
    if t == 0.0:
        return 0.0
    t = min(t, gamma * lam)
    return lam * t - max(t - knee * lam, 0.0) ** 2 / (2.0 * (gamma - knee))


@kernel
def rho_slope(t: float, lam: float, knee: float, gamma: float) -> float:
    return lam if t <= knee * lam or t == 0.0 else max(gamma * lam - t, 0.0) / (gamma - knee)


@kernel
def shrinkage(z: float, lam: float, step: float, knee: float, gamma: float) -> float:
    """What the global prox of rho, for any step, takes off the magnitude z."""
    if step < gamma - knee:
        curved = max(gamma * lam - z, 0.0) / (gamma - knee - step)
        return min(z, step * min(lam, curved)) if step else 0.0
    if step < gamma + knee:
        return min(z, step * lam) if 2.0 * z <= (step + gamma + knee) * lam else 0.0
    return z if z * z <= (gamma + knee) * step * lam * lam else 0.0


@kernel
def best_level(x: Array, size: int, ratio: float, h: float, knee: float, gamma: float) -> float:
    """a = infinity: the level t at which the group part clips; the cost is piecewise quadratic."""
    bend, end = 1.0 / (gamma - knee - h), min(gamma * ratio, x[size - 1])
    cost, slope = 0.0, ratio
    zero = linear = curved = 0  # how many entries of x - t are at most in each zone
    for i in range(size):
        off = shrinkage(x[i], 1.0, h, knee, gamma)
        pull = min(1.0, x[i] / h, max(gamma - x[i], 0.0) * bend)
        cost += rho(x[i] - off, 1.0, knee, gamma) + 0.5 * off * pull
        slope -= pull
    best, least = 0.0, cost if slope >= 0.0 else np.inf
    t, covered = 0.0, 0
    while True:
        while curved < size and x[curved] - gamma <= t:
            curved += 1
        while linear < size and x[linear] - (h + knee) <= t:
            linear += 1
        while zero < size and x[zero] - h <= t:
            zero += 1
        while covered < size and x[covered] <= t:
            covered += 1
            if h == 0.0:
                slope += 1.0
                if 0.0 <= slope < 1.0 and cost < least:
                    best, least = t, cost
        if t >= end:
            break
        stop = min(end, x[covered], knee * ratio if t < knee * ratio else end)
        stop = min(stop, x[zero] - h) if zero < size else stop
        stop = min(stop, x[linear] - (h + knee)) if linear < size else stop
        stop = min(stop, x[curved] - gamma) if curved < size else stop
        curvature = (zero - covered) / h if zero > covered else 0.0
        curvature -= (curved - linear) * bend + (t >= knee * ratio) / (gamma - knee)
        after = slope + curvature * (stop - t)
        if slope < 0.0 <= after and cost - 0.5 * slope * slope / curvature < least:
            best, least = t - slope / curvature, cost - 0.5 * slope * slope / curvature
        cost += 0.5 * (slope + after) * (stop - t)
        t, slope = stop, after
    flat = end == gamma * ratio and 0.5 * (gamma + knee) * ratio * ratio < least
    return np.inf if flat or least == np.inf else best


@kernel
def best_step(
    x: Array, size: int, ratio: float, h: float, knee: float, gamma: float, tails: Array
) -> float:
    """a = 2: the step T >= h of the scalar prox that gives the sparse part.

    rho(||b||) is the least over T of ||b||^2 / (2 (T - h)) plus `_price`. `tails` is scratch.
    """
    top, fall = gamma + knee, gamma - knee
    tails[size] = 0.0
    for i in range(size - 1, -1, -1):
        tails[i] = tails[i + 1] + max(gamma - x[i], 0.0) ** 2
    zero = linear = 0  # how many entries are at most in each zone
    squares = linear_sum = 0.0
    best, least, low, falling = np.inf, np.inf, h, True
    to_zero, to_linear = _time_to_zero(x[0], top), _time_to_linear(x[0], knee, gamma)
    while low < np.inf and _price(low - h, ratio, knee, gamma) < least:
        while to_linear <= low:
            linear_sum, linear = linear_sum + x[linear], linear + 1
            to_linear = _time_to_linear(x[linear], knee, gamma) if linear < size else np.inf
        while to_zero <= low and zero < linear:
            squares, linear_sum, zero = squares + x[zero] ** 2, linear_sum - x[zero], zero + 1
            to_zero = _time_to_zero(x[zero], top) if zero < size else np.inf
        bent, count, tail = low >= h + knee, linear - zero, tails[linear]
        high = min(to_linear, to_zero if count else np.inf, np.inf if bent else h + knee)
        target = gamma * ratio if bent else ratio
        T = _first_root(squares, count, tail, low, high, fall, fall - h if bent else 0.0, target)
        if high > T and (falling or low < T):
            cost = _price(T - h, ratio, knee, gamma) + 0.5 * top * (size - linear)
            cost += (linear_sum - 0.5 * count * T if count else 0.0) + (
                0.5 * squares / T if squares else 0.0
            )
            cost -= 0.5 * tail / (fall - T) if tail else 0.0
            if cost < least:
                best, least = T, cost
        low, falling = high, high <= T
    return np.inf if falling and 0.5 * top * ratio * ratio < least else best


@kernel
def _time_to_zero(x: float, top: float) -> float:
    return x if x <= top else x * x / top


@kernel
def _time_to_linear(x: float, knee: float, gamma: float) -> float:
    if x <= gamma:
        return x - knee
    return 2.0 * x - gamma - knee if x <= gamma + knee else x * x / (gamma + knee)


@kernel
def _price(tau: float, ratio: float, knee: float, gamma: float) -> float:
    bent = max(tau - knee, 0.0)
    return 0.5 * ratio * ratio * (min(tau, knee) + gamma * bent / (gamma + bent))


@kernel
def _first_root(
    squares: float,
    count: int,
    tail: float,
    low: float,
    high: float,
    fall: float,
    offset: float,
    target: float,
) -> float:
    """The first T from `low` at which the cost stops falling; at least `high` if there is none.

    That is where ||x - prox(x)|| / T, times T + offset if offset is not 0, falls to `target`.
    It is convex in T, so Newton steps rise to the root from that of the zeroed entries alone.
    """
    T = low
    if squares:
        root = math.sqrt(squares)
        if offset and root >= target:
            return np.inf
        T = max(low, offset * root / (target - root) if offset else root / target)
    if count == 0 and tail == 0.0:
        return T
    for _ in range(100):
        if high <= T:
            break
        near, far = 1.0 / T if squares else 0.0, 1.0 / (fall - T) if tail else 0.0
        zeroed, curved, factor = squares * near * near, tail * far * far, T + offset
        total = zeroed + count + curved
        excess = total - (target / factor if offset else target) ** 2
        descent = 2.0 * (zeroed * near - curved * far - (total / factor if offset else 0.0))
        if excess <= 1e-15 * total:
            break
        if descent <= 0.0:
            return np.inf
        T += excess / descent
    return T
