"""Joint posteriors of shape and rate, and the rule by which the shape is integrated out."""

import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.errors import SearchError
from luckreport.numerics.arrays import Array, Values, array, blend, log_blend
from luckreport.numerics.quadrature import log_integrals
from luckreport.numerics.weibull.rates import Rates
from luckreport.numerics.weibull.records import LifeRecords, Ragged

DEPTH = 20.0  # shapes whose log density lies further below the peak are left out: 3e-10 of the mass
_PROBES = np.linspace(0, 1, 17)
_QUICK_NODES = 32
_ZOOMS = 30  # each at least halves the range
_NOTHING = -1e4  # the log of a rate of 0, which is the limit at the edge of a set
_SIZES = np.array([1, 12, 16, 20, 24, 32, 40, 48, 64, 80, 96, 128, 192, 256, 384, 512, 768, 1024])
# The trapezoid rule's error on a feature of width s is exp(-2 π² s² / step²), which is 1e-6 at this ratio.
_STEP = 1.2


class ShapePrior(NamedTuple):
    """A lognormal that is cut to a range. With an infinite `sigma` it is flat in the log."""

    lower: float
    upper: float
    median: float = 1.0
    sigma: float = math.inf

    @property
    def is_known(self) -> bool:
        return self.lower == self.upper

    @property
    def is_flat(self) -> bool:
        return math.isinf(self.sigma)

    @property
    def least(self) -> float:
        """The shape that decides whether a moment is finite. A lognormal is cut only to compute with."""
        return self.lower if self.is_flat else 0.0

    def log_density(self, u: Array) -> Array:
        """Of the log of the shape."""
        if self.is_flat:
            return np.full(u.shape, -math.log(math.log(self.upper / self.lower) or 1.0))
        ends = special.ndtr(np.log(array([self.lower, self.upper]) / self.median) / self.sigma)
        divisor = self.sigma * math.sqrt(2 * math.pi) * (ends[1] - ends[0])
        return array(-(((u - math.log(self.median)) / self.sigma) ** 2) / 2 - math.log(divisor))

    def log_tail(self, u: Array, upper: bool) -> Array:
        """Of the chance that the log of the shape lies above u, or below it."""
        if self.is_flat:
            share = np.clip((u - math.log(self.lower)) / math.log(self.upper / self.lower), 0, 1)
            return array(np.log(1 - share if upper else share))
        return array(special.log_ndtr((-1 if upper else 1) * (u - math.log(self.median)) / self.sigma))

    def quantile(self, p: Values) -> Array:
        if self.is_flat:
            return log_blend(self.lower, self.upper, array(p))
        return array(self.median * np.exp(self.sigma * special.ndtri(p)))


class Model(NamedTuple):
    """What all members of a set share."""

    records: LifeRecords
    shape: ShapePrior
    log_ratio: Callable[[Array], Values]  # of the life that is guessed, over the scale, at these shapes


class Line(NamedTuple):
    """At a given shape, the log of a quantity is `origin` + `slope` × v."""

    origin: Values
    slope: Values


class Slices(NamedTuple):
    """Members at given shapes, in flat arrays."""

    shape: Array
    rates: Rates
    log_factor: Array  # times the mass of `rates`, it is the prior density of u times the likelihood
    log_gamma: Array  # that mass, where there are no inspections

    def log_density(self, rough: bool = False) -> Array:
        """A `rough` one is Laplace's approximation, which needs no table."""
        if not self.rates.is_inspected.any():
            return array(self.log_factor + self.log_gamma)
        return array(self.log_factor + self.rates.log_mass(rough))


class Members:
    """Flat arrays of priors, each with its record.

    Given the shape, λ is Gamma(n0 + 1, b0). With a known shape, b0 is `tau0`. Otherwise `tau0` is n0 times
    the guess, and b0 is n0 times the mean of t^k that the guess implies. Without either, the prior is flat
    in the log of the scale.
    """

    def __init__(self, model: Model, n0: Array, tau0: Array, record: Array) -> None:
        self.model, self.n0, self.tau0, self.record = model, n0, tau0, record.astype(np.intp)
        self.log_reference = model.records.facts.log_reference[self.record]
        self.is_flat = (n0 <= 0) & (tau0 == 0)

    def __len__(self) -> int:
        return len(self.n0)

    def take(self, members: Array) -> "Members":
        return Members(self.model, self.n0[members], self.tau0[members], self.record[members])

    def log_b0(self, members: Array, shape: Array) -> Array:
        log_factor, log_base = (part[members] for part in self._b0)
        if self.model.shape.is_known:
            return array(log_factor + shape * log_base)
        return array(log_factor + shape * (log_base - self.model.log_ratio(shape)))

    @cached_property
    def _b0(self) -> tuple[Array, Array]:
        """It is a factor times a base to the power k, apart from `log_ratio`. These are their logs."""
        factor = self.tau0 if self.model.shape.is_known else self.n0
        log_base = np.log(self.tau0 / factor) - self.log_reference
        return np.where(self.tau0 > 0, np.log(factor), _NOTHING), np.where(self.tau0 > 0, log_base, 0.0)

    @cached_property
    def _constants(self) -> Array:
        """What is free of the shape, along a first axis, so that no node computes it again."""
        facts, a0 = self.model.records.facts, self.n0 + 1
        exact, log_times = facts.exact[self.record], facts.log_times[self.record]
        log_divisor = (
            np.where(self.is_flat, 0.0, special.gammaln(a0)) + exact * self.log_reference + log_times
        )
        return array([a0, exact, log_times, log_divisor, special.gammaln(a0 + exact)])

    def at(self, members: Array, u: Array, power: Values | None = None) -> Slices:
        """The arguments broadcast to flat slices. The density may be multiplied by λ to some `power`."""
        records, shape, record = self.model.records, np.exp(u), self.record[members]
        a0, exact, log_times, log_divisor, log_gamma = self._constants.take(members, axis=1)
        log_b0, log_exposure = self.log_b0(members, shape), records.log_exposure(record, u)
        excess = log_exposure - log_b0
        lesser = np.log1p(np.exp(-np.minimum(np.abs(excess), 700)))
        log_b = np.maximum(log_b0, log_exposure) + lesser
        of_prior = -a0 * (np.maximum(excess, 0) + lesser)  # log(b0 / b) keeps its digits in this way
        if self.is_flat.any():
            of_prior = np.where(self.is_flat[members], -a0 * log_b - u, of_prior)
        of_failures = exact * (u - log_b) + shape * log_times
        log_factor = self.model.shape.log_density(u) + of_prior + of_failures - log_divisor
        a = a0 + exact
        if power is not None:
            a, log_factor, log_gamma = a + power, log_factor - power * log_b, special.gammaln(a + power)
        spread = np.broadcast_arrays(shape, a, log_b, record, log_factor, log_gamma)
        shape, a, log_b, record, log_factor, log_gamma = (each.ravel() for each in spread)
        return Slices(shape, Rates(a, log_b, shape, records, record), log_factor, log_gamma)

    def bulk(self, log_density: Callable[[Array, Array], Array] | None = None) -> tuple[Array, Array]:
        """The range of u in which each posterior lies, or each of these other densities.

        Probes span the range, which then shrinks to one probe beyond those within `DEPTH` of the highest.
        """
        prior, unsettled = self.model.shape, np.arange(len(self))
        low, high = np.full(len(self), math.log(prior.lower)), np.full(len(self), math.log(prior.upper))
        for _ in range(0 if prior.is_known else _ZOOMS):
            u = blend(low[unsettled, None], high[unsettled, None], _PROBES)
            if log_density:
                logs = log_density(np.repeat(unsettled, len(_PROBES)), u.ravel())
            else:
                logs = self.at(unsettled[:, None], u).log_density(rough=True)
            logs = logs.reshape(u.shape)
            if np.isnan(logs).any():
                raise SearchError(
                    "A posterior could not be computed: the inputs lie beyond floating-point range."
                )
            matters, end = logs >= logs.max(axis=1, keepdims=True) - DEPTH, len(_PROBES) - 1
            first = np.maximum(matters.argmax(axis=1) - 1, 0)
            last = np.minimum(end + 1 - matters[:, ::-1].argmax(axis=1), end)
            each = np.arange(len(u))
            low[unsettled], high[unsettled] = u[each, first], u[each, last]
            if not len(unsettled := unsettled[last - first < end / 2]):
                break
        return low, high

    def log_integral(self, log_f: Callable[[Array, Array], Array], adaptive: bool = True) -> Array:
        """Of `f(members, u)` over the prior's range, wherever it lies in that.

        Unless `adaptive`, one Gauss rule is used. That gives a few digits even of an `f` that is rough.
        """
        prior = self.model.shape
        if prior.is_known:
            return log_f(np.arange(len(self)), np.full(len(self), math.log(prior.lower)))

        def on_panels(members: Array, u: Array) -> Array:
            members, u = np.broadcast_arrays(members, u)
            return np.maximum(log_f(members.ravel(), u.ravel()), -1e300).reshape(u.shape)

        low, high = self.bulk(log_f)
        if not adaptive:
            nodes, weights = special.roots_legendre(_QUICK_NODES)
            logs = on_panels(
                np.arange(len(self))[:, None], blend(low[:, None], high[:, None], (nodes + 1) / 2)
            )
            return array(special.logsumexp(logs, b=weights / 2, axis=1) + np.log(high - low))
        return log_integrals(on_panels, blend(low[:, None], high[:, None], _PROBES[::4]))


@cache
def _templates() -> tuple[Ragged, Array, Array]:
    """Nodes and weights on (0, 1): the midpoint rule of each size, and then the Gauss-Legendre rule."""
    even = [((np.arange(size) + 0.5) / size, np.full(size, 1 / size)) for size in _SIZES]
    gauss = [((x + 1) / 2, weights / 2) for x, weights in map(special.roots_legendre, _SIZES)]
    nodes, weights = zip(*even, *gauss, strict=True)
    return Ragged.of_lengths(np.tile(_SIZES, 2)), np.concatenate(nodes), np.concatenate(weights)


Drift = Callable[[Array, Slices], tuple[Array, Values]]  # a quantity's centre and width in some slices


def _choose_templates(
    members: Members, own: Array, u: Array, drifts: Sequence[Drift], all_matters: bool = False
) -> tuple[Array, Array]:
    """For some members, the template that spans the probes `u`, and the log density there less its peak.

    Given the shape, a B-life far beyond the data is known much better than it is overall. Its distribution
    function is then a steep step in u, which the nodes must resolve as well as the density of u itself.
    Where that density dies away at both ends the nodes are even, and otherwise Gauss's.
    """
    slices, owner = members.at(own[:, None], u), np.repeat(own, len(_PROBES))
    logs = slices.log_density(rough=True).reshape(len(own), len(_PROBES))
    logs -= logs.max(axis=1, keepdims=True)

    def in_widths(drift: Drift) -> Array:
        centre, width = (part.reshape(logs.shape) for part in np.broadcast_arrays(*drift(owner, slices)))
        return array(np.diff(centre) ** 2 / (width[:, 1:] * width[:, :-1]))

    # Per step between probes, squared: the drift, the change of width, and the density's bend.
    steps = np.max([in_widths(drift) for drift in drifts], axis=0) + (3 * np.diff(u)) ** 2
    bend = np.abs(np.diff(logs, 2))
    steps += np.hstack([bend, bend[:, -1:]])
    if not all_matters:  # less mass needs fewer digits
        steps *= np.clip(1 + np.maximum(logs[:, 1:], logs[:, :-1]) / 14, 0, 1)
    wanted = (len(_PROBES) - 1) * np.sqrt(np.nan_to_num(steps).max(axis=1)) / _STEP
    is_cut = all_matters | (np.maximum(logs[:, 0], logs[:, -1]) > 2 - DEPTH)
    wanted = np.where(is_cut, wanted * np.pi / 2 + 6, wanted + 4)
    return np.minimum(np.searchsorted(_SIZES, wanted), len(_SIZES) - 1) + is_cut * len(_SIZES), logs


class Rule(NamedTuple):
    """Nodes in u for each member, in flat arrays."""

    runs: Ragged
    member: Array
    u: Array
    log_width: Array

    @classmethod
    def of(cls, members: Members, drifts: Sequence[Drift], tilt: int = 0) -> "Rule":
        """With as many nodes as some quantities need.

        With a `tilt`, it also serves the quantities' powers up to that one, where they are small. Their means
        may come from shapes that have next to no weight.
        """

        def tilted(drift: Drift, own: Array, u: Array) -> Array:
            slices = members.at(own, u)
            return array(slices.log_density(rough=True) + tilt * np.minimum(drift(own, slices)[0], 0))

        prior, count = members.model.shape, len(members)
        low, high = np.full(count, math.log(prior.lower)), np.full(count, math.log(prior.upper))
        if prior.is_known:
            return cls(Ragged.of_lengths(np.ones(count)), np.arange(count), low, np.zeros(count))
        narrow, template = np.arange(count), np.zeros(count, np.intp)
        if prior.is_flat and not tilt:  # small samples fill its range, and so need no search for their bulk
            u = blend(math.log(prior.lower), math.log(prior.upper), _PROBES)
            template, logs = _choose_templates(members, narrow, u, drifts)
            narrow = np.flatnonzero(~(logs[:, [1, -2]] >= -DEPTH).all(axis=1))
        if len(narrow):
            low[narrow], high[narrow] = members.take(narrow).bulk()
            for drift in drifts if tilt else ():
                tilted_low, tilted_high = members.bulk(partial(tilted, drift))
                low, high = np.minimum(low, tilted_low), np.maximum(high, tilted_high)
            u = blend(low[narrow, None], high[narrow, None], _PROBES)
            template[narrow], _ = _choose_templates(members, narrow, u, drifts, all_matters=bool(tilt))

        runs, nodes, weights = _templates()
        member, at, firsts = runs.spread(template)
        u = blend(low[member], high[member], nodes[at])
        return cls(Ragged(np.append(firsts, len(at))), member, u, np.log(weights[at] * (high - low)[member]))
