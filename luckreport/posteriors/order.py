"""What is known about a quantity before it is bounded. A set that is ordered turns this into a shortcut."""

from enum import Enum, auto
from typing import NamedTuple

from luckreport.numerics.events import Event


class Trend(Enum):
    """How a quantity responds as its distribution moves to higher values."""

    RISING = auto()  # a mean, a quantile or an upper tail
    FALLING = auto()
    EITHER_END = auto()  # the bound that is sought lies at the lowest distribution or at the highest
    AVERAGE = auto()  # in no fixed way, but it is an average over the distribution, as any probability is
    PEAKED = auto()  # an average of a function with one peak: the chance of an interval, or a likelihood
    SPREAD = auto()  # in no fixed way, but it grows as the distribution is stretched
    UNKNOWN = auto()

    @classmethod
    def of(cls, event: Event) -> "Trend":
        """That of the event's probability."""
        if not event.side:
            return cls.PEAKED
        return cls.RISING if event.side > 0 else cls.FALLING

    @property
    def is_monotone(self) -> bool:
        """Whether its extremes lie at the ends of an ordered run of distributions."""
        return self in (Trend.RISING, Trend.FALLING, Trend.EITHER_END)

    def reversed(self) -> "Trend":
        return {Trend.RISING: Trend.FALLING, Trend.FALLING: Trend.RISING}.get(self, self)


class Subject(Enum):
    """Which distribution a quantity is about."""

    PARAMETER = auto()
    HDI = auto()  # the parameter's too, but its ends need more than a stochastic order
    FUTURE = auto()  # observations
    STATISTIC = auto()  # the sufficient statistic, or its expectation y
    INFORMATION = auto()  # the prior's own, which no data and no event can give a narrow peak

    @classmethod
    def of(cls, size: float | None) -> "Subject":
        return cls.PARAMETER if size is None else cls.FUTURE


class Order(NamedTuple):
    trend: Trend = Trend.UNKNOWN
    subject: Subject = Subject.PARAMETER
