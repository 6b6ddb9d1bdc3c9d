"""The posterior of λ at given shapes.

Each *part* has the density λ^(a - 1) exp(-b λ), times (1 - exp(-λ d)) for each failure in an interval over
which t^k grows by d. Without intervals that is a gamma. With them it is still log-concave in w = log(b λ),
and is tabulated there: by the trapezoid rule after a sinh map, whose running integral is that of the
cardinal series (Stenger 1993, Numerical Methods Based on Sinc and Analytic Functions).
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, Mask, array, compute_where
from luckreport.numerics.gamma import Gamma
from luckreport.numerics.roots import find_root
from luckreport.numerics.weibull.records import LifeRecords

_NODES = 48  # these give probabilities to about 1e-6
_DEPTH = 20.0  # a table ends where the log density has fallen by this
_FAINT = 1e-6  # a smaller tail is that of the tangent to the log density, which errs high by a few percent
_CELLS = 60_000  # of parts, nodes and intervals at a time, which fit the processor's cache


class Inspected(NamedTuple):
    """Densities of w. The arrays have a first axis for the parts, and the last two one for intervals."""

    a: Array
    log_gap: Array  # log(d / b)
    units: Array

    def take(self, parts: Array | slice) -> "Inspected":
        return Inspected(*(column[parts] for column in self))

    def log_density(self, w: Array) -> Array:
        """Up to a constant. `w` has the shape (parts, points)."""
        log_hazard = w[:, None, :] + self.log_gap[:, :, None]
        log_chance = np.log(-np.expm1(-np.exp(log_hazard)))
        if log_hazard.min(initial=0) < -600:  # there the hazard underflows, and is itself the chance
            log_chance = np.where(log_hazard < -600, log_hazard, log_chance)
        return array(self.a[:, None] * w - np.exp(w) + (self.units[:, None, :] @ log_chance)[:, 0])

    def _pulls(self, w: Array) -> tuple[Array, Array]:
        """Each interval's hazard y, and the slope y / (exp(y) - 1) of its log chance."""
        hazard = np.exp(np.clip(w[:, None] + self.log_gap, -30, 6))
        return hazard, hazard / np.expm1(hazard)

    def mode(self) -> Array:
        def excess(w: Array, parts: Array) -> Array:
            own = self.take(parts)
            rising = np.maximum(own.a, 0) + (own.units * own._pulls(w)[1]).sum(axis=1)
            return array(np.logaddexp(w, np.log(np.maximum(-own.a, 0))) - np.log(rising))

        # The start takes each failure to the middle of its interval.
        imputed = np.logaddexp.reduce(self.log_gap + np.log(self.units / 2), axis=1)
        start = np.log(self.a + self.units.sum(axis=1)) - np.logaddexp(0, imputed)
        return find_root(excess, start, np.arange(len(start)), tolerance=1e-5)

    def curvature(self, w: Array) -> Array:
        hazard, pull = self._pulls(w)
        return array(np.exp(w) + (self.units * pull * (hazard + pull - 1)).sum(axis=1))

    def reach(self, mode: Array, peak: Array, width: Array, side: int) -> Array:
        """About how far the log density takes to fall by `_DEPTH`."""

        def excess(log_distance: Array, parts: Array) -> Array:
            w = np.minimum(mode[parts] + side * np.exp(log_distance), 700)
            fall = peak[parts] - self.take(parts).log_density(w[:, None])[:, 0]
            return array(np.log(np.maximum(fall, 1e-9) / _DEPTH))

        start = np.log(np.sqrt(2 * _DEPTH) * width)
        return np.exp(find_root(excess, start, np.arange(len(mode)), slope=2.0, tolerance=0.05))


@cache
def _running_integral() -> Array:
    """The matrix from values at even steps of 1 to the integral up to each."""
    steps = np.arange(_NODES)
    return array(0.5 + special.sici(np.pi * (steps - steps[:, None]))[0] / np.pi)


class Tables(NamedTuple):
    """For each part, node i lies at w = mode + width × sinh(first + i × step)."""

    mode: Array
    width: Array
    first: Array
    step: Array
    log_mass: Array
    masses: Array  # (parts, nodes), adding up to 1
    log_odds: Array  # of lying below each node
    slopes: Array  # of those, per step

    @classmethod
    def of(cls, density: Inspected, mode: Array, peak: Array, curvature: Array) -> "Tables":
        sd = np.minimum(curvature**-0.5, 1.0)  # a flat top still ends in shoulders about 1 wide
        width = 2.5 * sd
        first, last = (np.arcsinh(side * density.reach(mode, peak, sd, side) / width) for side in (-1, 1))
        step = (last - first) / (_NODES - 1)
        t = first[:, None] + step[:, None] * np.arange(_NODES)
        logs = density.log_density(mode[:, None] + width[:, None] * np.sinh(t)) + np.log(np.cosh(t))
        logs = np.maximum(logs - peak[:, None], -10 * _DEPTH)
        total = np.exp(logs).sum(axis=1, keepdims=True)
        masses = np.exp(logs) / total
        below = masses @ _running_integral()
        by_tangent = masses / np.maximum(np.abs(np.gradient(logs, axis=1)), 1e-3)
        below, above = (np.where(tail < _FAINT, by_tangent, tail) for tail in (below, 1 - below))
        log_mass = peak + np.log(total[:, 0] * width * step)
        return cls(mode, width, first, step, log_mass, masses, np.log(below / above), masses / below / above)

    def nodes(self, rows: Array) -> Array:
        t = self.first[rows, None] + self.step[rows, None] * np.arange(_NODES)
        return array(self.mode[rows, None] + self.width[rows, None] * np.sinh(t))

    def curve(self, rows: Array, w: Array) -> tuple[Array, Array]:
        """The log odds of lying below w, and their slope: a cubic between nodes, and a line beyond."""
        offset, step = (w - self.mode[rows]) / self.width[rows], self.step[rows]
        place = (np.arcsinh(np.clip(offset, -1e150, 1e150)) - self.first[rows]) / step
        inside = np.clip(place, 0, _NODES - 1)
        cell = np.minimum(inside.astype(np.intp), _NODES - 2)
        x, start, rise = inside - cell, self.log_odds[rows, cell], self.log_odds[rows, cell + 1]
        rise, left, right = rise - start, self.slopes[rows, cell], self.slopes[rows, cell + 1]
        square, cube = 3 * rise - 2 * left - right, left + right - 2 * rise
        slope = np.maximum(left + x * (2 * square + 3 * x * cube), 1e-9)
        log_odds = start + x * (left + x * (square + x * cube)) + slope * (place - inside)
        return log_odds, slope / (step * self.width[rows] * np.hypot(1, offset))


class Rates:
    """Flat arrays of parts. A method's `parts` choose among them, and match its other arguments."""

    def __init__(self, a: Array, log_b: Array, shape: Array, records: LifeRecords, record: Array) -> None:
        self.a, self.log_b = a, log_b
        self._shape, self._records, self._record = shape, records, record
        self.is_inspected = records.facts.inspected[record] > 0

    @cached_property
    def _row(self) -> Array:
        """Of each inspected part, in the tables."""
        return np.asarray(self.is_inspected.cumsum() - 1)

    def _by_block(self, compute: Callable[..., tuple[Array, ...]], points: int, *args: Array) -> list[Array]:
        """`compute(density, *args)` over the inspected parts, as many at a time as the cache holds."""
        parts = np.flatnonzero(self.is_inspected)
        intervals = self._records.intervals.runs.lengths[self._record[parts]].max()
        size, results = max(_CELLS // (points * intervals), 1), []
        for start in range(0, len(parts), size):
            own = parts[start : start + size]
            log_gap, count = self._records.gaps(self._record[own], self._shape[own])
            density = Inspected(self.a[own], log_gap - self.log_b[own, None], count)
            results.append(compute(density, *(arg[start : start + size] for arg in args)))
        return [np.concatenate(column) for column in zip(*results, strict=True)]

    @cached_property
    def top(self) -> Array:
        """The mode of w, the log density there and its curvature, along a first axis."""

        def of_inspected(density: Inspected) -> tuple[Array, ...]:
            mode = density.mode()
            return mode, density.log_density(mode[:, None])[:, 0], density.curvature(mode)

        mode = np.log(self.a)
        top = array([mode, self.a * (mode - 1), self.a])
        if self.is_inspected.any():
            top[:, self.is_inspected] = self._by_block(of_inspected, 1)
        return top

    @cached_property
    def _tables(self) -> Tables:
        return Tables(*self._by_block(Tables.of, _NODES, *self.top[:, self.is_inspected]))

    def log_mass(self, rough: bool = False) -> Array:
        """Of the density of w."""
        log_mass = array(special.gammaln(self.a))
        if rough and self.is_inspected.any():
            _, peak, curvature = self.top[:, self.is_inspected]
            log_mass[self.is_inspected] = peak + np.log(2 * np.pi / np.maximum(curvature, 0.01)) / 2
        elif self.is_inspected.any():
            log_mass[self.is_inspected] = self._tables.log_mass
        return log_mass

    def log_moment(self, parts: Array, power: Array) -> Array:
        """log E[exp(power × w)], for flat arguments. A ratio of two gamma functions would lose digits."""
        a = self.a[parts]
        moments = np.log(special.poch(a, power))
        moments = np.where(np.abs(moments) < 600, moments, special.gammaln(a + power) - special.gammaln(a))
        if (inspected := self.is_inspected[parts]).any():
            own = parts[inspected]
            tilted = Rates(
                (a + power)[inspected], self.log_b[own], self._shape[own], self._records, self._record[own]
            )
            moments[inspected] = tilted.log_mass() - self.log_mass()[own]
        return array(moments)

    def _either(
        self, of_gamma: Callable[..., Array], of_table: Callable[..., Array], parts: Array, *args: Mask
    ) -> Array:
        if not self.is_inspected.any():
            return of_gamma(self.a[parts], *args)
        inspected = self.is_inspected[parts]
        values = compute_where(0.0, ~inspected, of_gamma, self.a[parts], *args)
        return compute_where(values, inspected, of_table, self._row[parts], *args)

    def tail(self, parts: Array, w: Array, upper: Mask) -> Array:
        def of_table(rows: Array, w: Array, upper: Array) -> Array:
            return array(special.expit(np.where(upper, -1, 1) * self._tables.curve(rows, w)[0]))

        return self._either(lambda a, w, upper: Gamma(a, 1.0).link_tail(w, upper), of_table, parts, w, upper)

    def density(self, parts: Array, w: Array) -> Array:
        def of_gamma(a: Array, w: Array) -> Array:
            return array(np.exp(a * w - np.exp(w) - special.gammaln(a)))

        def of_table(rows: Array, w: Array) -> Array:
            log_odds, slope = self._tables.curve(rows, w)
            return array(special.expit(log_odds) * special.expit(-log_odds) * slope)

        return self._either(of_gamma, of_table, parts, np.clip(w, -1e290, 700))

    def next_tail(self, parts: Array, log_time: Array, upper: Mask) -> Array:
        """The chance that one more unit outlasts t where `upper`, else fails. `log_time` is log(t^k / b)."""

        def chance(log_survival: Array, upper: Mask) -> Array:
            return np.where(upper, np.exp(log_survival), -np.expm1(log_survival))

        def of_gamma(a: Array, log_time: Array, upper: Array) -> Array:
            return chance(-a * np.logaddexp(0, log_time), upper)

        def of_table(rows: Array, log_time: Array, upper: Array) -> Array:
            chances = chance(-np.exp(self._tables.nodes(rows) + log_time[:, None]), upper[:, None])
            return array((chances * self._tables.masses[rows]).sum(axis=1))

        return self._either(of_gamma, of_table, parts, log_time, upper)

    def expectation(
        self,
        parts: Array,
        shift: Array,
        under_gamma: Callable[[Array, Array], Array],
        at: Callable[[Array], Array],
    ) -> Array:
        """Of `at(w + shift)`, along a last axis. `under_gamma(a, shift)` gives it without inspections."""
        inspected = self.is_inspected[parts]
        if not inspected.any():
            return under_gamma(self.a[parts], shift)
        rows = self._row[parts[inspected]]
        values = at(self._tables.nodes(rows) + shift[inspected, None])
        means = np.empty((len(parts), values.shape[-1]))
        means[inspected] = np.einsum("pn,pnv->pv", self._tables.masses[rows], values)
        if not inspected.all():
            means[~inspected] = under_gamma(self.a[parts[~inspected]], shift[~inspected])
        return means
