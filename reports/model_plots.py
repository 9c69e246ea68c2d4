"""Plots of fitted estimators. Each draws on `ax`, or on a new figure, and returns the axes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from dirtyowl.reference.solution import Array
from dirtyowl.reports.layers import COLOURS

if TYPE_CHECKING:
    from dirtyowl.fast.estimators.base import Path

_GREY = "#bbbbbb"
_PARTS = {"group part": COLOURS[0], "sparse part": COLOURS[1], "both": "#222222"}
_NAMED = 8  # series that get a colour and a name
_MOST_TICKS = 40
_MOST_LINES = 2000


def plot_path(path: "Path", ax: Any = None, *, task: int = 0) -> Any:
    """Coefficients against the penalty, with the largest named.

    `task` chooses among several tasks or data sets. A graph shows its off-diagonal precisions,
    the 2000 largest at most.
    """
    coefs, names = path.coefs, np.array(path.names, dtype=object)
    graph = path.is_graph
    if coefs.ndim == 3 + graph:
        coefs = coefs[:, task]
    if graph:
        i, j = np.nonzero(np.triu(coefs.any(axis=0), 1))
        coefs, names = coefs[:, i, j], names[i] + " - " + names[j]
    ax = _axes(ax, xscale="log", xlabel="alpha", ylabel="precision" if graph else "coefficient")
    sizes = np.abs(coefs).max(axis=0)
    ranked = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _MOST_LINES)]
    # Coefficients that end in a tie would hide each other's colours, so they share one.
    bundles: dict[Any, list[int]] = {}
    for j in ranked:
        bundles.setdefault(coefs[path.alphas.argmin(), j] or (j,), []).append(j)
    lines, labels = [], []
    for k, members in enumerate(bundles.values()):
        style = {"color": COLOURS[k], "zorder": 3} if k < _NAMED else {"color": _GREY}
        lines.append(ax.plot(path.alphas, coefs[:, members], linewidth=1, **style)[0])
        labels.append(names[members[0]] + f" and {len(members) - 1} tied" * (len(members) > 1))
    ax.xaxis.set_inverted(True)
    return _legend(ax, lines[:_NAMED], labels[:_NAMED])


def plot_cv(model: Any, ax: Any = None) -> Any:
    """Mean held-out loss against the penalty, a curve for each ratio, with the choice marked.

    The band is one standard error about the chosen curve.
    """
    from dirtyowl.fast.estimators.crossval import standard_error

    alphas = np.atleast_2d(_fitted(model, "alphas_", "plot_cv needs a fitted CV estimator"))
    loss = model.loss_path_.reshape(*alphas.shape, -1)
    means, dirty = loss.mean(axis=2), hasattr(model, "ratios_")
    labels = [_ratio_label(ratio) for ratio in model.ratios_] if dirty else ["mean over folds"]
    ax = _axes(ax, xscale="log", xlabel="alpha_sparse" if dirty else "alpha")
    steep = hasattr(model, "mse_path_") and 0 < 10 * np.nanmin(means) < np.nanmax(means)
    ax.set(ylabel="held-out loss", yscale="log" if steep else "linear")
    lines = [
        ax.plot(grid, mean, ".-", color=COLOURS[k % len(COLOURS)], markersize=4)[0]
        for k, (grid, mean) in enumerate(zip(alphas, means, strict=True))
    ]
    best = int(np.nanargmin(means)) // means.shape[1]
    mean, error = means[best], standard_error(loss[best])
    colour = lines[best].get_color()
    ax.fill_between(alphas[best], mean - error, mean + error, color=colour, alpha=0.15, linewidth=0)
    levels = [model.alpha_sparse_, model.alpha_group_] if dirty else [model.alpha_]
    chosen = next(level for level in levels if np.isfinite(level))
    lines.append(ax.axvline(chosen, color=colour, linestyle="--", linewidth=1))
    ax.xaxis.set_inverted(True)
    return _legend(ax, lines, [*labels, f"chosen: {chosen:.3g}"])


def plot_clusters(model: Any, ax: Any = None) -> Any:
    """The non-zero coefficients by position, with a colour for each of the largest clusters."""
    found = _fitted(model, "clusters_", "plot_clusters needs a fitted OWL estimator")
    ax = _axes(ax, xlabel="feature", ylabel="coefficient", xlim=(-1, model.coef_.size))
    ax.axhline(0, color="black", linewidth=0.6)
    fullest = sorted(range(len(found)), key=lambda k: -found[k].members.size)[:_NAMED]
    colours = dict(zip(sorted(fullest), COLOURS, strict=False))
    marks, labels = [], []
    for k, cluster in enumerate(found):
        values, colour = model.coef_[cluster.members], colours.get(k, _GREY)
        ax.vlines(cluster.members, 0, values, color=colour, linewidth=0.8)
        (mark,) = ax.plot(cluster.members, values, "o", color=colour, markersize=3.5)
        if k in colours:
            marks.append(mark)
            labels.append(f"{cluster.members.size} at ±{cluster.magnitude:.3g}")
    shown = np.arange(0, model.coef_.size, 1 + (model.coef_.size - 1) // _MOST_TICKS)
    _name_ticks(ax.xaxis, model.feature_names_, shown, shown)
    return _legend(ax, marks, labels)


def plot_split(model: Any, ax: Any = None, *, task: int = 0) -> Any:
    """Which part of a dirty model holds each coefficient.

    One task gives stacked bars, several a map of tasks by features, and a graph a map of the
    precision of data set `task`, with its variables ordered by group.
    """
    if hasattr(model, "sparse_precision_"):
        return _split_graph(model, ax, task)
    sparse = _fitted(model, "sparse_coef_", "plot_split needs a fitted dirty estimator")
    group, names = model.group_coef_, model.feature_names_
    if sparse.ndim == 1:
        used = np.flatnonzero(model.coef_)
        used = used[np.argsort(model.groups_[used], kind="stable")]
        ax, at = _axes(ax, ylabel="coefficient"), np.arange(used.size)
        ax.bar(at, group[used], color=_PARTS["group part"])
        ax.bar(at, sparse[used], bottom=group[used], color=_PARTS["sparse part"])
        ax.axhline(0, color="black", linewidth=0.6)
    else:
        used = np.lexsort((*(sparse == 0)[::-1], ~group.any(axis=0)))
        used = used[model.coef_.any(axis=0)[used]]
        ax = _map_parts(_axes(ax, ylabel="task"), sparse[:, used], group[:, used])
        _name_ticks(ax.yaxis, model.tasks_, np.arange(len(sparse)))
    ax.set_xlabel(f"the {used.size} selected features")
    _name_ticks(ax.xaxis, names, used)
    return _key(ax, 1 + sparse.ndim)


def _split_graph(model: Any, ax: Any, task: int) -> Any:
    names, labels = model.feature_names_, model.groups_
    by_variable = labels is not None and labels.ndim == 1
    order = np.argsort(labels, kind="stable") if by_variable else np.arange(len(names))
    sparse, group = (
        part.reshape(-1, order.size, order.size)[task][np.ix_(order, order)]
        * (1 - np.eye(order.size))
        for part in (model.sparse_precision_, model.group_precision_)
    )
    ax = _map_parts(_axes(ax, size=(8.0, 6.5), aspect="equal"), sparse, group)
    if by_variable and order.size > _MOST_TICKS:
        kinds, starts, counts = np.unique(labels[order], return_index=True, return_counts=True)
        for axis in (ax.xaxis, ax.yaxis):
            _name_ticks(axis, kinds.tolist(), np.arange(kinds.size), starts + (counts - 1) / 2)
            axis.set_ticks(starts[1:] - 0.5, minor=True)
        ax.tick_params(which="both", length=0)
        ax.grid(which="minor", color=_GREY, linewidth=0.5)
    else:
        for axis in (ax.xaxis, ax.yaxis):
            _name_ticks(axis, names, order)
    return _key(ax, 3)


def _map_parts(ax: Any, sparse: Array, group: Array) -> Any:
    from matplotlib.colors import to_rgba_array

    if sparse.size:
        palette = to_rgba_array(["white", *_PARTS.values()])
        image = palette[(group != 0) + 2 * (sparse != 0)]
        ax.imshow(image, aspect=ax.get_aspect(), interpolation="nearest")
    return ax


def _key(ax: Any, count: int) -> Any:
    from matplotlib.patches import Patch

    labels = list(_PARTS)[:count]
    return _legend(ax, [Patch(color=_PARTS[label]) for label in labels], labels)


def _axes(ax: Any, size: tuple[float, float] = (7.5, 4.0), **properties: Any) -> Any:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=size, layout="constrained")[1]
    ax.set(**properties)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _legend(ax: Any, handles: list[Any], labels: list[str]) -> Any:
    if handles:
        legend = ax.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        for label in legend.get_texts():
            label.set_parse_math(False)  # a name such as "$5 to $10" is text
    return ax


def _name_ticks(axis: Any, names: Sequence[Any], shown: Any, at: Any = None) -> None:
    """Label the positions of `shown` with their names, if there is room."""
    if shown.size <= _MOST_TICKS:
        labels, at = [str(names[j]) for j in shown], np.arange(shown.size) if at is None else at
        rotation = 90 if axis.axis_name == "x" else 0
        axis.set_ticks(at, labels, rotation=rotation, parse_math=False, fontsize="small")


def _ratio_label(ratio: float) -> str:
    limits = {0.0: "group only (by alpha_group)", np.inf: "sparse only"}
    return limits.get(ratio, f"ratio {ratio:.3g}")


def _fitted(model: Any, attribute: str, message: str) -> Any:
    if not hasattr(model, attribute):
        raise ValueError(f"{message}, got {model!r}")
    return getattr(model, attribute)
