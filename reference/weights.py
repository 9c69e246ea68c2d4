"""Weight sequences for the OWL norm, largest first."""

import numpy as np

from dirtyowl.reference import validation
from dirtyowl.reference.solution import Array


def lasso_weights(p: int) -> Array:
    """(1, ..., 1), for which the OWL norm is the l1 norm."""
    return np.ones(validation.as_count(p, "p"))


def linf_weights(p: int) -> Array:
    """(1, 0, ..., 0), for which the OWL norm is the largest magnitude."""
    weights = np.zeros(validation.as_count(p, "p"))
    weights[0] = 1.0
    return weights


def oscar_weights(p: int, lam1: float, lam2: float) -> Array:
    """w_i = lam1 + lam2 (p - i): the norm lam1 ||x||_1 + lam2 sum_{i<j} max(|x_i|, |x_j|)."""
    p = validation.as_count(p, "p")
    lam1 = validation.as_positive(lam1, "lam1", zero=True)
    lam2 = validation.as_positive(lam2, "lam2", zero=True)
    if lam1 + lam2 * (p - 1) == 0:
        raise ValueError("the weights would all be zero: lam1 + lam2 (p - 1) must be positive")
    return lam1 + lam2 * np.arange(p - 1, -1, -1, dtype=np.float64)


def bh_weights(p: int, q: float = 0.1) -> Array:
    """The Benjamini-Hochberg sequence w_i = Phi^-1(1 - i q / (2 p)), for 0 < q < 1."""
    from scipy.special import ndtri  # slow to import, and most callers bring their own weights

    p = validation.as_count(p, "p")
    q = validation.as_positive(q, "q")
    if q >= 1:
        raise ValueError(f"q is a false discovery rate and must be below 1, got {q}")
    # The lower tail keeps its digits where 1 - i q / (2 p) would round to 1.
    return np.asarray(-ndtri(np.arange(1, p + 1) * (q / (2 * p))))


def gaussian_weights(p: int, n: float, q: float = 0.1) -> Array:
    """The BH sequence inflated for a Gaussian design with n rows (Bogdan et al., 2015).

    w_i = bh_i sqrt(1 + sum_{j<i} w_j^2 / (n - i)), held constant from its first minimum on.
    """
    bh = bh_weights(p, q)
    n = validation.as_positive(n, "n")
    head = bh[: max(1, int(np.ceil(n)) - 1)]
    spare_rows = n - np.arange(2, head.size + 1)
    # The sums of squares obey S_i = (1 + rate_i) S_{i-1} + bh_i^2, which products solve.
    rates = head[1:] ** 2 / spare_rows
    with np.errstate(over="ignore", invalid="ignore"):  # only long after the minimum
        products = np.cumprod(np.append(1.0, 1 + rates))
        sums = products * np.cumsum(head**2 / products)
        inflated = head * np.sqrt(np.append(1.0, 1 + sums[:-1] / spare_rows))
    falling = np.append(inflated[1:] <= inflated[:-1], False)
    last = int(np.argmin(falling))
    return np.append(inflated[:last], np.full(bh.size - last, inflated[last]))
