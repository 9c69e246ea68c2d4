"""The map T of Yang and Lozano (Section 4), which splits the truth to suit an estimate."""

import numpy as np
from numpy.typing import ArrayLike

from dirtyowl.reference import validation
from dirtyowl.reference.solution import Array


def surrogate(
    true_sparse: ArrayLike, true_group: ArrayLike, sparse: ArrayLike, group: ArrayLike
) -> tuple[Array, Array]:
    """T(alpha*, beta*; alpha, beta): a split of alpha* + beta* with one error per true entry.

    Where beta* is not zero the sparse surrogate copies alpha. Where only alpha* is not zero the
    group surrogate copies beta. The other part makes up the sum, and elsewhere both are zero.

    Parameters
    ----------
    true_sparse, true_group : array_like
        The true parts alpha* and beta*.
    sparse, group : array_like
        The estimated parts alpha and beta. All four have one shape.

    Returns
    -------
    sparse_surrogate, group_surrogate : ndarray
        The errors against them satisfy (10) if alpha and beta never have opposite signs, as in
        the splits of this package.
    """
    given = {"true_sparse": true_sparse, "true_group": true_group, "sparse": sparse, "group": group}
    shapes = {name: np.shape(part) for name, part in given.items()}
    if len(set(shapes.values())) > 1:
        raise ValueError(f"the four parts need one shape, got {shapes}")
    alpha_star, beta_star, alpha, beta = (
        validation.as_array(part, name, len(shapes[name])) for name, part in given.items()
    )
    theta_star, rules = alpha_star + beta_star, [beta_star != 0, alpha_star != 0]
    return np.select(rules, [alpha, theta_star - beta]), np.select(
        rules, [theta_star - alpha, beta]
    )
