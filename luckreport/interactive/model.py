"""One set of priors, for use from Python."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from luckreport.analysis.plane import outlines
from luckreport.datasets.arrays import as_numbers
from luckreport.datasets.sample import NO_DATA, Sample
from luckreport.errors import LuckError, suggest
from luckreport.families import BaseFamily
from luckreport.inference.conflict import Conflict, graded
from luckreport.interactive.data import Data, in_order_of, read_data
from luckreport.interactive.describe import described
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.events import Event
from luckreport.posteriors import ConjugateSet, PosteriorSet, posterior_set
from luckreport.posteriors.base import HasHdi
from luckreport.priors.sets import PriorSet
from luckreport.search.bounds import Bounds

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from luckreport.figures.overlays import Overlay


@dataclass(frozen=True, repr=False)
class Model:
    """A prior or a set of priors, updated with data or not. `luckreport.model` makes one.

    Each method returns `Bounds` over the whole set. Arrays in the prior, the constants, the data and the
    arguments broadcast to the shape of the bounds.

    >>> import luckreport
    >>> luckreport.model("binomial", beta={"a": 6, "b": 2}).update(successes=0, trials=16)
    Beta(6, 2) → Beta(6, 18)
    >>> luckreport.model("binomial", n0=(1, 8), y0=(0.7, 0.8)).update(n=16, tau=12)
    Beta priors with n0 1 to 8 and y0 0.7 to 0.8 → n 17 to 24 and y 0.7333 to 0.7667
    """

    family: BaseFamily
    prior: PriorSet
    sample: Sample = NO_DATA
    groups: tuple[str, ...] = ()  # after an update with `by`, in the order of the bounds' entries
    categories: tuple[str, ...] = ()
    statement: str = ""  # the prior's keys, as they were given
    roles: frozenset[str] = frozenset()  # those of its data so far

    def update(self, frame: Any = None, /, **roles: Any) -> "Model":
        """Add data, in the roles of a scenario's dataset. With a DataFrame first, roles name its columns.

        `n` with `mean` or `tau` may be arrays, for as many datasets. So may `values`, whose last axis runs
        over the observations. Arrays in other roles are the rows of one dataset, or of the groups in `by`.

        >>> import luckreport
        >>> prior = luckreport.model("poisson", n0=2, y0=(1, 3))
        >>> prior.update(values=[4, 0]).update(events=6, exposure=6).y()
        Bounds(lower=1.2, upper=1.6)
        """
        roles = {role: given for role, given in roles.items() if given is not None}
        family, keys = self._family_for(roles), self.roles.union(roles)
        copy.copy(family).speak_as_data_do(keys)  # refuses successes on top of failures
        added, groups = read_data(family, self.categories, frame, roles)
        if self.groups:
            added = in_order_of(self.groups, Data(added, groups))
        return replace(
            self, family=family, sample=self._with(added), groups=self.groups or groups, roles=keys
        )

    def _family_for(self, roles: dict[str, Any]) -> BaseFamily:
        """Inspections call for a variant of the family that keeps its data whole."""
        family, kind = self.family, type(self.family).for_data(roles)
        if kind.has_statistic:
            return family
        if self.sample is not NO_DATA:
            raise LuckError("With an unknown shape, or with after and before, give all rows in one update.")
        if not family.has_statistic:
            return family
        if not self.prior.is_conjugate or family.known_shape:
            raise LuckError("Data with after and before take conjugate priors, and one known shape.")
        inspected: BaseFamily = kind(family.parameter_name, family.known)
        return inspected

    def _with(self, added: Sample) -> Sample:
        if self.sample is NO_DATA:
            return added
        if self.categories:  # their counts have an axis more, and no squared deviations
            return Sample.of(self.sample.n + added.n, self.sample.tau + added.tau)
        return self.sample.plus(added)

    def category(self, *names: str) -> "Model":
        """For the categorical family: the model of one category's share, or of several together.

        >>> import luckreport
        >>> dice = luckreport.model("categorical", dirichlet={"low": 1, "middle": 1, "high": 1})
        >>> dice.update(counts={"low": 5, "high": 2}).category("high")
        Beta(1, 2) → Beta(3, 7)
        """
        for name in names or [""]:
            if name not in self.categories:
                raise LuckError(f"There is no category '{name}'. {suggest(name, self.categories)}")
        chosen = sorted({self.categories.index(name) for name in names})
        sample = NO_DATA if self.sample is NO_DATA else self.sample.marginal(chosen)
        return Model(self.family.component, self.prior.marginal(chosen), sample, self.groups)

    def y(self) -> Bounds:
        """The expectation of the statistic: y0 before data, yn after.

        >>> import luckreport
        >>> luckreport.model("binomial", n0=(1, 8), y0=(0.7, 0.8)).update(n=16, tau=12).y()
        Bounds(lower=0.733333, upper=0.766667)
        """
        self._conjugate("y")
        return self._bounds(ConjugateSet.y)

    def mean(self) -> Bounds:
        """Of the reported parameter; inf where its distribution has no finite mean.

        >>> import luckreport
        >>> mean = luckreport.model("poisson", n0=(1, 9), y0=2).update(n=1, tau=12).mean()
        >>> mean, mean.upper_at
        (Bounds(lower=3., upper=7.), Member(n0=1., y0=2., tau0=2.))
        """
        return self._bounds(lambda posteriors: posteriors.mean())

    def sd(self) -> Bounds:
        """The standard deviation of the reported parameter.

        >>> import luckreport
        >>> luckreport.model("normal", n0=(4, 25), y0=0, known={"sd": 10}).sd()
        Bounds(lower=2., upper=5.)
        """
        return self._bounds(lambda posteriors: posteriors.sd())

    def median(self) -> Bounds:
        """The same as `quantile(0.5)`."""
        return self.quantile(0.5)

    def quantile(self, p: ArrayLike) -> Bounds:
        """The value that the parameter stays below with probability `p`.

        >>> import luckreport
        >>> luckreport.model("binomial", n0=2, y0=0.5).quantile([0.1, 0.9])
        Bounds(lower=[0.1 0.9], upper=[0.1 0.9])
        """
        return self._bounds(lambda posteriors, p: posteriors.quantile(p), _share(p, "p"))

    def cdf(self, x: ArrayLike) -> Bounds:
        """The lower and upper probability that the parameter is at most `x`.

        >>> import luckreport
        >>> luckreport.model("normal", n0=1, y0=(0, 1), known={"sd": 1}).cdf(1)
        Bounds(lower=0.5, upper=0.841345)
        """
        return self._bounds(lambda posteriors, x: posteriors.cdf(x), as_numbers(x))

    def density(self, x: ArrayLike) -> Bounds:
        """The lowest and highest density of the parameter at `x`. For a single prior they are equal.

        >>> import luckreport
        >>> luckreport.model("binomial", beta={"a": 2, "b": 1}).density(0.25)
        Bounds(lower=0.5, upper=0.5)
        """
        return self._bounds(lambda posteriors, x: posteriors.density(x), as_numbers(x))

    def hdi(self, level: ArrayLike = 0.95) -> Bounds:
        """The union of the highest-density intervals.

        >>> import luckreport
        >>> luckreport.model("normal", n0=(1, 4), y0=(0, 1), known={"sd": 1}).hdi()
        Bounds(lower=-1.959964, upper=2.959964)
        """
        if not isinstance(self._posteriors(), HasHdi):
            raise LuckError(
                "Under this prior the highest-density region may be in several pieces. Use central."
            )
        return self._bounds(lambda posteriors, level: posteriors.hdi(level), _share(level, "level"))

    def central(self, level: ArrayLike = 0.95) -> Bounds:
        """The union of the equal-tailed intervals.

        >>> import luckreport
        >>> luckreport.model("binomial", n0=2, y0=0.5).central(0.9)
        Bounds(lower=0.05, upper=0.95)
        """
        return self._bounds(lambda posteriors, level: posteriors.central(level), _share(level, "level"))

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
        return self._bounds(lambda posteriors, x: posteriors.predictive_cdf(x, size), as_numbers(x))

    def predictive_interval(self, level: ArrayLike = 0.95, size: float = 1.0) -> Bounds:
        """The union of the central intervals for future data, as in `probability`.

        >>> import luckreport
        >>> luckreport.model("binomial", n0=2, y0=0.5).predictive_interval(0.95, size=99)
        Bounds(lower=2., upper=97.)
        """
        self._check_size(size)
        level = _share(level, "level")
        return self._bounds(lambda posteriors, level: posteriors.predictive_interval(level, size), level)

    def conflict(self, alpha: float = 0.05) -> Conflict:
        """Between the priors and the data: its `grade`, `distance`, `tail_lower` and `tail_upper`.

        >>> import luckreport
        >>> conflict = luckreport.model("binomial", n0=(1, 8), y0=(0.7, 0.8)).update(n=16, tau=0).conflict()
        >>> print(conflict.grade, conflict.distance)
        partial 0.7
        """
        if self.sample is NO_DATA:
            raise LuckError("There are no data to conflict with yet. Call update first.")
        posteriors, level = self._posteriors(), float(_share(alpha, "alpha"))
        shape = np.broadcast_shapes(self.family.known_shape, *map(np.shape, posteriors.arrays))
        every = np.arange(np.prod(shape, dtype=int))
        variants = self.family.variants(shape) if self.family.known_shape else [(posteriors.family, every)]
        parts, places = [], []
        for family, rows in variants:
            # A grade is sought along one set's strengths, so an array of sets is taken one by one.
            for own in rows if any(map(np.ndim, self.prior.arrays)) else [rows]:
                one = replace(posteriors.cut(shape, own), family=family)
                parts.append(graded(replace(one, sample=Sample(*map(np.atleast_1d, one.sample))), level))
                places.append(np.atleast_1d(own))
        order = np.argsort(np.concatenate(places)).reshape(shape)
        return Conflict(*(np.concatenate(column)[order] for column in zip(*parts, strict=True)))

    def plot_sets(self, ax: "Axes | None" = None, *, label: str | None = None, color: Any = None) -> "Axes":
        """Draw the set in the plane of strength and expectation: open before the data, and filled after them.

        Like the other plots, it adds to `ax`, or to pyplot's current `Axes`, and returns that.
        """
        family = self._conjugate("The plane of n and y").family
        after = [] if self.sample is NO_DATA else outlines(self.prior, self._one().sample)
        before = outlines(self._one().prior, NO_DATA)
        return self._overlay(ax, label, color).sets(before, after, family.n_words, family.y_words)

    def plot_density(
        self,
        ax: "Axes | None" = None,
        x: ArrayLike | None = None,
        *,
        label: str | None = None,
        color: Any = None,
    ) -> "Axes":
        """Draw the density, after any data. For a set, those of the two members that reach furthest."""
        return self._overlay(ax, label, color).density(self._one(), None if x is None else as_numbers(x))

    def plot_cdf(
        self,
        ax: "Axes | None" = None,
        x: ArrayLike | None = None,
        *,
        label: str | None = None,
        color: Any = None,
    ) -> "Axes":
        """Draw the band from the lower to the upper distribution function, after any data."""
        return self._overlay(ax, label, color).cdf(self._one(), None if x is None else as_numbers(x))

    def _overlay(self, ax: "Axes | None", label: str | None, color: Any) -> "Overlay":
        from luckreport.figures.overlays import Overlay  # matplotlib is slow to import

        if np.isnan(self._one().quantile(0.5).lower):
            raise LuckError("The distribution is improper, so there is nothing to draw yet. Add data.")
        return Overlay(ax, label, color)

    def _posteriors(self) -> PosteriorSet[Any]:
        if self.categories:
            raise LuckError(f"Choose a category first, as in .category('{self.categories[0]}').")
        return posterior_set(self.prior, self.family, self.sample).component()

    def _conjugate(self, what: str) -> ConjugateSet:
        if not isinstance(posteriors := self._posteriors(), ConjugateSet):
            raise LuckError(f"{what} belongs to conjugate priors, and this one is of another kind.")
        return posteriors

    def _one(self) -> PosteriorSet[Any]:
        posteriors = self._posteriors()
        if self.family.known_shape or any(map(np.ndim, posteriors.arrays)):
            raise LuckError("A plot shows one set with one dataset, but this model holds arrays of them.")
        return posteriors

    def _bounds(self, ask: Callable[..., Bounds], *args: Array) -> Bounds:
        """A search takes one family at a time, so an array of known constants is run choice by choice."""
        posteriors = self._posteriors()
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
        if self.categories:
            return "\n".join(f"{name}: {self.category(name)}" for name in self.categories)
        return described(self._posteriors(), self.statement, has_data=self.sample is not NO_DATA)


def _share(value: ArrayLike, name: str) -> Array:
    share = array(value)
    if not ((share > 0) & (share < 1)).all():
        raise LuckError(f"{name} must lie strictly between 0 and 1, as in 0.95.")
    return share
