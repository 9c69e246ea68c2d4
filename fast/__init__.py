"""Compiled solvers, paths and scikit-learn estimators."""
