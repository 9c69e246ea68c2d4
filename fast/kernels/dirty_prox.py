"""The prox of the convex dirty norm, whose Jacobian is diagonal plus one term for each group."""

import math

import numpy as np

from dirtyowl.fast.kernels.face import Face, reset_face
from dirtyowl.fast.kernels.group_norms import conjugate, group_norm, leftover
from dirtyowl.fast.kernels.jit import Indices, kernel
from dirtyowl.reference.solution import Array


@kernel
def dirty_prox(
    starts: Indices,
    box: Array,
    ball: Array,
    a: float,
    v: Array,
    step: float,
    out: Array,
    face: Face,
) -> None:
    """Soft-threshold, except in the groups where what that takes off leaves the ball."""
    reset_face(face, 1.0)
    diagonal, label, vector, _ = face
    for j in range(v.size):
        out[j] = min(abs(v[j]), step * box[j])
    q, terms = conjugate(a), 0
    for g in range(ball.size):
        first, stop, radius = starts[g], starts[g + 1], step * ball[g]
        if radius == np.inf or group_norm(out, first, stop, q) <= radius:
            for j in range(np.uint64(first), np.uint64(stop)):
                out[j] = v[j] - math.copysign(out[j], v[j])
                if label.size and out[j] == 0.0 and radius > 0.0 and box[j] > 0.0:
                    diagonal[j] = 0.0
            continue
        if a == 2.0:
            _scale(v, radius, first, stop, out, diagonal, vector)
        elif a == np.inf:
            _level(v, radius, first, stop, out, diagonal, vector)
        else:
            _bend(v, radius, a, first, stop, out, diagonal, vector)
        if label.size:
            used = False
            for j in range(first, stop):
                if vector[j] != 0.0:
                    label[j], used = terms, True
            terms += used


@kernel
def _scale(
    v: Array, radius: float, first: int, stop: int, out: Array, diagonal: Array, vector: Array
) -> None:
    """a = 2: take min(cap, c |v|) off each entry. As below, `out` holds the caps on entry."""
    run = range(np.uint64(first), np.uint64(stop))
    c, known, squares = 0.0, -1, 0.0
    while True:
        room, squares, capped = radius * radius, 0.0, 0
        for j in run:
            over = c * abs(v[j]) > out[j]
            room -= out[j] * out[j] if over else 0.0
            squares += 0.0 if over else v[j] * v[j]
            capped += over
        if capped <= known or squares == 0.0:
            break
        c, known = min(max(c, math.sqrt(max(room, 0.0) / squares)), 1.0), capped
    if vector.size and squares > 0.0:
        for j in run:
            if c * abs(v[j]) <= out[j]:
                diagonal[j], vector[j] = 1.0 - c, v[j] * math.sqrt(c / squares)
    for j in run:
        # A product keeps the group's direction exact, however long the step.
        out[j] = math.copysign(max((1.0 - c) * abs(v[j]), abs(v[j]) - out[j]), v[j])


@kernel
def _level(
    v: Array, radius: float, first: int, stop: int, out: Array, diagonal: Array, vector: Array
) -> None:
    """a = infinity: lower entries to one level, each by at most its cap (Michelot's iteration)."""
    run = range(np.uint64(first), np.uint64(stop))
    level, known, members = np.inf, -1, 1
    while True:
        room, capped = radius, 0
        for j in run:
            over = abs(v[j]) - out[j] > level
            room -= out[j] if over else 0.0
            capped += over
        if capped <= known:
            break
        new, known, members = 0.0, capped, stop - first + 1
        while True:
            total, count = 0.0, 0
            for j in run:
                inside = (abs(v[j]) > new) & (abs(v[j]) - out[j] <= level)
                total += abs(v[j]) if inside else 0.0
                count += inside
            if count >= members or count == 0:
                break
            new, members = max(new, (total - room) / count), count
        level = min(level, new)
    if vector.size:
        for j in run:
            if abs(v[j]) - out[j] <= level < abs(v[j]):
                diagonal[j], vector[j] = 0.0, math.copysign(1.0 / math.sqrt(members), v[j])
    for j in run:
        out[j] = math.copysign(max(abs(v[j]) - out[j], min(abs(v[j]), level)), v[j])


@kernel
def _bend(
    v: Array,
    radius: float,
    a: float,
    first: int,
    stop: int,
    out: Array,
    diagonal: Array,
    vector: Array,
) -> None:
    """Any other a: an entry that is not capped becomes t y, with t y + room y^(a-1) = |v|."""
    free, y = np.empty(stop - first), np.empty(stop - first)
    for i in range(free.size):
        free[i] = abs(v[first + i])
    room, changed, t = radius, True, 0.0
    while changed:
        t, changed, left = _norm_after(free, room, a, y), False, room
        for i in range(free.size):
            cap = out[first + i]
            if cap < free[i] and free[i] - t * y[i] > cap:
                free[i], changed, left = 0.0, True, leftover(left, cap, conjugate(a))
        room = left
    weight = 0.0
    for i in range(free.size):
        j = first + i
        out[j] = math.copysign(t * y[i] if free[i] else abs(v[j]) - out[j], v[j])
        if vector.size and free[i]:
            pull = room * math.pow(y[i], a - 2.0)
            diagonal[j] = t / (t + (a - 1.0) * pull)
            vector[j] = math.copysign(pull * y[i] / (t + (a - 1.0) * pull), v[j])
            weight += abs(vector[j]) * y[i]
    if weight > 0.0:
        for j in range(first, stop):
            vector[j] *= math.sqrt((a - 1.0) / weight)


@kernel
def _norm_after(z: Array, room: float, a: float, y: Array) -> float:
    """The t at which y has unit l_a norm, by Newton steps within a bracket; also writes y."""
    low, high = 0.0, group_norm(z, 0, z.size, a)
    t = high * max(1.0 - room / group_norm(z, 0, z.size, conjugate(a)), 1e-16) if high else 1.0
    for _ in range(100):
        total = fall = 0.0
        for i in range(z.size):
            y[i] = _root(z[i], t, room, a)
            power = math.pow(y[i], a - 2.0)
            total += power * y[i] * y[i]
            fall += a * power * y[i] * y[i] / (t + (a - 1.0) * room * power)
        low, high = (t, high) if total > 1.0 else (low, t)
        move = total * math.log(total) / fall
        if total == 1.0 or high - low <= 1e-15 * high or abs(move) <= 1e-16 * (t + room):
            break
        t = t + move if low < t + move < high else 0.5 * (low + high)
    return t


@kernel
def _root(z: float, t: float, room: float, a: float) -> float:
    """The y with t y + room y^(a-1) = z; Newton steps from above fall to it."""
    if z == 0.0:
        return 0.0
    y = min(z / t, math.pow(z / room, 1.0 / (a - 1.0)))
    for _ in range(100):
        pull = room * math.pow(y, a - 2.0)
        move = (y * (t + pull) - z) / (t + (a - 1.0) * pull)
        if not y - move < y:
            break
        y -= move
    return y
