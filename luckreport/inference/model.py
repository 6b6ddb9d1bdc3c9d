"""A set of priors with its data, and the bounds that follow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce, wraps
from itertools import pairwise
from typing import Any, Concatenate, ParamSpec

import numpy as np
from numpy.typing import ArrayLike

from luckreport.datasets.sample import Sample
from luckreport.errors import LuckError
from luckreport.families import Family
from luckreport.families.base import State
from luckreport.families.rows import RowError
from luckreport.inference.bounds import Bounds, Member
from luckreport.inference.engine import EITHER_EDGE, INSIDE, PEAKED, Arm, Quantity, both_sides, extreme
from luckreport.numerics.arrays import Array, Mask, Values, array, quiet
from luckreport.numerics.events import Event
from luckreport.numerics.law import Law
from luckreport.numerics.roots import outermost_root
from luckreport.priors.region import PriorSet

NO_DATA = Sample.of(0.0, 0.0)
_KINK_STEPS = array([-0.8, -0.2, -0.03, -3e-3, 0, 1e-4, 3e-3, 0.03, 0.2, 0.8])  # in log n0

Arguments = ParamSpec("Arguments")
Method = Callable[Concatenate["Model", Arguments], Bounds]


def state_of(member: Member, sample: Sample) -> State:
    return State(member.n0, member.tau0, member.sd0, *sample[:4])


def towards(probability: Array, upper: Array, distance: Values) -> Array:
    """For a supremum: where a probability underflows, lead the search towards its event."""
    return np.where(upper & (probability <= 0), -np.nan_to_num(np.abs(distance)), probability)


def _per_constant(method: Method[Arguments]) -> Method[Arguments]:
    """The search takes one family at a time, so an array of known constants is run choice by choice."""

    @wraps(method)
    def run(model: "Model", /, *args: Any, **named: Any) -> Bounds:
        if not model.family.known_shape:
            return method(model, *args, **named)
        given = [part for part in (*args, *named.values()) if not isinstance(part, Event)]
        shape = np.broadcast_shapes(model.family.known_shape, *map(np.shape, [*model.arm(1).arrays, *given]))
        found = np.empty((10, np.prod(shape)))

        def cut(part: Any, rows: Array) -> Any:
            return (
                part
                if isinstance(part, Event) or not np.ndim(part)
                else np.broadcast_to(part, shape).flat[rows]
            )

        for family, rows in model.family.variants(shape):
            own: Any = [replace(model._rows(shape, rows), family=family), *(cut(part, rows) for part in args)]
            keys: Any = {key: cut(part, rows) for key, part in named.items()}
            found[:, rows] = np.vstack(method(*own, **keys))
        lower, upper, *at = found.reshape(10, *shape)
        return Bounds(lower, upper, Member(*at[:4]), Member(*at[4:]))

    return run


@dataclass(frozen=True, repr=False)
class Model:
    """A set of conjugate priors, updated with data or not.

    Each method returns `Bounds` over the whole set. Arrays in the prior, the data and the arguments
    broadcast.
    """

    family: Family
    prior: PriorSet
    sample: Sample = field(default=NO_DATA)

    def update(
        self,
        *,
        n: ArrayLike | None = None,
        mean: ArrayLike | None = None,
        tau: ArrayLike | None = None,
        values: ArrayLike | None = None,
        sd: ArrayLike | None = None,
    ) -> "Model":
        """Add data: `n` with the `mean` or the sum `tau` of the statistic, or raw `values`.

        The last axis of `values` runs over observations. `sd` is the sample's, for `normal_unknown_sd`.
        """
        try:
            new = self._sample(n, mean, tau, values, sd)
        except RowError as error:
            raise LuckError(f"Bad {error.role}: {error}.") from None
        old = self.sample
        ss = old.ss + new.ss
        if self.family.free_spread:
            ss = ss + np.nan_to_num((old.mean - new.mean) ** 2) * old.n * new.n / np.maximum(old.n + new.n, 1)
        return replace(self, sample=Sample.of(old.n + new.n, old.tau + new.tau, ss))

    @quiet
    def _sample(self, *given: ArrayLike | None) -> Sample:
        n, mean, tau, values, sd = (None if part is None else array(part) for part in given)
        if not all(np.isfinite(part).all() for part in (n, mean, tau, values, sd) if part is not None):
            raise LuckError("The data hold nan or inf. Remove those entries.")
        if values is not None and all(part is None for part in (n, mean, tau, sd)):
            x = np.atleast_1d(values)
            t = self._statistics(x)
            gaps = t - t.sum(axis=-1, keepdims=True) / max(x.shape[-1], 1)
            return Sample.of(x.shape[-1], t.sum(axis=-1), (gaps**2).sum(axis=-1))
        if values is not None or n is None or (mean is None) == (tau is None):
            raise LuckError("Give n with mean, n with tau, or values.")
        if (sd is None) == self.family.free_spread:
            raise LuckError("Give sd with a summary for normal_unknown_sd, and for no other family.")
        mean = np.where(n > 0, array(tau) / n, array(tau)) if mean is None else mean
        rows = self.family.read_summary({"n": n, "mean": mean, "sd": array(sd)})
        if tau is not None and ((n == 0) & (tau != 0)).any() and not self.family.censoring:
            raise LuckError("With n = 0, tau must be 0 for this family.")
        return Sample.of(rows.n, rows.tau if tau is None else np.where(n > 0, rows.tau, tau), rows.ss)

    def _statistics(self, x: Array) -> Array:
        if not self.family.known_shape:
            return self.family.read_values({"values": x.ravel()}).tau.reshape(x.shape)
        shape = np.broadcast_shapes(x.shape[:-1], self.family.known_shape)
        t = np.broadcast_to(x, (*shape, x.shape[-1])).reshape(np.prod(shape), -1).copy()
        for family, rows in self.family.variants(shape):
            t[rows] = replace(self, family=family)._statistics(t[rows])
        return t.reshape(*shape, -1)

    @_per_constant
    def mean(self) -> Bounds:
        """Of the reported parameter; inf where its distribution has no finite mean."""
        return self.bound(lambda s, _: self.family.posterior(s).mean(), self.order())

    @_per_constant
    def sd(self) -> Bounds:
        return self.bound(lambda s, _: self.family.posterior(s).sd(), INSIDE)

    def median(self) -> Bounds:
        return self.quantile(0.5)

    @_per_constant
    def quantile(self, p: ArrayLike) -> Bounds:
        return self.bound(lambda s, _, p: self.family.posterior(s).quantile(p), self.order(), _share(p, "p"))

    @_per_constant
    def cdf(self, x: ArrayLike) -> Bounds:
        """The lower and upper probability that the parameter is at most `x`."""
        return self.bound(lambda s, _, x: self.family.posterior(s).tail(x, False), self.order(-1), array(x))

    @quiet
    @_per_constant
    def hdi(self, level: ArrayLike = 0.95) -> Bounds:
        """The union of the highest-density intervals."""

        def end(state: State, upper: Array, level: Array) -> Array:
            return np.where(upper, *self.family.posterior(state).hdi(level)[::-1])

        level, order = _share(level, "level"), self.order() if self.family.ordered_hdi else INSIDE
        union = self.bound(end, order, level)
        for pieces, near in self._around_kinks(np.ndim(union.lower)):
            found = replace(self, prior=pieces).bound(end, order, level, where=near)
            union = reduce(Bounds.joined, map(found.take, range(len(found.lower))), union)
        return union

    @_per_constant
    def central(self, level: ArrayLike = 0.95) -> Bounds:
        """The union of the equal-tailed intervals."""
        tail = (1 - _share(level, "level")) / 2
        return self.bound(lambda s, upper, p: self.family.posterior(s).quantile(p, upper), self.order(), tail)

    @_per_constant
    def probability(self, event: Event, size: float | None = None) -> Bounds:
        """Of an event for the parameter or, given a `size`, for that much future data."""
        order = PEAKED if not event.side else self.order(event.side, future=size is not None)

        def chance(state: State, upper: Array) -> Array:
            law = self.law(state, size)
            found = law.probability(event)
            return found if event.side else towards(found, upper, law.centre() - event.lower)

        bounds = self.bound(chance, order)
        return bounds._replace(upper=np.maximum(bounds.upper, 0))

    @_per_constant
    def predictive_cdf(self, x: ArrayLike, size: float = 1.0) -> Bounds:
        order = self.order(-1, future=True)
        return self.bound(lambda s, _, x: self.family.predictive(s, size).tail(x, False), order, array(x))

    @_per_constant
    def predictive_interval(self, level: ArrayLike = 0.95, size: float = 1.0) -> Bounds:
        """The union of the central intervals for the next observation."""
        tail = (1 - _share(level, "level")) / 2
        if self.family.discrete:
            return self._count_interval(tail, size)
        order = self.order(future=True)
        return self.bound(lambda s, upper, p: self.family.predictive(s, size).quantile(p, upper), order, tail)

    @_per_constant
    def y(self) -> Bounds:
        """The main parameter: y0 before data, yn after."""
        exists: Mask = True
        for region in self.prior.regions:
            exists = exists & (region.weight * region.knots[-1] + self.sample.n > 0)
        arm = self.arm(1)
        values, (members,) = extreme([arm], lambda s, _: s.yn, both_sides(*arm.arrays), defined=exists)
        return Bounds.of(values, members)

    # The rest serves the other inference modules.

    def law(self, state: State, size: float | None) -> Law:
        return self.family.posterior(state) if size is None else self.family.predictive(state, size)

    def order(self, sign: int = 1, future: bool = False) -> int:
        """How y0 moves a quantity that rises (`sign` 1) or falls with the parameter or with future data."""
        if not self.family.ordered:
            return INSIDE
        return (
            sign * (self.family.next_direction if future else self.family.parameter.direction) or EITHER_EDGE
        )

    def arm(self, order: int) -> Arm:
        return Arm(self.prior, self.sample, order)

    def proper(self) -> Mask:
        """Where every member is a distribution, or the limit of some at the edge of the set."""
        proper: Mask = True
        for region in self.prior.regions:
            for s in () if region.has_y0 else region.knots:
                state = State(region.weight * s, s * region.parameters[0], np.nan, *self.sample[:4])
                proper = proper & self.family.is_proper(state)
        return proper

    def bound(self, f: Quantity, order: int, *args: Values, where: Mask = True) -> Bounds:
        arm = self.arm(order)
        sides = both_sides(*arm.arrays, *args)
        values, (members,) = extreme([arm], f, sides, *args, defined=self.proper() & where)
        return Bounds.of(values, members)

    def _around_kinks(self, dimensions: int) -> Iterator[tuple[PriorSet, Mask]]:
        """Where both shapes of a beta are small and one is near 1, an end of its HDI dips within a range of
        n0 too short for the scan to see. These are ever shorter parts of the set there, on a new first axis.
        """
        if self.family.posterior(State(1.0, 0.5, 1.0)).hdi_kink(False) is None:
            return
        steps = np.exp(_KINK_STEPS).reshape(-1, *[1] * dimensions)

        def nearness(state: State, upper: Array) -> Array:
            return np.where(upper, -1, 1) * np.abs(array(self.family.posterior(state).hdi_kink(upper)))

        for region in (region for region in self.prior.regions if region.has_y0):
            for first, last in pairwise(region.knots):
                if not np.any(small := (first + self.sample.n < 6) & (first < last)):
                    continue
                nearest = replace(self, prior=region.between(first, last)).bound(
                    nearness, self.order(), where=small
                )
                for gap, member in zip(nearest[:2], nearest[2:], strict=True):
                    if np.any(near := (np.abs(gap) < 0.5) & (member.n0 + self.sample.n < 6)):
                        cuts = np.clip(np.where(near, member.n0, first) * steps, first, last)
                        yield region.between(cuts[:-1], cuts[1:]), near

    @quiet
    def _count_interval(self, tail: Array, size: float) -> Bounds:
        # A count's quantile is a step function of the prior, so the search is on the smooth cdf instead.
        centres = self.bound(
            lambda s, *_: self.family.predictive(s, size).centre(), self.order(future=True), tail
        )
        members = array([*zip(centres.lower_at, centres.upper_at, strict=True)])
        shape, valid = members.shape[1:], np.flatnonzero(~np.isnan(members[0]))
        high, p = (np.broadcast_to(part, shape).ravel()[valid] for part in (both_sides(centres.lower), tail))
        model, members = self._rows(shape, valid), members.reshape(4, -1)

        def quantile(member: Member, rows: Array) -> Array:
            state = state_of(member, model._rows(valid.shape, rows).sample)
            return self.family.predictive(state, size).quantile(p[rows], high[rows])

        def reach(state: State, upper: Array, k: Array) -> Array:
            return np.where(upper, 1, -1) * self.family.predictive(state, size).tail(k, ~upper)

        def challenge(rows: Array, k: Array) -> Array:
            arm, low = model._rows(valid.shape, rows).arm(self.order(-1, future=True)), ~high[rows]
            value, (worst,) = extreme([arm], reach, low, k - low)
            beyond = np.where(low, value >= p[rows] * (1 - 1e-12), -value > p[rows] * (1 + 1e-12))
            members[:, valid[rows[beyond]]] = worst.take(beyond)
            k[beyond] = quantile(worst.take(beyond), rows[beyond])
            return k

        ends = np.full(members.shape[1], np.nan)
        start = quantile(Member(*members[:, valid]), np.arange(len(valid)))
        ends[valid] = outermost_root(start, np.where(high, 1, -1), challenge)
        return Bounds.of(ends.reshape(shape), Member(*members.reshape(4, *shape)))

    def _rows(self, shape: tuple[int, ...], rows: Array) -> "Model":
        """Some rows of this model, once it is broadcast to `shape` and flattened."""

        def cut(part: Values) -> Array:
            return np.broadcast_to(part, shape).ravel()[rows]

        return Model(self.family, self.prior.cut(cut), Sample(*map(cut, self.sample)))

    def __repr__(self) -> str:
        def brief(*parts: Values) -> str:
            return ", ".join(np.array2string(array(part), precision=6, threshold=4) for part in parts)

        region = self.prior.regions[0]
        ends = (
            (region.knots, region.parameters) if self.prior.is_rectangle else (self.prior.n0, self.prior.y0)
        )
        prior = f"n0=({brief(*ends[0])}), y0=({brief(*ends[1])})"
        data = "" if self.sample is NO_DATA else f", n={brief(self.sample.n)}, tau={brief(self.sample.tau)}"
        return f"Model({self.family.name!r}, parameter={self.family.parameter_name!r}, {prior}{data})"


def _share(value: ArrayLike, name: str) -> Array:
    share = array(value)
    if not ((share > 0) & (share < 1)).all():
        raise LuckError(f"{name} must lie strictly between 0 and 1, as in 0.95.")
    return share
