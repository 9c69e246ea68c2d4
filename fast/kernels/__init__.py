"""Everything that Numba compiles: penalties, losses, column blocks and the inner solvers."""
