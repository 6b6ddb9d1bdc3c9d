"""The extreme of a quantity over one set of priors, or over two at once, for all rows together."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.families.base import State
from luckreport.inference.bounds import Member
from luckreport.numerics.arrays import Array, Mask, Values, array, blend, log_blend, quiet
from luckreport.numerics.search import ENDS, FIXED, maximise, scan
from luckreport.priors.region import PriorSet, Region

Quantity = Callable[..., Values]  # f(*states, upper, *args)

# How a quantity depends on y0 at a fixed n0: it rises (1), falls (-1), or is one of these.
EITHER_EDGE = 0
INSIDE = 2  # its extreme may lie between the edges
PEAKED = 3  # and between the ends of sd0

_STEP = 0.5  # of the scan, in log n0


class Arm(NamedTuple):
    prior: PriorSet
    sample: Sample
    order: int

    @property
    def arrays(self) -> list[Values]:
        regions = self.prior.regions
        return [*self.sample[:4], *(part for r in regions for part in (*r.knots, *r.parameters, *r.sd0))]


def both_sides(*arrays: Values) -> Array:
    """The `upper` argument that asks for both bounds, along a new first axis."""
    return np.array([False, True]).reshape(2, *[1] * max(map(np.ndim, arrays)))


class _Rows:
    """Flattens arrays to the rows being searched. Scalars stay scalars, so a shared grid is computed once."""

    def __init__(self, shape: tuple[int, ...], keep: Mask) -> None:
        self.shape = shape
        self.keep = slice(None) if np.all(keep) else np.broadcast_to(keep, shape).ravel()

    def __call__(self, values: Values) -> Array:
        values = np.asarray(values)
        return values.reshape(()) if values.size == 1 else self.spread(values)

    def spread(self, values: Values) -> Array:
        return np.broadcast_to(values, self.shape).ravel()[self.keep]


def _pick(columns: Sequence[Array], rows: Array) -> list[Array]:
    return [column[rows] if column.ndim else column for column in columns]


class _Strip:
    """The part of a region between two knots, as a unit box."""

    def __init__(self, arm: Arm, region: Region, ends: tuple[Values, Values], flat: _Rows) -> None:
        self.region, self.order = region, arm.order
        self.columns = [flat(part) for part in (*ends, *region.sd0, *arm.sample[:4], *region.parameters)]
        first, last, sd_lower, sd_upper = self.columns[:4]
        self.axes: dict[str, Array] = {}
        if (length := float(np.log(last / first).max(initial=0))) > 0:
            self.axes["u"] = scan(min(max(math.ceil(length / _STEP), 4), 80))
        if (sd_lower < sd_upper).any():
            self.axes["w"] = scan(4) if arm.order == PEAKED else ENDS
        if region.has_height and arm.order not in (1, -1):
            self.axes["v"] = ENDS if arm.order == EITHER_EDGE else scan(6 if "w" in self.axes else 4)

    def at(self, rows: Array, upper: Array, point: dict[str, Array]) -> tuple[State, Values]:
        """The state at a point of the box, and its y."""
        first, last, sd0, sd_upper, n, tau, ss, timed, *parameters = _pick(self.columns, rows)
        s = log_blend(first, last, point["u"]) if "u" in point else first
        y, y_upper = self.region.edges(s, *parameters)
        if "v" in point:
            y = np.minimum(blend(y, y_upper, point["v"]), y_upper)
        elif self.region.has_height:
            y = np.where(upper == (self.order > 0), y_upper, y)
        sd0 = log_blend(sd0, sd_upper, point["w"]) if "w" in point else sd0
        return State(self.region.weight * s, s * y, sd0, n, tau, ss, timed), y


def _search(strips: Sequence[_Strip], f: Quantity, upper: Array, args: list[Array], noise: float) -> Array:
    """The signed extreme, then n0, y0, τ0 and sd0 for each strip."""
    # Choices between two ends go outermost, so that every refined search is over a smooth function.
    named = [(i, name, axis) for i, strip in enumerate(strips) for name, axis in strip.axes.items()]
    named.sort(key=lambda entry: (len(entry[2]) > 2, entry[1]))

    def states(rows: Array, point: Sequence[Array]) -> list[tuple[State, Values]]:
        own = (
            {name: x for (j, name, _), x in zip(named, point, strict=False) if j == i}
            for i in range(len(strips))
        )
        return [strip.at(rows, upper[rows], mine) for strip, mine in zip(strips, own, strict=True)]

    def objective(rows: Array, *point: Array) -> Array:
        value = f(*(state for state, _ in states(rows, point)), upper[rows], *_pick(args, rows))
        return array(sign[rows] * value)

    sign = np.where(upper, 1.0, -1.0)
    best, *point = maximise(objective, len(upper), [axis for _, _, axis in named] or [FIXED], noise)
    found = np.empty((1 + 4 * len(strips), len(upper)))
    found[0] = best
    for i, (state, y) in enumerate(states(np.arange(len(upper)), point)):
        for j, part in enumerate((state.n0, y if strips[i].region.has_y0 else np.nan, state.tau0, state.sd0)):
            found[1 + 4 * i + j] = part
    return found


@quiet
def extreme(
    arms: Sequence[Arm], f: Quantity, upper: Mask, *args: Values, defined: Mask = True, noise: float = 0.0
) -> tuple[Array, list[Member]]:
    """The supremum of `f` where `upper`, else its infimum, and each arm's prior that attains it.

    All arrays broadcast. Rows that are not `defined` give nan.
    """
    arrays = [upper, defined, *args, *(part for arm in arms for part in arm.arrays)]
    flat = _Rows(np.broadcast_shapes(*map(np.shape, arrays)), defined)
    sides, columns = flat.spread(upper), [flat(arg) for arg in args]
    result = np.full((1 + 4 * len(arms), math.prod(flat.shape)), np.nan)
    if len(sides):
        choices = (
            [
                _Strip(arm, region, ends, flat)
                for region in arm.prior.regions
                for ends in pairwise(region.knots)
            ]
            for arm in arms
        )
        best, *others = (_search(strips, f, sides, columns, noise) for strips in product(*choices))
        for other in others:
            best = np.where(other[0] > best[0], other, best)
        best[0] = np.where(sides, best[0], -best[0]) + 0.0
        result[:, flat.keep] = best
    values, *members = result.reshape(len(result), *flat.shape)
    return values, [Member(*members[i : i + 4]) for i in range(0, len(members), 4)]
