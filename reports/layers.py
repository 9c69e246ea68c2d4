"""Draw each kind of layer of `dirtyowl.verify.figures` from its JSON form."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dirtyowl.reference.solution import Array

Layer = dict[str, Any]

# Okabe and Ito's palette, less its yellow, with two of Tol's. Markers repeat the distinction.
COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#332288",
    "#882255",
    "#666666",
)
MARKERS = "os^Dv<>PX"
DASHES = ("--", ":", "-.")
MOST_BANDS = 4  # more would hide one another


class Place(NamedTuple):
    """A layer's `series` within the figure, and its `rank` among the `peers` of its kind."""

    series: int
    rank: int
    peers: int

    @property
    def colour(self) -> str:
        """The series' colour."""
        return COLOURS[self.series % len(COLOURS)]

    @property
    def style(self) -> dict[str, Any]:
        """The series' colour and hollow marker, through which others stay visible."""
        marker = MARKERS[self.series % len(MARKERS)]
        return {"color": self.colour, "marker": marker, "markersize": 4, "fillstyle": "none"}


def _numbers(values: Any) -> Array:
    """JSON's nulls become NaN, which is left undrawn."""
    return np.array(values, dtype=float)


def _points(axes: Any, layer: Layer, place: Place) -> None:
    x, y = _numbers(layer["x"]), _numbers(layer["y"])
    axes.plot(x, y, linestyle="", label=layer["label"], **place.style)


def _curve(axes: Any, layer: Layer, place: Place) -> None:
    x, y = _numbers(layer["x"]), _numbers(layer["y"])
    if layer["low"] is not None:
        low, high = _numbers(layer["low"]), _numbers(layer["high"])
        if place.peers <= MOST_BANDS:
            axes.fill_between(x, low, high, color=place.colour, alpha=0.18, linewidth=0)
        else:
            x = _staggered(axes, x, place)
            axes.vlines(x, low, high, color=place.colour, linewidth=0.7)
    axes.plot(x, y, linewidth=1.3, label=layer["label"], **place.style)


def _staggered(axes: Any, x: Array, place: Place) -> Array:
    """Move each curve sideways by a hundredth of its length from the one before."""
    scale = axes.xaxis.get_transform()
    drawn = scale.transform(x)
    shift = 0.01 * np.ptp(drawn) * (place.rank - (place.peers - 1) / 2)
    return _numbers(scale.inverted().transform(drawn + shift))


def _limit(axes: Any, layer: Layer, place: Place) -> None:
    from matplotlib.patheffects import withStroke

    style = {
        "label": layer["label"],
        "color": "black",
        "linewidth": 1.3,
        "linestyle": DASHES[place.rank % len(DASHES)],
        "path_effects": [withStroke(linewidth=3.4, foreground="white")],  # to show on a heat map
        "zorder": 1.9,
    }
    if layer["x"] is None:
        axes.axhline(layer["y"], **style)
    elif layer["y"] is None:
        axes.axvline(layer["x"], **style)
    else:
        axes.plot(_numbers(layer["x"]), _numbers(layer["y"]), **style)


def _bars(axes: Any, layer: Layer, place: Place) -> None:
    values, width = _numbers(layer["values"]), 0.8 / place.peers
    slots = np.arange(values.size)
    centres = slots + (place.rank - (place.peers - 1) / 2) * width
    errors = None
    if layer["low"] is not None:
        errors = [values - _numbers(layer["low"]), _numbers(layer["high"]) - values]
    style = {"label": layer["label"], "color": place.colour}
    if layer["horizontal"]:
        axes.barh(centres, values, width, xerr=errors, **style)
        axes.set_ylim(values.size - 0.4, -0.6)
    else:
        axes.bar(centres, values, width, yerr=errors, **style)
    _name_ticks(axes.yaxis if layer["horizontal"] else axes.xaxis, layer["names"])


def _heatmap(axes: Any, layer: Layer, place: Place) -> None:
    low, high = layer["limits"] or (None, None)
    named = {name: isinstance(layer[name][0], str) for name in "xy"}
    x, y = (np.arange(len(layer[name])) if named[name] else layer[name] for name in "xy")
    colours = "RdBu_r" if high and low == -high else "viridis"
    mesh = axes.pcolormesh(
        x, y, _numbers(layer["values"]), vmin=low, vmax=high, cmap=colours, rasterized=True
    )
    axes.figure.colorbar(mesh, label=layer["label"])
    axes.grid(False)
    if named["x"]:
        _name_ticks(axes.xaxis, layer["x"])
    if named["y"]:
        _name_ticks(axes.yaxis, layer["y"])
        axes.invert_yaxis()


def _name_ticks(axis: Any, names: list[str]) -> None:
    crowded = axis.axis_name == "x" and sum(map(len, names)) > 40
    axis.set_ticks(range(len(names)), names, rotation=90 if crowded else 0, fontsize=8)
    axis.grid(False)


DRAW: dict[str, Callable[[Any, Layer, Place], None]] = {
    "points": _points,
    "curve": _curve,
    "limit": _limit,
    "bars": _bars,
    "heatmap": _heatmap,
}
