"""Claims, experiments and the cross-checker."""
