"""One module per claim or family of claims, each listing its own in ``CLAIMS``."""
