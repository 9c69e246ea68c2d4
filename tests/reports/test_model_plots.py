"""The plots show the fitted numbers, and names as plain text."""

import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

from dirtyowl import fast
from dirtyowl.reports.model_plots import plot_clusters, plot_cv, plot_path, plot_split

NAMES = [r"$\bad{$", "_b", "c", "d"]
X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)), columns=NAMES)
Y = X.to_numpy() @ [[3, 3, 3], [0, 2, 0], [0, 0, 0], [0, 0, 0]]


def drawn(plot, subject, **options):
    ax = plot(subject, Figure().add_subplot(), **options)
    ax.figure.savefig(io.BytesIO(), format="svg")
    return ax


def legend(ax):
    return [label.get_text() for label in ax.get_legend().get_texts()]


def test_a_path_names_its_largest_coefficients():
    path = fast.MultiTaskDirtyRegressor().path(X, Y, alphas=5)
    ax = drawn(plot_path, path, task=1)
    assert legend(ax)[:2] == NAMES[:2]
    assert_array_equal(ax.lines[1].get_ydata(), path.coefs[:, 1, 1])


def test_a_graphs_path_shows_edges():
    path = fast.DirtyGraphicalLasso().path(X.assign(d=X.c + X.d / 2), alphas=3)
    assert legend(drawn(plot_path, path))[0] == "c - d"


def test_cv_curves_mark_the_choice():
    owl = fast.OWLRegressorCV(alphas=4, cv=2).fit(X, Y[:, 1])
    curve, choice = drawn(plot_cv, owl).lines
    assert_allclose(curve.get_ydata(), owl.mse_path_.mean(axis=1))
    assert choice.get_xdata()[0] == owl.alpha_
    dirty = fast.MultiTaskDirtyRegressorCV(alphas=3, ratios=[0, 1.5, np.inf], cv=2).fit(X, Y)
    assert legend(drawn(plot_cv, dirty))[1:3] == ["ratio 1.5", "sparse only"]


def test_a_cluster_is_one_series():
    model = fast.OWLRegressor(0.1).fit(X.assign(d=-X._b), Y[:, 1])
    pair = drawn(plot_clusters, model).lines[2]
    assert_array_equal(pair.get_xydata(), [[1, model.coef_[1]], [3, -model.coef_[1]]])


def test_the_split_colours_each_part():
    model = fast.MultiTaskDirtyRegressor(0.3, 0.45, penalty="mcp").fit(X, Y)
    image = drawn(plot_split, model).images[0].get_array()
    assert_array_equal(image.min(axis=2) < 1, [[1, 0], [1, 1], [1, 0]])
    assert (image[1, 0] != image[1, 1]).any()
    single = fast.DirtyRegressor(0.1, 0.12, [0, 0, 1, 1]).fit(X, Y[:, 1])
    heights = [bar.get_height() for bar in drawn(plot_split, single).patches]
    assert_allclose(heights, [*single.group_coef_[:2], *single.sparse_coef_[:2]])


def test_empty_models_draw():
    assert not drawn(plot_split, fast.MultiTaskDirtyRegressor(1e3).fit(X, Y)).images
    assert not drawn(plot_clusters, fast.OWLRegressor(1e3).fit(X, Y[:, 0])).collections
    assert not drawn(plot_path, fast.OWLRegressor().path(X, Y[:, 0], alphas=[1e3, 1e2])).lines


@pytest.mark.parametrize("plot", [plot_cv, plot_clusters, plot_split])
def test_the_wrong_model_is_named(plot):
    with pytest.raises(ValueError, match="needs a fitted"):
        plot(fast.OWLRegressor())
