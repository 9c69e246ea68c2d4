"""Exact solvers: CVXPY proposes, NumPy polishes, and the problem's own gap decides."""
