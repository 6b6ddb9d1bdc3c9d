"""One set of conjugate priors, for use from Python."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from luckreport.datasets.arrays import sample_from
from luckreport.datasets.sample import NO_DATA, Sample
from luckreport.errors import LuckError
from luckreport.families import ConjugateFamily
from luckreport.families.rows import RowError
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.events import Event
from luckreport.posteriors import ConjugateSet, conjugate_set
from luckreport.priors.region import PriorSet
from luckreport.search.bounds import Bounds, brief


@dataclass(frozen=True, repr=False)
class Model:
    """A set of conjugate priors, updated with data or not. `luckreport.model` makes one.

    Each method returns `Bounds` over the whole set. Arrays in the prior, the constants, the data and the
    arguments broadcast to the shape of the bounds. The examples use Walter's set, with 12 successes in 16.

    >>> import luckreport
    >>> luckreport.model("binomial", n0=(1, 8), y0=(0.7, 0.8)).update(n=16, tau=12)
    Model('binomial', parameter='probability', n0=(1., 8.), y0=(0.7, 0.8), n=16., tau=12.)
    """

    family: ConjugateFamily
    prior: PriorSet
    sample: Sample = NO_DATA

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

        >>> import luckreport
        >>> prior = luckreport.model("poisson", n0=2, y0=(1, 3))
        >>> prior.update(values=[4, 0]).update(n=6, mean=1).y()
        Bounds(lower=1.2, upper=1.6)
        """
        try:
            added = sample_from(self.family, n=n, mean=mean, tau=tau, values=values, sd=sd)
        except RowError as error:
            raise LuckError(f"Bad {error.role}: {error}.") from None
        return replace(self, sample=added if self.sample is NO_DATA else self.sample.plus(added))

    def y(self) -> Bounds:
        """The expectation of the statistic: y0 before data, yn after.

        >>> import luckreport
        >>> luckreport.model("binomial", n0=(1, 8), y0=(0.7, 0.8)).update(n=16, tau=12).y()
        Bounds(lower=0.733333, upper=0.766667)
        """
        return self._bounds(ConjugateSet.y)

    def mean(self) -> Bounds:
        """Of the reported parameter; inf where its distribution has no finite mean.

        >>> import luckreport
        >>> mean = luckreport.model("poisson", n0=(1, 9), y0=2).update(n=1, tau=12).mean()
        >>> mean, mean.upper_at
        (Bounds(lower=3., upper=7.), Member(n0=1., y0=2., tau0=2.))
        """
        return self._bounds(ConjugateSet.mean)

    def sd(self) -> Bounds:
        """The standard deviation of the reported parameter.

        >>> import luckreport
        >>> luckreport.model("normal", n0=(4, 25), y0=0, known={"sd": 10}).sd()
        Bounds(lower=2., upper=5.)
        """
        return self._bounds(ConjugateSet.sd)

    def median(self) -> Bounds:
        """The same as `quantile(0.5)`."""
        return self.quantile(0.5)

    def quantile(self, p: ArrayLike) -> Bounds:
        """The value that the parameter stays below with probability `p`.

        >>> import luckreport
        >>> luckreport.model("binomial", n0=2, y0=0.5).quantile([0.1, 0.9])
        Bounds(lower=[0.1 0.9], upper=[0.1 0.9])
        """
        return self._bounds(ConjugateSet.quantile, _share(p, "p"))

    def cdf(self, x: ArrayLike) -> Bounds:
        """The lower and upper probability that the parameter is at most `x`.

        >>> import luckreport
        >>> luckreport.model("normal", n0=1, y0=(0, 1), known={"sd": 1}).cdf(1)
        Bounds(lower=0.5, upper=0.841345)
        """
        return self._bounds(ConjugateSet.cdf, array(x))

    def hdi(self, level: ArrayLike = 0.95) -> Bounds:
        """The union of the highest-density intervals.

        >>> import luckreport
        >>> luckreport.model("normal", n0=(1, 4), y0=(0, 1), known={"sd": 1}).hdi()
        Bounds(lower=-1.959964, upper=2.959964)
        """
        return self._bounds(ConjugateSet.hdi, _share(level, "level"))

    def central(self, level: ArrayLike = 0.95) -> Bounds:
        """The union of the equal-tailed intervals.

        >>> import luckreport
        >>> luckreport.model("binomial", n0=2, y0=0.5).central(0.9)
        Bounds(lower=0.05, upper=0.95)
        """
        return self._bounds(ConjugateSet.central, _share(level, "level"))

    def probability(self, event: Event, size: float | None = None) -> Bounds:
        """Of an event for the parameter or, given a `size`, for that much future data.

        That is their total if they are counts, and their mean if they are measurements.

        >>> import luckreport
        >>> flat = luckreport.model("binomial", n0=2, y0=0.5)
        >>> flat.probability(luckreport.Event(lower=0.75))
        Bounds(lower=0.25, upper=0.25)
        >>> flat.probability(luckreport.Event(lower=8), size=9)
        Bounds(lower=0.2, upper=0.2)
        """
        if size is not None:
            self._check_size(size)
        if not event.lower <= event.upper:
            raise LuckError("An event needs its lower end first, and no nan.")
        return self._bounds(lambda posteriors: posteriors.probability(event, size))

    def predictive_cdf(self, x: ArrayLike, size: float = 1.0) -> Bounds:
        """The lower and upper probability that future data, as in `probability`, are at most `x`.

        >>> import luckreport
        >>> luckreport.model("binomial", n0=(1, 8), y0=(0.7, 0.8)).predictive_cdf(0)
        Bounds(lower=0.2, upper=0.3)
        """
        self._check_size(size)
        return self._bounds(lambda posteriors, x: posteriors.predictive_cdf(x, size), array(x))

    def predictive_interval(self, level: ArrayLike = 0.95, size: float = 1.0) -> Bounds:
        """The union of the central intervals for future data, as in `probability`.

        >>> import luckreport
        >>> luckreport.model("binomial", n0=2, y0=0.5).predictive_interval(0.95, size=99)
        Bounds(lower=2., upper=97.)
        """
        self._check_size(size)
        level = _share(level, "level")
        return self._bounds(lambda posteriors, level: posteriors.predictive_interval(level, size), level)

    def _bounds(self, ask: Callable[..., Bounds], *args: Array) -> Bounds:
        """A search takes one family at a time, so an array of known constants is run choice by choice."""
        posteriors = conjugate_set(self.family, self.prior, self.sample)
        if not self.family.known_shape:
            return ask(posteriors, *args)
        shape = np.broadcast_shapes(self.family.known_shape, *map(np.shape, [*posteriors.arrays, *args]))
        parts, places = [], []
        for family, rows in self.family.variants(shape):
            own_args = (np.broadcast_to(arg, shape).flat[rows] for arg in args)
            parts.append(ask(replace(posteriors.cut(shape, rows), family=family), *own_args))
            places.append(rows)
        return Bounds.concatenate(parts).take(np.argsort(np.concatenate(places)).reshape(shape))

    def _check_size(self, size: float) -> None:
        if np.ndim(size) or not 0 < size < np.inf or (self.family.whole_n and size % 1):
            kind = "whole number" if self.family.whole_n else "number"
            raise LuckError(f"size is one {kind} above 0: how much future data there will be.")

    def __repr__(self) -> str:
        def span(ends: tuple[Values, ...]) -> str:
            return f"({', '.join(map(brief, ends))})"

        (region,) = self.prior.regions
        text = f"{self.family.name!r}, parameter={self.family.parameter_name!r}"
        text += f", n0={span(region.knots)}, y0={span(region.parameters)}"
        if self.sample is not NO_DATA:
            text += f", n={brief(self.sample.n)}, tau={brief(self.sample.tau)}"
        return f"Model({text})"


def _share(value: ArrayLike, name: str) -> Array:
    share = array(value)
    if not ((share > 0) & (share < 1)).all():
        raise LuckError(f"{name} must lie strictly between 0 and 1, as in 0.95.")
    return share
