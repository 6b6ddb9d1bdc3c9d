"""What every distribution offers. Its parameters are arrays that broadcast."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from luckreport.numerics.arrays import Array, Mask, Values, array
from luckreport.numerics.events import Event
from luckreport.numerics.links import IDENTITY, Link
from luckreport.numerics.roots import find_root

EDGE_SHAPE = 1e-300  # stands in for a shape of 0, the limit at the edge of a prior set
NEGLIGIBLE = 1e-280  # a probability below this is 0
OUTSIDE_BULK = 3e-10


class Distribution(ABC):
    """Methods broadcast their arguments against the parameters. `upper` chooses a tail for each element."""

    link: Link = IDENTITY

    @abstractmethod
    def raw_tail(self, x: Values, upper: Mask) -> Array:
        """`tail`, however negligible."""

    @abstractmethod
    def quantile(self, p: Values, upper: Mask = False) -> Array:
        """The value whose lower (or upper) tail is `p`."""

    @abstractmethod
    def centre(self) -> Array:
        """A cheap value in the bulk of the distribution."""

    def tail(self, x: Values, upper: Mask) -> Array:
        """P(X > x) where `upper`, else P(X <= x), each to full relative precision."""
        return flush(self.raw_tail(x, upper))

    def probability(self, event: Event) -> Array:
        """The probability of the event, to full relative precision also far out in a tail."""
        return self.between(event.lower, event.upper)

    def between(self, lower: float, upper: float) -> Array:
        """P(lower < X <= upper), from whichever tails are small."""
        if np.isinf(upper):
            return self.tail(lower, True)
        if np.isinf(lower):
            return self.tail(upper, False)
        above = self.tail(lower, False) > 0.5
        return flush(np.abs(self.raw_tail(upper, above) - self.raw_tail(lower, above)))


class Continuous(Distribution):
    """Computed on its link scale, z = link(x), where values next to an end of the support stay apart."""

    @abstractmethod
    def link_tail(self, z: Values, upper: Mask) -> Array:
        """`raw_tail` at the value whose link is `z`."""

    @abstractmethod
    def link_quantile(self, p: Values, upper: Mask) -> Array:
        """The link of `quantile`."""

    def raw_tail(self, x: Values, upper: Mask) -> Array:
        return self.link_tail(self.link.forward(x), upper)

    def quantile(self, p: Values, upper: Mask = False) -> Array:
        return self.link.back(self.link_quantile(p, upper))


class ParameterDistribution(Continuous):
    """The distribution of a parameter."""

    nodes = 24  # of Gauss and Legendre, that usually resolve its density on each side of the peak
    mismatch = 0.0  # how far the integral of its density may lie from its tails

    @abstractmethod
    def log_density(self, x: Values) -> Array: ...

    def link_log_density(self, z: Values) -> Array:
        """The log density of z, the link of the parameter."""
        return array(self.log_density(self.link.back(z)) + self.link.log_slope(array(z)))

    @abstractmethod
    def mean(self) -> Array: ...

    @abstractmethod
    def sd(self) -> Array: ...

    @abstractmethod
    def reciprocal_mean(self) -> Array:
        """E[1 / X]: inf where the integral diverges, and nan where it has no value, not even that."""

    def odds_mean(self) -> Array:
        """E[X / (1 - X)], for a probability. It is infinite unless the density falls to 0 at 1."""
        return np.full(np.shape(self.centre()), np.inf)

    def bulk(self) -> Array:
        """On a new first axis: a value in the far lower tail, a central one, and one in the far upper tail.

        Each tail holds about `OUTSIDE_BULK`, or somewhat less.
        """
        centre = self.centre()
        ends = (self.quantile(OUTSIDE_BULK, upper) for upper in (False, True))
        lower, upper, centre = np.broadcast_arrays(*ends, centre)
        return array([lower, centre, upper])

    def quick_density(self, x: Array) -> Array:
        """For a quadrature that checks its own total. It may lose digits where `log_density` does not."""
        return np.exp(self.log_density(x))


class ConjugateDistribution(ParameterDistribution):
    """One whose highest-density region is known, as that of a mixture is not."""

    @abstractmethod
    def hdi(self, level: Values) -> tuple[Array, Array]:
        """The ends of the highest-density region."""

    @abstractmethod
    def mode(self) -> Array:
        """Where the density is highest, which may be an end of the support; nan if that is not one point."""

    def hdi_kink(self, upper: Mask) -> Array | None:
        """A value that passes through 0 where that end of the HDI bends sharply, if it ever does."""
        return None

    def has_split_hdi(self) -> Array:
        """Where the density is U-shaped, so that the region has two pieces."""
        return np.asarray(False)


def flush(p: Array) -> Array:
    """A probability within [0, 1], and 0 where underflow may have taken its digits."""
    return np.where(p < NEGLIGIBLE, 0.0, np.minimum(p, 1.0))


def solve_width(outside: Callable[..., Array], start: Values, level: Values, *args: Values) -> Array:
    """The width at which the mass `outside(width, *args)` of an interval falls to 1 - level.

    This finds an HDI: each width gives one pair of points of equal density, which leaves one equation.
    It is solved as log(-log mass) against log(width). That is nearly a line, of slope 2 for a normal tail
    and 1 for an exponential one, so a few secant steps from `start` are enough.
    """

    def excess(log_width: Array, target: Array, *parameters: Array) -> Array:
        mass = np.minimum(outside(np.exp(log_width), *parameters), 1)
        return array(np.log(np.abs(np.log(mass))) - target)

    target = np.log(-np.log1p(-array(level)))
    return np.exp(find_root(excess, np.log(start), target, *args, slope=1.6))


def repair_quantile(tail: Callable[..., Array], z: Array, p: Array, sd: Array, *args: Array) -> Array:
    """Solve `tail(z, *args) = p` for a lower tail, from a guess `z` whose error is of the order of `sd`."""

    def excess(x: Array, target: Array, *parameters: Array) -> Array:
        return array(np.log(tail(x, *parameters) / target))

    return find_root(excess, z, p, *args, slope=1 / sd)
