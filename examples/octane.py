"""Predict octane numbers from near-infrared spectra, and see which wavelengths act together.

Usage: python examples/octane.py DATA.npz [FIGURE.png]

The file holds X (samples by wavelengths), y and wavelength_nm, such as `gasoline` from the R
package pls.
"""

import sys

import numpy as np
import pandas as pd
from matplotlib import pyplot
from sklearn.model_selection import KFold, train_test_split
from sklearn.preprocessing import StandardScaler

from dirtyowl import fast
from dirtyowl.reports.model_plots import plot_clusters, plot_cv, plot_path

data = np.load(sys.argv[1])
spectra = pd.DataFrame(data["X"], columns=[f"{nm}nm" for nm in data["wavelength_nm"]])
X, X_test, y, y_test = train_test_split(spectra, data["y"], random_state=0)
scaler = StandardScaler().set_output(transform="pandas").fit(X)
X, X_test = scaler.transform(X), scaler.transform(X_test)

model = fast.OWLRegressorCV(cv=KFold(5, shuffle=True, random_state=0), selection="1se").fit(X, y)
print(f"alpha {model.alpha_:.3g}, held-out R^2 {model.score(X_test, y_test):.3f}")
print(model.summary(), model.ties(X, y), sep="\n\n")

if len(sys.argv) > 2:
    figure, axes = pyplot.subplots(3, figsize=(9, 10), layout="constrained")
    plot_path(fast.OWLRegressor().path(X, y), axes[0])
    plot_cv(model, axes[1])
    plot_clusters(model, axes[2])
    figure.savefig(sys.argv[2])
