"""How the chance q that a unit fails follows from its component's parameter and the mission time."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, partial, singledispatch
from typing import Any

import numpy as np
from scipy import special

from luckreport.errors import InputError
from luckreport.families import BaseFamily
from luckreport.families.binomial import Binomial
from luckreport.families.gamma_statistic import GammaStatistic
from luckreport.families.lifetimes import RecordedLifetimes
from luckreport.families.poisson import Poisson
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.interpolation import monotone_curves
from luckreport.numerics.links import LOGIT
from luckreport.posteriors import PosteriorSet
from luckreport.posteriors.lifetimes import LifetimeSet
from luckreport.posteriors.order import Order, Subject, Trend
from luckreport.systems.laws import LOG_LIMIT, Hazard, at_hazard, failed_units, under_gamma_hazard

PROBITS = np.linspace(-4.6, 4.6, 2049)  # of the quantiles that are drawn from
_QUANTILE_TOLERANCE = 0.005  # of log q, before the last refinement


class Failures(ABC):
    """A component's posteriors, as a system sees them."""

    needs_mission = True
    order = Order(Trend.RISING)  # of anything that rises with q

    def __init__(self, posteriors: PosteriorSet[Any]) -> None:
        self.posteriors = posteriors

    @abstractmethod
    def law(self, point: Any, time: Array, units: int) -> Array:
        """Of how many of so many units fail by then, under one member of the set."""

    @abstractmethod
    def drawn(self, places: Array) -> Callable[[float], Array]:
        """From a time to the least and the greatest q that any member has as its quantile at each place.

        `places` index `PROBITS`, with fractions. The result has the shape (2, places).
        """

    def greatest_chance(self, time: Array) -> float:
        """That one unit fails by this one time, under any member."""
        bounds = self.posteriors.bound(lambda point, _, t: self.law(point, t, 1)[..., 1], self.order, time)
        return float(bounds.upper.item())

    def envelope(self, quantile: Callable[[Any, Array], Array]) -> Array:
        """The least and the greatest `quantile(point, p)` at all `PROBITS`. It is a log that rises with q."""

        def within_range(point: Any, _: Array, p: Array) -> Array:
            return np.clip(quantile(point, p), -LOG_LIMIT, LOG_LIMIT)

        def at(probits: Array) -> Array:
            chances, noise = special.ndtr(probits), _QUANTILE_TOLERANCE / 10
            ends = self.posteriors.bound(within_range, self.order, chances, noise=noise).ends
            return np.clip(ends, -LOG_LIMIT, LOG_LIMIT)  # the limit at n0 = 0 may be infinite

        return monotone_curves(at, PROBITS, 13, _QUANTILE_TOLERANCE)


def looked_up(table: Array, places: Array) -> Array:
    """Linear interpolation in an `envelope`."""
    below = places.astype(np.intp)
    return array(table.take(below, axis=1) + np.diff(table).take(below, axis=1) * (places - below))


class OnDemand(Failures):
    """The parameter is q."""

    needs_mission = False

    def law(self, point: Any, time: Array, units: int) -> Array:
        return failed_units(self.posteriors.distribution(point), Hazard(), units)

    @cached_property
    def _log_odds(self) -> Array:
        return self.envelope(lambda point, p: self.posteriors.distribution(point).link_quantile(p, False))

    def drawn(self, places: Array) -> Callable[[float], Array]:
        q = LOGIT.back(looked_up(self._log_odds, places))
        return lambda _: q


class OverTime(Failures):
    """The cumulative hazard is a power of the parameter, times a function of time."""

    def __init__(self, posteriors: PosteriorSet[Any], slope: float = 1.0) -> None:
        super().__init__(posteriors)
        self.slope, self.order = slope, Order(Trend.RISING if slope > 0 else Trend.FALLING)

    def offset(self, time: Array) -> Array:
        return array(np.log(time))

    def law(self, point: Any, time: Array, units: int) -> Array:
        return failed_units(self.posteriors.distribution(point), Hazard(self.slope, self.offset(time)), units)

    @cached_property
    def _log_hazards(self) -> Array:
        """Less the offset."""

        def log_hazard(point: Any, p: Array) -> Array:
            return array(self.slope * self.posteriors.distribution(point).link_quantile(p, self.slope < 0))

        return self.envelope(log_hazard)

    def drawn(self, places: Array) -> Callable[[float], Array]:
        negated = -np.exp(looked_up(self._log_hazards, places))
        return lambda time: -np.expm1(negated * math.exp(min(float(self.offset(array(time))), LOG_LIMIT)))


class Lifetimes(OverTime):
    """H = t(x) / y, for the family's statistic t and its mean y."""

    def __init__(self, posteriors: PosteriorSet[Any], family: GammaStatistic) -> None:
        self._family = family
        self._factor, power = family.power()
        super().__init__(posteriors, -1 / power)

    def offset(self, time: Array) -> Array:
        return array(self._family.log_statistic().forward(time) - self.slope * math.log(self._factor))


class RecordedLives(Failures):
    """With an unknown shape or inspections, no one parameter fixes q. Each time has its own hazard."""

    order = Order(Trend.FALLING, Subject.FUTURE)
    posteriors: LifetimeSet

    def __init__(self, posteriors: PosteriorSet[Any]) -> None:
        super().__init__(posteriors)
        self._log_hazards: dict[float, Array] = {}  # by time

    def law(self, point: Any, time: Array, units: int) -> Array:
        hazard = self.posteriors.hazard(point, np.where(time > 0, time, 1.0), powers=units)
        law = hazard.expectation(partial(under_gamma_hazard, units=units), partial(at_hazard, units=units))
        return np.where(time[..., None] > 0, law, np.eye(units + 1)[0])

    def _at(self, time: float) -> Array:
        def log_hazard(point: Any, p: Array) -> Array:
            return self.posteriors.hazard(point, time).link_quantile(p, False)

        if time not in self._log_hazards:
            self._log_hazards[time] = self.envelope(log_hazard)
        return self._log_hazards[time]

    def drawn(self, places: Array) -> Callable[[float], Array]:
        def chances(time: float) -> Array:
            if not time:
                return np.zeros((2, len(places)))
            return array(-np.expm1(-np.exp(looked_up(self._at(time), places))))

        return chances


@singledispatch
def failures_of(family: BaseFamily, posteriors: PosteriorSet[Any]) -> Failures:
    raise InputError(
        f"The {family.name} family gives no chance that a unit fails. A system takes binomial, poisson, "
        "exponential and weibull components."
    )


failures_of.register(Binomial, lambda family, posteriors: OnDemand(posteriors))
failures_of.register(Poisson, lambda family, posteriors: OverTime(posteriors))
failures_of.register(RecordedLifetimes, lambda family, posteriors: RecordedLives(posteriors))


@failures_of.register
def _of_lifetimes(family: GammaStatistic, posteriors: PosteriorSet[Any]) -> Failures:
    if not family.censoring:
        return failures_of.dispatch(object)(family, posteriors)
    return Lifetimes(posteriors, family)
