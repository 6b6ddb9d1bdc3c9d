"""Integrals of many positive functions at once, each known by its logarithm and of any width and height.

Each row's range is cut into panels, and a panel is halved until a polynomial through 17 Chebyshev points
reproduces the function on it: the Clenshaw-Curtis rule, as in Trefethen's "Approximation Theory and
Approximation Practice". The points include a panel's ends. So the panel that holds a single peak, however
narrow, is never lower than its neighbours, and those far below the highest can be dropped at once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from luckreport.errors import SearchError
from luckreport.numerics.arrays import Array, Values, array, blend, in_blocks

LogFunction = Callable[[Array, Array], Array]  # f(rows, z), with shapes (m, 1) and (m, points)

TERMS = 17
_DEGREE = TERMS - 1
_NODES = chebyshev.chebpts2(TERMS)
_SHARES = (_NODES + 1) / 2
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _DEGREE)).T
_MEAN = chebyshev.chebval(1, chebyshev.chebint(np.eye(TERMS), lbnd=-1)) / 2  # of each polynomial

_TOLERANCE = 1e-6  # of a series' last two terms; the error of its integral is about a thousandth of that
_CROWD = 128  # so many unsettled panels in one row follow its rounding errors, and are taken as they are
_ROUNDS = 60
BLOCK = 512  # rows at a time, which keeps the arrays within the processor's cache

_RUNGS = array([2.5, 5, 9, 20, 50, 150, 500, 2e3, 1e4, 1e5, 1e6, 1e8, 1e10, 1e12])
_LADDER = np.concatenate([-_RUNGS[::-1], [0], _RUNGS])


def landmarks(centre: Values, width: Values) -> Array:
    """First edges for a function with a feature of this width, along a new last axis: ever further apart."""
    return array(array(centre)[..., None] + array(width)[..., None] * _LADDER)


class Panels(NamedTuple):
    """On each, the function is exp(`log_height`) times a Chebyshev series. They are in no order."""

    row: Array
    left: Array
    right: Array
    log_height: Array
    series: Array  # (panels, terms)

    def log_masses(self) -> Array:
        return array(self.log_height + np.log(self.series @ _MEAN * (self.right - self.left)))

    def log_totals(self, rows: int) -> Array:
        log_masses, largest = self.log_masses(), np.full(rows, -np.inf)
        np.maximum.at(largest, self.row, log_masses)
        return array(largest + np.log(np.bincount(self.row, np.exp(log_masses - largest[self.row]), rows)))


def panels(log_f: LogFunction, rows: Array, edges: Array, depth: float, slack: float = 0.0) -> Panels:
    """Cover all where the function comes within exp(-`depth`) of its peak. `Panels.row` indexes `rows`.

    `edges` has the shape (rows, points), in any order. They span the range, and lie close together wherever
    there may be a second narrow peak. With a `slack` of 0, low panels are as accurate as high ones in
    relative terms; with 1, in absolute terms.
    """
    edges = np.sort(edges, axis=1)
    at_edges = _checked(log_f(rows[:, None], edges))
    peak = at_edges.max(axis=1)
    matters = np.maximum(at_edges[:, :-1], at_edges[:, 1:]) >= peak[:, None] - depth
    row, place = np.nonzero(matters & (np.diff(edges) > 0))
    left, right, finished = edges[row, place], edges[row, place + 1], []
    for rounds_left in reversed(range(_ROUNDS)):
        z = blend(left[:, None], right[:, None], _SHARES)
        values = _checked(log_f(rows[row, None], z))
        top = values.max(axis=1)
        np.maximum.at(peak, row, top)
        floor = peak[row] - depth
        series = np.exp(values - top[:, None]) @ _TO_SERIES
        allowed = _TOLERANCE * series[:, 0] * np.exp(slack * (peak[row] - top))
        settled = np.abs(series[:, -2:]).sum(axis=1) < allowed
        settled |= (np.bincount(row)[row] > _CROWD) | (z[:, 1] <= left) | (rounds_left == 0)
        matters = (top >= floor) & (top > -np.inf) & (left < right)
        keep, split = matters & settled, matters & ~settled
        finished.append(Panels(row[keep], left[keep], right[keep], top[keep], series[keep]))
        if not split.any():
            break
        left, middle, right = _halves(z[split], values[split], floor[split])
        row, left, right = np.tile(row[split], 2), np.append(left, middle), np.append(middle, right)
    return Panels(*map(np.concatenate, zip(*finished, strict=True)))


def _checked(values: Array) -> Array:
    if not (values < np.inf).all():
        raise SearchError("An integral could not be computed: the inputs lie beyond floating-point range.")
    return values


def _halves(z: Array, values: Array, floor: Array) -> tuple[Array, Array, Array]:
    """The new ends of each panel, one node beyond those that reach the floor, and where to cut it.

    A narrow peak is cut at its highest node. The next nodes could otherwise all fall far below that one,
    and both halves would be dropped.
    """
    each, matters, highest = np.arange(len(z)), values >= floor[:, None], values.argmax(axis=1)
    first = np.maximum(matters.argmax(axis=1) - 1, 0)
    last = np.minimum(_DEGREE - matters[:, ::-1].argmax(axis=1) + 1, _DEGREE)
    left, right = z[each, first], z[each, last]
    is_narrow = (last - first <= _DEGREE // 2) & (first < highest) & (highest < last)
    return left, np.where(is_narrow, z[each, highest], left / 2 + right / 2), right


def log_integrals(log_f: LogFunction, edges: Array) -> Array:
    """The log of each row's integral between its outermost `edges`, to about 1e-9."""

    def of_block(rows: Array) -> Array:
        return panels(log_f, rows, edges[rows], depth=27, slack=0.5).log_totals(len(rows))

    return in_blocks(of_block, BLOCK, np.arange(len(edges)))


def log_integrals_over_line(log_f: LogFunction, edges: Array) -> Array:
    """The same over the whole line, from `landmarks`. It is inf where the function fails to die away.

    An integral diverges unless the function falls faster than 1 / z. So z f(z) at the outermost edges, which
    lie 1e12 widths out, must be small beside its largest value.
    """
    edges = np.sort(edges, axis=1)
    distances = np.abs(edges - edges[:, [edges.shape[1] // 2]])
    shares = log_f(np.arange(len(edges))[:, None], edges) + np.log(distances)
    finite = np.flatnonzero(~(shares[:, [0, -1]].max(axis=1) > shares.max(axis=1) - 7))
    totals = np.full(len(edges), np.inf)
    totals[finite] = log_integrals(lambda rows, z: log_f(finite[rows], z), edges[finite])
    return totals
