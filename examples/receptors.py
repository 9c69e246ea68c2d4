"""Predict several receptors' activities from fingerprints; find the shared and the specific bits.

Usage: python examples/receptors.py DATA.npz [FIGURE.png]

The file holds X (molecules by bits), Y (molecules by receptors, NaN where unmeasured) and tasks,
the receptors' names.
"""

import sys

import numpy as np
import pandas as pd
from matplotlib import pyplot
from scipy import sparse
from sklearn.model_selection import train_test_split

from dirtyowl import fast
from dirtyowl.reports.model_plots import plot_cv, plot_split

data = np.load(sys.argv[1])
activities = pd.DataFrame(data["Y"], columns=data["tasks"])
# This also shuffles the molecules, which the folds below do not.
X, X_test, Y, Y_test = train_test_split(sparse.csr_array(data["X"]), activities, random_state=0)

model = fast.MultiTaskDirtyRegressorCV(a=2, ratios=3, n_jobs=2, verbose=True).fit(X, Y)
print(f"alpha_sparse {model.alpha_sparse_:.3g}, alpha_group {model.alpha_group_:.3g}")
print(f"held-out R^2 {model.score(X_test, Y_test):.3f}")
print(model.summary())

if len(sys.argv) > 2:
    figure, axes = pyplot.subplots(2, figsize=(10, 7), layout="constrained")
    plot_cv(model, axes[0])
    plot_split(model, axes[1])
    figure.savefig(sys.argv[2])
