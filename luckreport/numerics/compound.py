"""Predictive distributions without a closed form: a sampling model, averaged over a tabulated parameter."""

from collections.abc import Callable
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, Mask, Values, array, compute_where, distinct_rows
from luckreport.numerics.counts import Count, reaches
from luckreport.numerics.distribution import Continuous, Distribution
from luckreport.numerics.likelihoods import Likelihood
from luckreport.numerics.links import LOG, Link
from luckreport.numerics.quadrature import landmarks
from luckreport.numerics.roots import find_root, first_count
from luckreport.numerics.tabulated import Table, Tabulated

_RUN = 16  # counts whose masses are computed, and remembered, together
# By table, and then by row, size and run. A design asks for the same ones at every step of a search.
_MASSES: WeakKeyDictionary[Table, dict[tuple[float, ...], Array]] = WeakKeyDictionary()


class Model(NamedTuple):
    """The total of a sample, given z, the link of the parameter."""

    sampling: Callable[[Array, Array], Distribution]  # of (z, size)
    likelihood: Callable[[Array, Array], Likelihood]  # of (size, total)
    direction: int  # the sign of the total's trend in z

    def average(
        self, parameter: Tabulated, chance: Callable[..., Array], size: Values, *args: Values
    ) -> Array:
        """The mean of `chance(z, size, total, ...)`, which moves only where the total's likelihood does."""

        def log_chance(z: Array, *args: Array) -> Array:
            return array(np.log(np.fmax(chance(z, *args), 0)))  # nan where the parameter overflows

        def marks(size: Array, total: Array, *_: Array) -> Array:
            return np.nan_to_num(landmarks(*self.likelihood(size, total).bulk()), posinf=0, neginf=0)

        return np.minimum(parameter.expectation(log_chance, size, *args, marks=marks), 1)


class _Compound(Distribution):
    def __init__(self, parameter: Tabulated, model: Model, size: Values) -> None:
        self.parameter, self.model, self.size = parameter, model, size

    def _tail(self, rows: Array, size: Values, total: Values, upper: Mask) -> Array:
        """For some rows of the parameter's table."""

        def chance(z: Array, size: Array, total: Array, upper: Array) -> Array:
            return self.model.sampling(z, size).raw_tail(total, upper)

        return self.model.average(Tabulated(self.parameter.table, rows), chance, size, total, upper)

    def _given(self, p: Values, upper: Mask) -> Distribution:
        """The sampling distribution at that quantile of its own expectation."""
        z = self.parameter.link_quantile(p, np.not_equal(upper, self.model.direction < 0))
        return self.model.sampling(z, array(self.size))

    def centre(self) -> Array:
        return self._given(0.5, False).centre()


class CompoundCount(_Compound, Count):
    def largest(self) -> Values:
        return cast(Count, self.model.sampling(array(0.0), array(self.size))).largest()

    def raw_tail(self, x: Values, upper: Mask) -> Array:
        k, rows = np.floor(array(x)), self.parameter.rows
        certain = np.where((k < 0) == upper, 1.0, np.zeros(np.broadcast(rows, self.size).shape))
        return compute_where(certain, (k >= 0) & (k < self.largest()), self._tail, rows, self.size, k, upper)

    def mass(self, k: Values) -> Array:
        def chance(z: Array, size: Array, k: Array) -> Array:
            return cast(Count, self.model.sampling(z, size)).mass(k)

        return self.model.average(self.parameter, chance, self.size, k)

    def masses(self, first: Values, number: int) -> Array:
        table, counts = self.parameter.table, first + np.arange(number)
        runs = first // _RUN + np.arange(number // _RUN + 2)
        columns, back = distinct_rows(self.parameter.rows, self.size, runs)
        known, keys = _MASSES.setdefault(table, {}), list(zip(*columns, strict=True))
        if new := [place for place, key in enumerate(keys) if key not in known]:
            rows, size, run = (column[new, None] for column in columns)
            found = CompoundCount(Tabulated(table, rows), self.model, size).mass(run * _RUN + np.arange(_RUN))
            known.update(zip((keys[place] for place in new), found, strict=True))
        in_runs = array([known[key] for key in keys])[back].reshape(*back.shape[:-1], -1)
        places = (counts - runs[..., :1] * _RUN).astype(int)
        return np.take_along_axis(in_runs, np.broadcast_to(places, (*back.shape[:-1], number)), axis=-1)

    def quantile(self, p: Values, upper: Mask = False) -> Array:
        def reached(k: Array, rows: Array, size: Array, p: Array, upper: Array) -> Array:
            return reaches(self._tail(rows, size, k, upper), p, upper)

        return first_count(reached, -1.0, self.largest(), self.parameter.rows, self.size, p, upper)


class CompoundMeasurement(_Compound, Continuous):
    def __init__(self, parameter: Tabulated, model: Model, size: Values) -> None:
        super().__init__(parameter, model, size)
        self.link = model.sampling(array(0.0), array(1.0)).link

    def link_tail(self, z: Values, upper: Mask) -> Array:
        total, rows = self.link.back(z), self.parameter.rows
        certain = np.where((array(z) < 0) == upper, 1.0, np.zeros(np.broadcast(rows, self.size).shape))
        inside = np.isfinite(self.link.forward(total))
        return compute_where(certain, inside, self._tail, rows, self.size, total, upper)

    def _rough_quantile(self, score: Values, upper: Mask) -> Array:
        """Exact for two normal distributions of one width, which share the distance equally."""
        p = special.ndtr(score / np.sqrt(2))
        return cast(Continuous, self._given(p, upper)).link_quantile(p, upper)

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        """The normal score of the tail is solved for, since that is nearly a line."""
        upper, p = np.not_equal(upper, p > 0.5), np.minimum(p, 1 - p)

        def excess(z: Array, rows: Array, size: Array, score: Array, upper: Array) -> Array:
            tail = CompoundMeasurement(Tabulated(self.parameter.table, rows), self.model, size).link_tail(
                z, upper
            )
            return array(np.where(upper, -1, 1) * (np.clip(special.ndtri(tail), -40, 40) - score))

        def solve(start: Array, slope: Array, *args: Array) -> Array:
            return find_root(excess, start, *args, slope=slope, tolerance=1e-6)

        score = special.ndtri(p)
        slope = 2 / (self._rough_quantile(-1.0, True) - self._rough_quantile(-1.0, False))
        start = np.where(
            p > 0, self._rough_quantile(np.maximum(score, -10), upper), np.where(upper, np.inf, -np.inf)
        )
        return compute_where(start, p > 0, solve, start, slope, self.parameter.rows, self.size, score, upper)


class Average(Continuous):
    """An observation, or the mean of `size` of them, whose `link` is that of the statistic's mean."""

    def __init__(self, total: Continuous, size: float, link: Link) -> None:
        self.total, self.size, self.link = total, size, link

    def link_tail(self, z: Values, upper: Mask) -> Array:
        return self.total.link_tail(self.total.link.multiply(array(z), self.size), upper)

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        return self.total.link.multiply(self.total.link_quantile(p, upper), 1 / self.size)

    def centre(self) -> Array:
        return self.link.back(self.total.link.forward(self.total.centre() / self.size))


class SignedRoot(Continuous):
    """`location` plus or minus `scale` times the root of `square`, with equal chances."""

    def __init__(self, square: Continuous, location: float, scale: float) -> None:
        self.square, self.location, self.scale = square, location, scale

    def link_tail(self, z: Values, upper: Mask) -> Array:
        beyond = self.square.link_tail(2 * LOG.forward(np.abs(z - self.location) / self.scale), True) / 2
        return np.where(np.equal(z > self.location, upper), beyond, 1 - beyond)

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        distance = self.scale * np.exp(self.square.link_quantile(2 * np.minimum(p, 1 - p), True) / 2)
        return array(self.location + np.where(np.not_equal(upper, p > 0.5), distance, -distance))

    def centre(self) -> Array:
        return np.full(self.square.centre().shape, self.location)
