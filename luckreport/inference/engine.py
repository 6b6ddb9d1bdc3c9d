"""The extreme of a quantity over one set of priors, or over two at once, for all rows together."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.families.base import State
from luckreport.inference.bounds import Member
from luckreport.numerics.arrays import Array, Mask, Values, array, blend, log_blend, no_float_warnings
from luckreport.numerics.maximise import ENDS, FIXED, maximise, scan
from luckreport.priors.region import PriorSet, Region

Quantity = Callable[..., Values]  # f(*states, upper, *args)

# How a quantity depends on y0 at a fixed n0: it rises (1), falls (-1), or is one of these.
EITHER_EDGE = 0
INSIDE = 2  # its extreme may lie between the edges
PEAKED = 3  # and between the ends of sd0

_STEP = 0.5  # of the scan, in log n0
_FAINT = 1e-6  # of a range of n0 that starts at 0, the share below which the scan takes long steps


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


class _Stretch(NamedTuple):
    """A range of strengths over which a region's edges are smooth."""

    first: Values
    last: Values
    from_zero: bool = False  # `first` stands in for the limit at 0


def _stretches(region: Region) -> list[_Stretch]:
    stretches = [_Stretch(first, last) for first, last in pairwise(region.knots)]
    first, last, _ = stretches[0]
    if not np.any(at_zero := np.equal(first, 0)):
        return stretches
    nearest, faint = (np.where(at_zero, last * share, first) for share in (region.nearest_to_zero, _FAINT))
    return [_Stretch(nearest, faint, from_zero=True), _Stretch(faint, last), *stretches[1:]]


def _strength_axis(first: Array, last: Array, from_zero: bool) -> Array:
    length = float(np.log(last / first).max(initial=0))
    if length == 0:
        return FIXED
    return scan(8 if from_zero else min(max(math.ceil(length / _STEP), 4), 80))


def _strength_at(first: Values, last: Values, from_zero: bool, u: Array) -> Array:
    """Even steps in log s; towards 0, where little changes any more, ever longer ones."""
    return log_blend(last, first, (1 - u) ** 3) if from_zero else log_blend(first, last, u)


def scanned_strengths(region: Region) -> Array:
    """The strengths at which a search of this region starts, in order."""
    parts = [
        _strength_at(first, last, from_zero, _strength_axis(array(first), array(last), from_zero))
        for first, last, from_zero in _stretches(region)
    ]
    return np.unique(np.concatenate(parts))


class _Strip:
    """The part of a region along one stretch, as a unit box."""

    def __init__(self, arm: Arm, region: Region, stretch: _Stretch, flat: _Rows) -> None:
        self.region, self.order, self.from_zero = region, arm.order, stretch.from_zero
        parts = (stretch.first, stretch.last, *region.sd0, *arm.sample[:4], *region.parameters)
        self.columns = [flat(part) for part in parts]
        first, last, sd_lower, sd_upper = self.columns[:4]
        self.axes: dict[str, Array] = {}
        if (along := _strength_axis(first, last, self.from_zero)) is not FIXED:
            self.axes["u"] = along
        if (sd_lower < sd_upper).any():
            self.axes["w"] = scan(4) if arm.order == PEAKED else ENDS
        if region.has_height and arm.order not in (1, -1):
            self.axes["v"] = ENDS if arm.order == EITHER_EDGE else scan(6 if "w" in self.axes else 4)

    def at(self, rows: Array, upper: Array, point: dict[str, Array]) -> tuple[State, Values]:
        """The state at a point of the box, and its y."""
        first, last, sd0, sd_upper, n, tau, ss, timed, *parameters = _pick(self.columns, rows)
        s = _strength_at(first, last, self.from_zero, point["u"]) if "u" in point else first
        y, y_upper = self.region.edges(s, *parameters)
        if "v" in point:
            y = np.minimum(blend(y, y_upper, point["v"]), y_upper)
        elif self.region.has_height:
            y = np.where(upper == (self.order > 0), y_upper, y)
        sd0 = log_blend(sd0, sd_upper, point["w"]) if "w" in point else sd0
        return State(self.region.n0_at(s, timed), s * y, sd0, n, tau, ss, timed), y


def _limit_at_zero(
    objective: Callable[..., Array], best: Array, point: list[Array], axes: list[int]
) -> Array:
    """Where the best prior is the stand-in for n0 = 0, the limit that its value tends to.

    The value is compared at three strengths that fall by equal factors. If its steps do not shrink, it
    is unbounded, as a prior's sd is. If it shrinks itself, it tends to 0. Otherwise it has converged.
    """
    rows = np.flatnonzero(np.any([point[axis] == 0 for axis in axes], axis=0))
    if not len(rows):
        return best

    def value_at(depth: float) -> Array:
        moved = [coordinate[rows] for coordinate in point]
        for axis in axes:
            moved[axis] = np.where(moved[axis] == 0, 1 - depth ** (1 / 3), moved[axis])
        return objective(rows, *moved)

    far, near, nearest = value_at(1 / 3), value_at(2 / 3), best[rows]
    step = np.abs(nearest) - np.abs(near)
    unbounded = (step > 0.9 * np.abs(near - far)) & (step > 1e-4 * np.abs(nearest))  # more than rounding
    vanishing = (np.abs(nearest) < 0.5 * np.abs(near)) & (np.abs(near) < 0.5 * np.abs(far))
    limits = best.copy()
    limits[rows] = np.select([unbounded, vanishing], [np.copysign(np.inf, nearest), 0.0], nearest)
    return np.maximum(limits, best)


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
    best, [*point] = maximise(objective, len(upper), [axis for _, _, axis in named] or [FIXED], noise)
    towards_zero = [j for j, (i, name, _) in enumerate(named) if name == "u" and strips[i].from_zero]
    if towards_zero:
        best = _limit_at_zero(objective, best, point, towards_zero)
    found = np.empty((1 + 4 * len(strips), len(upper)))
    found[0] = best
    for i, (state, y) in enumerate(states(np.arange(len(upper)), point)):
        for j, part in enumerate((state.n0, y if strips[i].region.has_y0 else np.nan, state.tau0, state.sd0)):
            found[1 + 4 * i + j] = part
    return found


@no_float_warnings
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
                _Strip(arm, region, stretch, flat)
                for region in arm.prior.regions
                for stretch in _stretches(region)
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
