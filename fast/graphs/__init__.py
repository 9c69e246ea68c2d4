"""Solvers for the graphical dirty problems, which work on the dual."""
