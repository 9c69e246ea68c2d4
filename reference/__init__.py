"""Validated problems, their certificates and exact CVXPY oracles."""
