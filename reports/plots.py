"""Turn a figure's JSON into inline SVG, one image per panel so that panels wrap."""

import io
import json
import re
from typing import Any

from markupsafe import Markup

from dirtyowl.reports.layers import DRAW, Place

STYLE: Any = {
    "svg.fonttype": "none",  # text stays text: small, searchable and sharp
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.columnspacing": 1.2,
    "savefig.dpi": 150,
}
SERIES = ("points", "curve", "bars")


def draw(figure: dict[str, Any]) -> list[Markup]:
    """The SVG of each panel."""
    import matplotlib.style

    layers = [layer for panel in figure["panels"] for layer in panel["layers"]]
    series = list(dict.fromkeys(layer["label"] for layer in layers if layer["kind"] in SERIES))
    images = []
    for panel in figure["panels"]:
        # Salting with the content keeps the ids reproducible, and distinct between panels.
        with matplotlib.style.context(["default", STYLE | {"svg.hashsalt": json.dumps(panel)}]):
            images.append(_inline(_draw_panel(panel, series), panel))
    return images


def _draw_panel(panel: dict[str, Any], series: list[str]) -> str:
    from matplotlib.figure import Figure

    canvas = Figure(figsize=panel["size"], layout="constrained")
    axes = canvas.add_subplot(xlabel=panel["xlabel"], ylabel=panel["ylabel"], title=panel["title"])
    axes.set(xscale=panel["xscale"], yscale=panel["yscale"])
    for axis in (axes.xaxis, axes.yaxis):
        if axis.get_scale() == "log":
            axis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    kinds = [layer["kind"] for layer in panel["layers"]]
    for index, layer in enumerate(panel["layers"]):
        kind = layer["kind"]
        colour = series.index(layer["label"]) if kind in SERIES else 0
        DRAW[kind](axes, layer, Place(colour, kinds[:index].count(kind), kinds.count(kind)))
    _tick_short_log_axes(axes)
    if labels := axes.get_legend_handles_labels()[1]:
        columns = max(1, int(12 * panel["size"][0]) // (max(map(len, labels)) + 5))
        canvas.legend(loc="outside lower center", ncols=columns)
    buffer = io.StringIO()
    canvas.savefig(
        buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    return buffer.getvalue()


def _tick_short_log_axes(axes: Any) -> None:
    """Powers of ten alone would leave an axis of under two decades almost bare."""
    from matplotlib.ticker import LogLocator

    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        if axis.get_scale() == "log" and high < 100 * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))


def _inline(svg: str, panel: dict[str, Any]) -> Markup:
    """Drop what only a standalone file needs, and digits and ids that nothing uses."""
    svg = svg[svg.index("<svg ") + len("<svg ") :]
    svg = re.sub(r"<style.*?</style>", "", svg, flags=re.DOTALL)
    svg = re.sub(r"<[^>]+>", _shorten_tag, svg)
    svg = re.sub(r">\s+<", "><", svg)
    label = f"{panel['ylabel']} against {panel['xlabel']}"
    return Markup('<svg role="img" aria-label="{}" ').format(label) + Markup(svg)


def _shorten_tag(match: re.Match[str]) -> str:
    tag = re.sub(r'^<g id="[^"]*"', "<g", match[0])
    tag = re.sub(r"font-family: [^;\"]*;?", "", tag)
    return re.sub(r"\s+", " ", re.sub(r"(\d\.\d\d)\d+", r"\1", tag))
