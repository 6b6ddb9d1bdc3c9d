"""A set of priors with its data, and the bounds that follow."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import numpy as np
from numpy.typing import ArrayLike

from luckreport.datasets.sample import Sample
from luckreport.errors import LuckError
from luckreport.families.base import State
from luckreport.families.rows import RowError
from luckreport.inference.bounds import Bounds, Member
from luckreport.inference.engine import INSIDE, PEAKED, both_sides, extreme
from luckreport.inference.intervals import count_interval, hdi_union
from luckreport.inference.observe import sample_from
from luckreport.inference.setting import NO_DATA, Setting, towards
from luckreport.numerics.arrays import Array, Mask, Values, array
from luckreport.numerics.events import Event

Arguments = ParamSpec("Arguments")
Method = Callable[Concatenate["Model", Arguments], Bounds]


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
            own: Any = [replace(model.cut(shape, rows), family=family), *(cut(part, rows) for part in args)]
            keys: Any = {key: cut(part, rows) for key, part in named.items()}
            found[:, rows] = np.vstack(method(*own, **keys))
        lower, upper, *at = found.reshape(10, *shape)
        return Bounds(lower, upper, Member(*at[:4]), Member(*at[4:]))

    return run


@dataclass(frozen=True, repr=False)
class Model(Setting):
    """A set of conjugate priors, updated with data or not.

    Each method returns `Bounds` over the whole set. Arrays in the prior, the data and the arguments
    broadcast.
    """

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

        The last axis of `values` runs over observations; a DataFrame of one column is one dataset.
        `sd` is the sample's, for `normal_unknown_sd`.
        """
        try:
            new = sample_from(self.family, n, mean, tau, values, sd)
        except RowError as error:
            raise LuckError(f"Bad {error.role}: {error}.") from None
        old = self.sample
        ss = old.ss + new.ss
        if self.family.free_spread:
            ss = ss + np.nan_to_num((old.mean - new.mean) ** 2) * old.n * new.n / np.maximum(old.n + new.n, 1)
        return replace(self, sample=Sample.of(old.n + new.n, old.tau + new.tau, ss))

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

    @_per_constant
    def hdi(self, level: ArrayLike = 0.95) -> Bounds:
        """The union of the highest-density intervals."""
        return hdi_union(self, _share(level, "level"))

    @_per_constant
    def central(self, level: ArrayLike = 0.95) -> Bounds:
        """The union of the equal-tailed intervals."""
        tail = (1 - _share(level, "level")) / 2
        return self.bound(lambda s, upper, p: self.family.posterior(s).quantile(p, upper), self.order(), tail)

    @_per_constant
    def probability(self, event: Event, size: float | None = None) -> Bounds:
        """Of an event for the parameter or, given a `size`, for that much future data.

        That is their total if they are counts, and their mean if they are measurements.
        """
        if size is not None:
            self._check_size(size)
        if not event.lower <= event.upper:
            raise LuckError("An event needs its lower end first, and no nan.")
        order = PEAKED if not event.side else self.order(event.side, future=size is not None)

        def chance(state: State, upper: Array) -> Array:
            law = self.law(state, size)
            found = law.probability(event)
            return found if event.side else towards(found, upper, law.centre() - event.lower)

        bounds = self.bound(chance, order)
        return bounds._replace(upper=np.maximum(bounds.upper, 0))

    @_per_constant
    def predictive_cdf(self, x: ArrayLike, size: float = 1.0) -> Bounds:
        """The lower and upper probability that future data, as in `probability`, are at most `x`."""
        self._check_size(size)
        order = self.order(-1, future=True)
        return self.bound(lambda s, _, x: self.family.predictive(s, size).tail(x, False), order, array(x))

    @_per_constant
    def predictive_interval(self, level: ArrayLike = 0.95, size: float = 1.0) -> Bounds:
        """The union of the central intervals for future data, as in `probability`."""
        self._check_size(size)
        tail = (1 - _share(level, "level")) / 2
        if self.family.discrete:
            return count_interval(self, tail, size)
        order = self.order(future=True)
        return self.bound(lambda s, upper, p: self.family.predictive(s, size).quantile(p, upper), order, tail)

    @_per_constant
    def y(self) -> Bounds:
        """The main parameter: y0 before data, yn after."""
        exists: Mask = True
        for region in self.prior.regions:
            if not region.has_y0:
                exists = exists & (region.n0_at(region.knots[0], self.sample.timed) + self.sample.n > 0)
        arm = self.arm(1)
        values, (members,) = extreme([arm], lambda s, _: s.yn, both_sides(*arm.arrays), defined=exists)
        return Bounds.of(values, members)

    def _check_size(self, size: float) -> None:
        if np.ndim(size) or not 0 < size < np.inf or (self.family.whole_n and size % 1):
            kind = "whole number" if self.family.whole_n else "number"
            raise LuckError(f"size is one {kind} above 0: how much future data there will be.")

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
