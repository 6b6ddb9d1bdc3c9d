"""Whether censored lifetimes fail at a constant rate on the scale of the family's statistic.

Under the model, and whatever the censoring, failures fall uniformly along the total time on test. The test
cuts that time into cells and compares the failures in them by the Anderson-Darling distance. With rounded
values, cuts lie only where the rounding has its own, and a failure counts with its expected time.
Withdrawals may have come anywhere in their step, and the simulation allows for that.
"""

from enum import Enum
from typing import NamedTuple

import numpy as np

from luckreport.datasets.observations import Tally
from luckreport.families import GammaStatistic
from luckreport.inference.checks.dispersion import seeded_by, shares_at_least
from luckreport.inference.checks.lives import (
    Lives,
    Recording,
    cell_of,
    information_kept,
    lives_of,
    readings_of,
)
from luckreport.inference.checks.resolution import Grid
from luckreport.numerics.arrays import Array, array

REPLICATES = 999
_CUTS = np.sin(np.linspace(0, np.pi / 2, 25)[1:-1]) ** 2  # shares of the time on test; closer at the ends
_EDGE = 1e-12  # a share of the information that only floating-point error tells from none
_SLIVER = 0.1  # of a step: a step that ends this little after a cut ends at the cut
_ONE_SIDED = 0.8  # the share of the net departure in the whole, from which it is called a trend


class Timing(Enum):
    LATER = "later"
    EARLIER = "earlier"
    MIXED = "mixed"


def _with_last_cell_settled(lives: Lives, opens: float, closes: float) -> Lives:
    """Observation may have stopped anywhere in the last cell, so its failures count only if they are many.

    One of them is not random, and never counts: it may be what ended the test.
    """
    inside = lives.start + lives.width / 2 >= opens
    failures = float(lives.units @ (inside & lives.failed))
    survivors = float(lives.units @ (inside & ~lives.failed))
    earlier = Lives(*(column[~inside] for column in lives))

    cut_short = earlier.adding(failures + survivors, opens)
    full_chance = -np.expm1(-cut_short.rate() * (closes - opens))
    if failures <= 1 or failures - 1 < (failures - 1 + survivors) * full_chance:
        return cut_short
    return earlier.adding(1, opens).adding(survivors, closes).adding(failures - 1, opens, failed_by=closes)


class Bridge(NamedTuple):
    """Failures so far less those expected, at each cut. It starts and ends at 0, like a Brownian bridge."""

    failures: float
    observed: Array  # failures up to each cut
    information: Array  # its share up to each cut; 0 or 1 where a cut lies outside the time on test
    excess: Array  # in units of the square root of the whole information
    leeway: Array  # (cuts + 1): by how much the place of withdrawals can change a cell's expected failures

    @property
    def inner(self) -> Array:
        return (self.information > _EDGE) & (self.information < 1 - _EDGE)

    @property
    def weights(self) -> Array:
        cells = np.diff(self.information, prepend=0, append=1)
        around = (cells[1:] + cells[:-1]) * self.inner
        return array(around / around.sum())

    def distance(self, excess: Array) -> Array:
        variance = np.where(self.inner, self.information * (1 - self.information), 1.0)
        return array(excess**2 @ (self.weights / variance))

    def simulated(self) -> Array:
        """The excess when as many failures are dealt to the cells in proportion to their information.

        A cell's withdrawals all move to one random place in their steps, since that error, unlike the
        sampling error, does not shrink with more units.
        """
        rng, cells = seeded_by(self.observed), np.maximum(np.diff(self.information, prepend=0, append=1), 0)
        dealt = rng.multinomial(int(self.failures), cells, REPLICATES)
        so_far = (dealt + self.leeway * rng.uniform(-0.5, 0.5, dealt.shape)).cumsum(axis=1)
        return array((so_far[:, :-1] - so_far[:, -1:] * self.information) / self.failures**0.5)

    def trend(self) -> Timing:
        net, whole = self.weights @ self.excess, self.weights @ np.abs(self.excess)
        if abs(net) < _ONE_SIDED * whole:
            return Timing.MIXED
        return Timing.EARLIER if net > 0 else Timing.LATER


class TimeOnTest(NamedTuple):
    """The total time on test, and the failures, up to each of some rising times."""

    times: Array
    total: Array
    failures: Array
    rate: float
    last_width: float
    step_ends: Array  # for each entry of the tally
    unsure: Array  # 0, and then the time on test up to each of those that the order within steps leaves open

    @classmethod
    def of(cls, family: GammaStatistic, tally: Tally, grid: Grid, reading: Recording) -> "TimeOnTest":
        opens, closes = cell_of(family, grid, grid.record(tally.last, reading.rounding), reading)
        lives = _with_last_cell_settled(lives_of(family, tally, grid, reading), opens[-1], closes[-1])
        unsure = np.append(0, np.where(opens < opens[-1], tally.censored * (closes - opens), 0)).cumsum()
        rate = lives.rate()
        times = lives.times(rate)
        order = np.argsort(times)
        times, count = np.append(0, times[order]), np.append(0, lives.units[order])
        total = (count * times).cumsum() + times * (count.sum() - count.cumsum())
        failures = np.append(0, (lives.units * lives.failed)[order].cumsum())
        return cls(times, total, failures, rate, closes[-1] - opens[-1], closes, unsure)

    def bridge(self, opens: Array, cuts: Array) -> Bridge:
        """`opens` is where the rounding's cell begins that ends at each cut."""
        failures = self.failures[-1]
        expected = failures * np.interp(cuts, self.times, self.total) / self.total[-1]
        observed = self.failures[np.searchsorted(self.times, cuts, side="right") - 1]
        kept = information_kept(self.rate * np.append(cuts - opens, self.last_width))
        information = (np.diff(expected, prepend=0, append=failures) * kept).cumsum()
        total = information[-1]
        excess = (observed - expected) / np.sqrt(total)
        unsure = self.unsure[np.searchsorted(self.step_ends, cuts + (cuts - opens) * _SLIVER)]
        leeway = self.rate * np.diff(unsure, prepend=0, append=self.unsure[-1])
        return Bridge(failures, observed, information[:-1] / total, excess, leeway)


def bridges_of(family: GammaStatistic, tally: Tally, grid: Grid) -> dict[Recording, Bridge]:
    """All cut at the same recorded values. Empty if some reading leaves nothing to compare."""
    tests = {way: TimeOnTest.of(family, tally, grid, way) for way in readings_of(family, tally, grid)}
    if not all(0 < test.rate < np.inf for test in tests.values()):
        return {}
    first = next(iter(tests.values()))
    wanted = family.value_of(np.interp(_CUTS * first.total[-1], first.total, first.times))
    recorded = np.unique(tally.between_runs(grid.floor(wanted)))
    bridges = {way: test.bridge(*cell_of(family, grid, recorded, way)) for way, test in tests.items()}
    return bridges if all(bridge.inner.any() for bridge in bridges.values()) else {}


def departure(family: GammaStatistic, tally: Tally, grid: Grid) -> tuple[float, Timing] | None:
    """The p-value and the trend, under the reading that suits the model best.

    Each simulated bridge gets the same choice: another reading shifts it as it shifts the observed one.
    Any reading may be the true one, so each is simulated and the largest p-value counts.
    """
    if not (bridges := list(bridges_of(family, tally, grid).values())):
        return None

    def p_value(true: Bridge) -> float:
        noise = np.vstack([true.excess, true.simulated()]) - true.excess
        distances = np.min([bridge.distance(bridge.excess + noise) for bridge in bridges], axis=0)
        return float(shares_at_least(distances)[0])

    best = min(bridges, key=lambda bridge: round(float(bridge.distance(bridge.excess)), 9))
    return max(map(p_value, bridges)), best.trend()
