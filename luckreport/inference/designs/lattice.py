"""Evenly spaced outcomes of one arm, over which chances are sums.

For counts these are the counts themselves. For measurements the sum is the trapezoid rule, which is exact to
about 1e-9 for a density whose features are two steps wide, since such a density is nearly band-limited
(Stenger, Numerical Methods Based on Sinc and Analytic Functions, 1993).
"""

from typing import NamedTuple

import numpy as np
from scipy import fft

from luckreport.errors import InputError
from luckreport.families import Family
from luckreport.inference.designs.outcomes import OutcomeScale, likely_range
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.counts import Count
from luckreport.numerics.distribution import Distribution


class Lattice(NamedTuple):
    axis: OutcomeScale
    positions: Array
    step: float
    stride: int = 1  # for measurements: so many steps are still fine enough for any total's density

    @classmethod
    def covering(cls, family: Family, n: float, truths: Array, step: float, most: int) -> "Lattice":
        """The outcomes that are likely under any of the truths. More than `most` are refused."""
        axis = OutcomeScale(family, 1)
        ends = axis.position(likely_range(family, n, truths))
        if not (steps := np.ceil((ends.max() - ends.min()) / step)) <= most:
            raise InputError(
                f"The outcomes in one arm are too many to sum over; the limit here is {most:,} steps. "
                "Bring the truths closer together, give a firmer prior under assurance, or use a smaller n."
            )
        return cls(axis, ends.min() + step * np.arange(steps + 1), step)

    @property
    def tau(self) -> Array:
        return self.axis.tau(self.positions)

    def masses(self, total: Distribution, reached: Values = 0.0) -> Array:
        """The chance that each outcome stands for, if it is `reached` plus this total, on a last axis."""
        if isinstance(total, Count):
            return total.masses(self.positions[0] - reached, len(self.positions))
        count, stride = len(self.positions), self.stride
        borders = self.positions[0] + self.step * stride * (np.arange(-(-count // stride) + 1) - 0.5)
        cells = np.diff(total.tail(self.axis.tau(borders) - reached, False))
        # A cell's chance is the density averaged over its width. Dividing by that average's spectrum undoes
        # it, and a longer inverse transform gives the outcomes in between.
        length = fft.next_fast_len(cells.shape[-1], real=True)
        spectrum = fft.rfft(cells, length) / np.sinc(fft.rfftfreq(length))
        return array(fft.irfft(spectrum, length * stride)[..., :count])


class Tabulated(NamedTuple):
    """The limits of a boundary in arm a, at each outcome of arm b's lattice."""

    control: Lattice
    limits: Array  # the least and the greatest total, as two rows
    directions: tuple[int, ...]

    def between(self, least: float, greatest: float) -> "Tabulated":
        """The part for these totals in arm b, which is never empty."""
        first, last = np.searchsorted(self.control.tau, [least, greatest])
        kept = slice(max(min(first, len(self.control.tau) - 2), 0), last + 2)
        control = self.control._replace(positions=self.control.positions[kept])
        return Tabulated(control, self.limits[:, kept], self.directions)

    @property
    def counts(self) -> tuple[float, int]:
        """The first of the counts in arm a that lie between finite limits, and their number."""
        finite = self.limits[np.isfinite(self.limits)]
        return (finite.min(), int(np.ptp(finite)) + 1) if len(finite) else (0.0, 1)

    @property
    def width(self) -> int:
        return len(self.control.positions) + (self.counts[1] if self.control.axis.family.discrete else 0)

    def by_side(self, a: Distribution, b: Distribution, tau_a: Values = 0.0, tau_b: Values = 0.0) -> Array:
        """The chance that arm a ends within each limit, with these totals added to `tau_a` and `tau_b`."""
        least, greatest = self.limits
        # Where the limits cross, the two sides share all outcomes between them, and have none in common.
        below_least = least - self.control.axis.family.discrete
        cuts = {1: below_least, -1: np.maximum(greatest, below_least)}
        below = self._below(a, array([cuts[direction] for direction in self.directions]), tau_a)
        masses = self.control.masses(b, tau_b)
        within = [1 - own if d > 0 else own for d, own in zip(self.directions, below, strict=True)]
        return array([(masses * own).sum(axis=-1) for own in within]).clip(0, 1)

    def _below(self, a: Distribution, cuts: Array, reached: Values) -> list[Array]:
        if not isinstance(a, Count):
            return [a.tail(cut - reached, False) for cut in cuts]
        # A predicted count's tail is itself a long sum, so one running sum serves all the cuts.
        first, number = self.counts
        start = np.atleast_2d(a.tail(first - 1 - reached, False))
        masses = np.atleast_2d(a.masses(first - reached, number))
        running = np.concatenate([start, masses], axis=-1).cumsum(axis=-1)
        at = (np.clip(cuts, first - 1, first + number - 1) - (first - 1)).astype(int)
        return [
            np.where(np.isinf(cut), cut > 0, running[:, index]) for cut, index in zip(cuts, at, strict=True)
        ]
