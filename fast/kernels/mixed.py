"""Dense columns read in single precision, for first-order steps, with no loss of final accuracy.

Steps are bound by memory traffic, which single precision halves. Each product is an exact one at
an anchor plus a rough one with the difference from it. The anchor follows once the steps have
become short beside that difference, so the error stays far below the length of a step.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dirtyowl.fast.kernels.dense import DenseBlock
from dirtyowl.fast.kernels.jit import kernel, vectorised, with_kernels
from dirtyowl.fast.kernels.vectors import rescale, row_combination, row_products, squared_distance
from dirtyowl.reference.solution import Array

Single = NDArray[np.float32]

_REACH = 1e3  # how many steps' lengths from its anchor a point may be


class _Anchor(NamedTuple):
    point: Array
    image: Array
    latest: Array  # the argument of the last product
    offset: Single  # scratch, as is the next
    rough_image: Single


@with_kernels
class MixedBlock(NamedTuple):
    """`exact` with a copy `single` of its columns, divided by `unit`."""

    exact: DenseBlock
    single: Single
    unit: float
    primal: _Anchor
    dual: _Anchor

    def forward(self, x: Array, out: Array) -> None:
        anchor = self.primal
        length = _offset(anchor, x)
        if length:
            row_combination(self.single, anchor.offset, anchor.rough_image)
        else:
            self.exact.forward(x, anchor.image)
        _image(anchor, length * self.unit, out)

    def adjoint(self, u: Array, out: Array) -> None:
        anchor = self.dual
        length = _offset(anchor, u)
        if length:
            row_products(self.single, anchor.offset, anchor.rough_image)
        else:
            self.exact.adjoint(u, anchor.image)
        _image(anchor, length * self.unit, out)

    def solve_cost(self, rank: int) -> float:
        return 1.5 * self.exact.solve_cost(rank)


def mixed(exact: DenseBlock, mean_square: float) -> MixedBlock:
    """The block with its rough copy, scaled so that no unit of the data overflows it."""
    width, height = exact.columns.shape
    unit = math.sqrt(mean_square)
    single = np.empty((width, height), np.float32)
    _narrow(exact.columns.ravel(), 1 / unit, single.ravel())
    return MixedBlock(exact, single, unit, _at_zero(width, height), _at_zero(height, width))


def _at_zero(size: int, image_size: int) -> _Anchor:
    single = np.zeros(size, np.float32), np.zeros(image_size, np.float32)
    return _Anchor(np.zeros(size), np.zeros(image_size), np.zeros(size), *single)


@kernel
def _narrow(values: Array, factor: float, out: Single) -> None:
    for i in range(out.size):
        out[i] = factor * values[i]


@kernel
def _offset(anchor: _Anchor, v: Array) -> float:
    """Store the direction from the anchor to v and return their distance; or move there, for 0."""
    distance = math.sqrt(squared_distance(v, anchor.point))
    step = math.sqrt(squared_distance(v, anchor.latest))
    rescale(anchor.latest, 1.0, v)
    if not 0.0 < distance < _REACH * step:
        rescale(anchor.point, 1.0, v)
        return 0.0
    for i in range(v.size):
        anchor.offset[i] = (v[i] - anchor.point[i]) * (1.0 / distance)
    return distance


@vectorised
def _image(anchor: _Anchor, length: float, out: Array) -> None:
    for i in range(out.size):
        out[i] = anchor.image[i] + length * anchor.rough_image[i]
