"""Estimate a graph of stocks in which the edges between two sectors form a group.

Usage: python examples/stocks.py DATA.npz [FIGURE.png]

The file holds X (days by stocks, log returns), tickers, y (each stock's sector, as a number) and
sector_names, such as `stockdata` from the R package huge.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import ndtri

from dirtyowl import fast
from dirtyowl.reports.model_plots import plot_split

data = np.load(sys.argv[1])
returns = pd.DataFrame(data["X"], columns=data["tickers"])
# Normal scores tame stock splits and crashes, and put all stocks on one scale.
scores = ndtri(returns.rank() / (len(returns) + 1))
sectors = data["sector_names"][data["y"]]

model = fast.DirtyGraphicalLassoCV(
    sectors, alphas=8, alpha_min_ratio=0.02, ratios=2, cv=3, n_jobs=2, verbose=True
).fit(scores)
print(f"alpha_sparse {model.alpha_sparse_:.3g}, alpha_group {model.alpha_group_:.3g}")
print(model.summary())

if len(sys.argv) > 2:
    plot_split(model).figure.savefig(sys.argv[2], dpi=150)
