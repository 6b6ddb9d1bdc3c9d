"""Finite mixtures, each a distribution of the same kind as its parts.

`Mixture` is for a parameter, `ContinuousMixture` for a measurement and `CountMixture` for a count.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar, cast

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, Mask, Values, array, compute_where
from luckreport.numerics.counts import Count, reaches
from luckreport.numerics.distribution import Continuous, Distribution, ParameterDistribution, flush
from luckreport.numerics.events import Event
from luckreport.numerics.roots import find_root, first_count

Part = TypeVar("Part", bound=Distribution)
ContinuousPart = TypeVar("ContinuousPart", bound=Continuous)

_TAIL_TOLERANCE = 1e-10  # relative; about the accuracy of a part's tail where its shapes are large
_LARGEST = 1e308


class _Mixture(Distribution, Generic[Part]):
    """Parts of one support, with an unnormalised log weight each. Weights and parameters all broadcast.

    A part whose log weight is -inf is absent, and may be improper. One whose weight merely underflows is
    present: if its mean is infinite, so is the mixture's. Mixtures among the parts are unpacked.
    """

    def __init__(self, log_weights: Iterable[Values], parts: Sequence[Part]) -> None:
        self.parts: list[Part] = []
        unnormalised: list[Array] = []
        for log_weight, part in zip(map(array, log_weights), parts, strict=True):
            if isinstance(part, _Mixture):
                self.parts += part.parts
                unnormalised += [log_weight + own for own in part.log_weights]
            else:
                self.parts.append(part)
                unnormalised.append(log_weight)
        by_part = np.stack(np.broadcast_arrays(*unnormalised))
        self.log_weights: Array = special.log_softmax(by_part, axis=0)  # the first axis goes by part
        self.link = parts[0].link

    def _average(self, of: Callable[[Part], Array]) -> Array:
        """The weighted mean over the parts. Probabilities keep their digits, since nothing is subtracted."""
        total = array(0.0)
        for log_weight, part in zip(self.log_weights, self.parts, strict=True):
            value = np.where(log_weight == -np.inf, 0.0, of(part))
            total = total + np.where(np.isinf(value), 1.0, np.exp(log_weight)) * value
        return total

    def _stack(self, of: Callable[[Part], Values], absent: float) -> Array:
        """A value for each part, along a new first axis."""
        pairs = zip(self.log_weights, self.parts, strict=True)
        values = [np.where(log_weight == -np.inf, absent, of(part)) for log_weight, part in pairs]
        return np.stack(np.broadcast_arrays(*values))

    def _of_heaviest(self, values: Array) -> Array:
        """From a `_stack`, the value of the part with the most weight."""
        heaviest = np.broadcast_to(self.log_weights.argmax(axis=0), values.shape[1:])
        return array(np.take_along_axis(values, heaviest[None], axis=0)[0])

    def raw_tail(self, x: Values, upper: Mask) -> Array:
        return self._average(lambda part: part.raw_tail(x, upper))

    def probability(self, event: Event) -> Array:
        # Between two modes both of the mixture's tails are large, so their difference would lose digits.
        return flush(self._average(lambda part: part.probability(event)))

    def between(self, lower: float, upper: float) -> Array:
        return flush(self._average(lambda part: part.between(lower, upper)))

    def centre(self) -> Array:
        """That of the heaviest part. An average could fall between the modes."""
        return self._of_heaviest(self._stack(lambda part: part.centre(), np.nan))


def _by_position(f: Callable[[Array], Array], shape: tuple[int, ...]) -> tuple[Callable[..., Array], Array]:
    """`f`, which takes whole arrays, as a function of some elements and their positions; and all positions.

    The solvers drop the equations that they have solved, but the parts cannot be cut down to match.
    """
    whole = np.zeros(shape)

    def at(x: Array, positions: Array) -> Array:
        whole.flat[positions] = x
        return np.asarray(f(whole)).ravel()[positions]

    return at, np.arange(whole.size).reshape(shape)


class ContinuousMixture(_Mixture[ContinuousPart], Continuous):
    """A mixture of continuous parts that share a link."""

    def link_tail(self, z: Values, upper: Mask) -> Array:
        return self._average(lambda part: part.link_tail(z, upper))

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        """Solves log(tail / p) = 0 for the smaller tail, between the least and greatest part's quantile.

        The unknown is asinh(z), since a vague part can put an end of that bracket at 1e300.
        """
        upper = np.not_equal(upper, p > 0.5)
        p = np.minimum(p, 1 - p)
        quantiles = self._stack(lambda part: part.link_quantile(p, upper), np.nan)
        least, greatest = np.fmin.reduce(quantiles), np.fmax.reduce(quantiles)

        def excess(t: Array) -> Array:
            # Exactly 0 when close enough, or the solver's last secant step could leap past a narrow part.
            log_ratio = np.log(self.link_tail(np.sinh(t), upper) / p)
            return np.where(np.abs(log_ratio) < _TAIL_TOLERANCE, 0.0, np.where(upper, -log_ratio, log_ratio))

        excess_at, positions = _by_position(excess, least.shape)

        def solve(start: Array, low: Array, high: Array, positions: Array) -> Array:
            start, low, high = np.arcsinh(np.clip([start, low, high], -_LARGEST, _LARGEST))
            slope = 1 / (high - low)
            t = find_root(excess_at, start, positions, slope=slope, bracket=(low, high), tolerance=0.0)
            return array(np.sinh(t))

        outermost = array(np.where(upper, greatest, least))  # right for p = 0, and where the parts agree
        unknown = (least < greatest) & (p > 0)
        start = self._of_heaviest(quantiles)
        return compute_where(outermost, unknown, solve, start, least, greatest, positions)


class Mixture(ContinuousMixture[ParameterDistribution], ParameterDistribution):
    """The distribution of a parameter under a mixture prior.

    >>> from luckreport.numerics.beta import Beta
    >>> print(Mixture(np.log([3, 1]), [Beta(1, 3), Beta(3, 1)]).mean().round(3))
    0.375
    """

    def __init__(self, log_weights: Iterable[Values], parts: Sequence[ParameterDistribution]) -> None:
        if any(part.link != parts[0].link for part in parts):
            raise ValueError("The parts of a mixture must have one support.")
        super().__init__(log_weights, parts)

    def log_density(self, x: Values) -> Array:
        total = array(-np.inf)
        for log_weight, part in zip(self.log_weights, self.parts, strict=True):
            term = log_weight + np.where(log_weight == -np.inf, 0.0, part.log_density(x))
            total = np.logaddexp(total, term)
        return total

    def mean(self) -> Array:
        return self._average(lambda part: part.mean())

    def reciprocal_mean(self) -> Array:
        return self._average(lambda part: part.reciprocal_mean())

    def odds_mean(self) -> Array:
        return self._average(lambda part: part.odds_mean())

    def sd(self) -> Array:
        """By the law of total variance. `hypot` keeps an infinite sd infinite beside inf - inf."""
        mean = self.mean()
        return array(np.sqrt(self._average(lambda part: np.hypot(part.sd(), part.mean() - mean) ** 2)))


class CountMixture(_Mixture[Count], Count):
    """A mixture of distributions of counts."""

    def largest(self) -> Array:
        return array(self._stack(lambda part: part.largest(), 0.0).max(axis=0))

    def mass(self, k: Values) -> Array:
        return self._average(lambda part: part.mass(k))

    def masses(self, first: Values, number: int) -> Array:
        return self._average(lambda part: part.masses(first, number))

    def quantile(self, p: Values, upper: Mask = False) -> Array:
        shape = np.broadcast_shapes(np.shape(p), np.shape(upper), self.centre().shape)
        reached, positions = _by_position(lambda k: reaches(self.tail(k, upper), p, upper), shape)
        return first_count(reached, -1.0, self.largest(), positions)


def mixed(log_weights: Iterable[Values], parts: Sequence[Distribution]) -> Distribution:
    """The mixture of counts or of measurements, whichever the parts are."""
    if isinstance(parts[0], Count):
        return CountMixture(log_weights, cast(Sequence[Count], parts))
    return ContinuousMixture(log_weights, cast(Sequence[Continuous], parts))
