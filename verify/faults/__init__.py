"""Broken solvers that several claims share, listed in each module's ``FAULTS``."""
