"""Figures as plain data: panels made of layers. `dirtyowl.reports` draws them from JSON.

Captions and column headings may hold TeX. Text inside a panel is plain Unicode. Layers with the
same label share a colour and a marker throughout a figure.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from numpy.typing import ArrayLike

Scale = Literal["linear", "log"]


@dataclass(frozen=True)
class Points:
    """A scatter."""

    label: str
    x: ArrayLike
    y: ArrayLike
    kind: str = field(default="points", init=False)


@dataclass(frozen=True)
class Curve:
    """A line through measurements, with a band from `low` to `high` if they are given.

    In a panel of more than four curves, the bands are drawn as staggered bars.
    """

    label: str
    x: ArrayLike
    y: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    kind: str = field(default="curve", init=False)


@dataclass(frozen=True)
class Limit:
    """What theory allows or predicts: a vertical line at `x`, a level at `y`, or a curve."""

    label: str
    x: ArrayLike | None = None
    y: ArrayLike | None = None
    kind: str = field(default="limit", init=False)


@dataclass(frozen=True)
class Bars:
    """One bar per name, with error bars if given. A panel's `Bars` stand side by side."""

    label: str
    names: Sequence[str]
    values: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    horizontal: bool = False
    kind: str = field(default="bars", init=False)


@dataclass(frozen=True)
class HeatMap:
    """``values[i][j]`` at ``(x[j], y[i])``, which are numbers or names; `label` names the colour.

    `limits` fixes the colour scale, which diverges from white if they are symmetric about zero.
    """

    label: str
    x: ArrayLike | Sequence[str]
    y: ArrayLike | Sequence[str]
    values: ArrayLike
    limits: tuple[float, float] | None = None
    kind: str = field(default="heatmap", init=False)


Layer = Points | Curve | Limit | Bars | HeatMap


@dataclass(frozen=True)
class Panel:
    """One pair of labelled axes. `size` is in inches; panels wrap to fit the page."""

    xlabel: str
    ylabel: str
    layers: Sequence[Layer]
    title: str = ""
    xscale: Scale = "linear"
    yscale: Scale = "linear"
    size: tuple[float, float] = (4.4, 3.3)


@dataclass(frozen=True)
class Figure:
    """Panels under one caption."""

    caption: str
    panels: Sequence[Panel]
    kind: str = field(default="figure", init=False)


@dataclass(frozen=True)
class Table:
    """Rows of numbers or plain text."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    kind: str = field(default="table", init=False)
