"""What the reference needs from a family, and the two arithmetics of its evidence."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from validation.cores import LOG_2PI, Array, Number, stirling_remainder
from validation.laws import Law, Pair, Parameter
from validation.samples import Sample, Spec, mp


class Priors(NamedTuple):
    n0: Number
    tau0: Number
    sd0: Number = math.nan


class Arithmetic(NamedTuple):
    """Evidence is searched in long doubles and settled in mpmath, from one formula."""

    number: Callable[[Any], Any]
    log: Callable[[Any], Any]
    log_gamma: Callable[[Any], Any]

    def log_rising(self, a: Number, k: float) -> Number:
        return self.log_gamma(a + k) - self.log_gamma(a) if k else 0 * a


def _long_log_gamma(x: Number) -> Number:
    stirling = (x - 0.5) * np.log(x) - x + LOG_2PI / 2 + stirling_remainder(x.astype(float))
    return np.where(x > 0, stirling, np.inf)


LONG = Arithmetic(lambda x: np.asarray(x, np.longdouble), np.log, _long_log_gamma)
EXACT = Arithmetic(mp.mpf, mp.log, lambda x: mp.loggamma(x) if x else mp.inf)


class Model(ABC):
    jeffreys: tuple[float, float]  # (n0, tau0)

    @abstractmethod
    def parameter(self, p: Priors, s: Sample) -> Parameter: ...

    @abstractmethod
    def predictive(self, p: Priors, s: Sample, size: float = 1) -> Law: ...

    @abstractmethod
    def tails(self, p: Priors, s: Sample) -> Pair:
        """P(T <= observed) and P(T >= observed) before the data."""

    @abstractmethod
    def log_kernel(self, p: Priors, s: Sample, m: Arithmetic) -> Number:
        """The log evidence without the sample's `log_base`."""

    def proper(self, p: Priors, s: Sample) -> Array:
        return np.asarray(p.n0 + s.n > 0)

    def y_of(self, guess: float) -> float:
        return guess

    def textbook(self, form: str, spec: Spec) -> tuple[float, float]:
        """(n0, tau0) of a textbook prior."""
        raise NotImplementedError

    def yardstick(self, p: Priors, s: Sample) -> Number:
        """The least size that an error in yn is relative to."""
        return 0.0
