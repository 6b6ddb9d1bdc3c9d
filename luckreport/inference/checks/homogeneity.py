"""Whether groups could share one parameter. No prior is involved."""

from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.datasets.observations import Observations, Tally
from luckreport.datasets.sample import Sample
from luckreport.families import ConjugateFamily, Family, GammaStatistic
from luckreport.inference.checks import lifetimes, measurements
from luckreport.inference.checks.dispersion import (
    LEAST_SKEWNESS,
    Spread,
    ranked,
    simulate,
    simulated_spread,
)
from luckreport.inference.checks.lives import Lives, information_kept, lives_of, readings_of
from luckreport.inference.checks.misfit import FEWEST_ROWS
from luckreport.inference.checks.resolution import Grid, grid_of
from luckreport.numerics.arrays import Array, Values, array, no_float_warnings

_BUDGET = 2_000_000  # simulated groups
_FEWEST_TIED = 10  # values, all equal, that show a small spread and not just coarse rounding
_MOST_DISTORTION = 3.0  # of the standard deviation; a grid that does more is the gap between far-apart groups
_PLAUSIBLE = 1.5  # how much farther than the best one a reading may leave the pooled data from the model

# Quantiles at even normal scores, weighted by the normal density, stand in for a distribution.
_SCORES = np.linspace(-6, 6, 2000)
_SHARES, _WEIGHTS = special.ndtr(_SCORES), special.softmax(-(_SCORES**2) / 2)


def _mean_square(n: Array, tau: Array) -> Array:
    """Between groups, which lie along the last axis."""
    residuals = tau - n * tau.sum(axis=-1, keepdims=True) / n.sum()
    return array((residuals**2 / n).sum(axis=-1) / (len(n) - 1))


def _f_test(groups: Sample) -> Spread | None:
    between, within = len(groups.n) - 1, groups.n.sum() - len(groups.n)
    if not groups.ss.sum() > 0:
        return None
    ratio = float(_mean_square(groups.n, groups.tau) / (groups.ss.sum() / within))
    more, less = special.fdtrc(between, within, ratio), special.fdtr(between, within, ratio)
    return Spread(ratio, float(more), float(less), 0)


def _bartlett_test(groups: Sample) -> Spread | None:
    """Of equal variances. Ties would decide it alone, so a small group of nothing else is left out."""
    is_tied = groups.ss <= 1e-24 * groups.tau**2  # but for rounding error
    groups = groups.take((groups.n > 1) & (~is_tied | (groups.n >= _FEWEST_TIED)))
    within, between = groups.n - 1, len(groups.n) - 1
    if between < 1 or is_tied.all():
        return None
    pooled = groups.ss.sum() / within.sum()
    deviance = within @ np.log(pooled / np.maximum(groups.ss / within, 1e-24 * pooled))
    statistic = max(deviance / (1 + ((1 / within).sum() - 1 / within.sum()) / (3 * between)), 0.0)
    more, less = special.chdtrc(between, statistic), special.chdtr(between, statistic)
    return Spread(float(statistic / between), float(more), float(less), 0)


def _of_means_and_spreads(groups: Sample) -> Spread | None:
    """A pooled sd grows with differences in either. The clearer of two tests counts, at twice its p-value."""
    tests = [test for test in (_f_test(groups), _bartlett_test(groups)) if test]
    clearest = min(tests, key=lambda test: test.p_more, default=None)
    return clearest and clearest._replace(p_more=min(1.0, len(tests) * clearest.p_more))


def _moments(statistic: Array, chances: Array) -> tuple[float, float]:
    """The standard deviation and skewness."""
    deviation = statistic - statistic @ chances
    sd = np.sqrt(deviation**2 @ chances)
    return float(sd), float(np.nan_to_num((deviation / sd) ** 3 @ chances))


def _recorded_moments(
    family: Family, cells: measurements.CellCounts, tally: Tally, grid: Grid
) -> tuple[float, float]:
    """Those of the statistic, if this member is rounded in this way."""
    least = cells.member.least_value(grid)
    true = cells.member.values_at(_SHARES)
    recorded = grid.record(true, cells.rounding)
    rows = family.read_values({"values": np.where(recorded > least, recorded, tally.first[0])})
    return _moments(rows.tau, _WEIGHTS)


def _of_rounded(family: Family, groups: Sample, tally: Tally, grid: Grid) -> Spread:
    """Pearson's test, against totals of rounded values.

    Each replicate takes a direction of rounding by its likelihood for the pooled data. A group's total is
    drawn from a gamma with the right variance and skewness, so the cost does not grow with its size.
    """
    readings = measurements.readings_of(family, tally, grid)
    moments = array([_recorded_moments(family, cells, tally, grid) for cells in readings]).reshape(-1, 2)
    true_sd = array([cells.member.sd for cells in readings])
    credible = np.abs(np.log(moments[:, 0] / true_sd)) < np.log(_MOST_DISTORTION)
    if not credible.any():
        return simulated_spread(family, groups.n, groups.tau, _BUDGET)
    rng, n, moments = np.random.default_rng(0), groups.n, moments[credible]
    chances = special.softmax(array([cells.counts @ np.log(cells.chances) for cells in readings])[credible])
    if grid.points:  # the model says little about the values that happen to end an uneven grid
        moments[:] = _moments(tally.failed_tau, tally.failed / tally.failed.sum())

    def statistic(replicates: int) -> Array:
        sd, skewness = rng.choice(moments, replicates, p=chances).T
        shape = 4 / np.maximum(np.abs(skewness), LEAST_SKEWNESS) ** 2
        totals = rng.standard_gamma(shape[:, None] * n)
        # In units of the replicate's own fitted variance, since `sd` was fitted to the data too.
        return array(sd**2 * _mean_square(n, totals) * shape / (totals.sum(axis=1) / n.sum()) ** 2)

    observed = float(_mean_square(n, groups.tau))
    ratio = float(observed / (chances @ moments[:, 0] ** 2))
    return ranked(ratio, observed, simulate(statistic, len(n), _BUDGET))


class Failures(NamedTuple):
    """Of groups whose tests may have stopped at a time, at a failure, or unit by unit.

    However they stopped, the residual (failures less those expected in the time on test) has a mean square
    equal to the mean of either count. Pearson's statistic divides by the expected count, which is small just
    when a group fails early, so it is far too large unless the times were fixed. Here the size of a group is
    two thirds expected and one third observed, which removes that bias to first order, and small groups
    have nearly equal weights. The distribution of the sum then hardly depends on the stopping rule, and is
    simulated with the times fixed.
    """

    counts: Array  # (..., groups)
    times: Array  # (groups)
    inflation: Values = 1.0  # of a residual's variance, by rounding

    @property
    def expected(self) -> Array:
        return array(self.counts.sum(axis=-1, keepdims=True) * self.times / self.times.sum())

    @property
    def sizes(self) -> Array:
        return array((2 * self.expected + self.counts) / 3)

    @property
    def squares(self) -> Array:
        return array((self.counts - self.expected) ** 2 / self.inflation)

    @property
    def weights(self) -> Array:
        """What bias they leave adds up over the groups, so they are flatter the more groups there are."""
        return array(1 / (self.sizes + 2 * np.sqrt(len(self.times))))

    def excess(self) -> Array:
        return array((self.weights * (self.squares - self.sizes)).sum(axis=-1))

    def spread(self) -> Spread:
        rng, shares = np.random.default_rng(0), self.times / self.times.sum()

        def statistic(replicates: int) -> Array:
            return Failures(rng.multinomial(int(self.counts.sum()), shares, replicates), self.times).excess()

        ratio = self.weights @ self.squares / (self.weights @ (self.sizes * (1 - shares)))
        return ranked(float(ratio), float(self.excess()), simulate(statistic, len(shares), _BUDGET))


def _unrounded(recorded: Failures, units: Array, tally: Tally, lives: Lives) -> Failures:
    """Without the bias that rounding gives the times.

    Only the groups' totals are known, so each unit gets the mean correction of its kind, failed or
    censored. The inflation is the information that rounding leaves, times what those means add to it.
    A group that was followed for longer or shorter has other means. That error grows with its size, and is
    taken to be the spread of the failures' corrections, and of a withdrawal's place in its step.
    """
    rate = lives.rate()
    if not 0 < rate < np.inf:
        return recorded
    written, expected = np.append(tally.failed_tau, tally.censored_tau), lives.times(rate)
    failed, censored = lives.units * lives.failed, lives.units * ~lives.failed
    per_failure = failed @ (expected - written) / failed.sum()
    per_survivor = censored @ (expected - written) / max(censored.sum(), 1)
    corrected = written + np.where(lives.failed, per_failure, per_survivor)
    rough, best = (lives.units @ (lives.failed - rate * times) ** 2 for times in (corrected, expected))
    kept = np.average(information_kept(rate * lives.width), weights=failed)
    times = recorded.times + per_failure * recorded.counts + per_survivor * (units - recorded.counts)
    unrounded = Failures(recorded.counts, np.maximum(times, 0))

    early = tally.censored[:-1] / max(censored.sum(), 1)  # if none left early, all were followed alike
    failure_variance = early.sum() * np.average((expected - corrected) ** 2, weights=failed)
    survivor_variance = early @ lives.width[: len(early)] ** 2 / 12
    unsure = failure_variance * recorded.counts**2 + survivor_variance * (units - recorded.counts) ** 2
    inflation = kept * rough / best if best > 1e-9 else 1.0
    return unrounded._replace(inflation=inflation + rate**2 * unsure / np.maximum(unrounded.sizes, 1))


def _of_lifetimes(family: ConjugateFamily, groups: Sample, whole: Observations | None) -> Spread | None:
    """Under the kindest of the readings that suit the pooled data."""
    tested = (groups.tau > 0) | (groups.n > 0)
    recorded = Failures(groups.n[tested], groups.tau[tested])
    if np.count_nonzero(recorded.times) < 2 or not recorded.counts.any():
        return None
    if not (whole and whole.tally and whole.group_sizes is not None and isinstance(family, GammaStatistic)):
        return recorded.spread()
    tally, units, grid = whole.tally, whole.group_sizes[tested], grid_of(whole.tally)
    if grid.exact:
        return recorded.spread()
    readings = readings_of(family, tally, grid)
    if bridges := lifetimes.bridges_of(family, tally, grid):
        distances = {reading: bridge.distance(bridge.excess) for reading, bridge in bridges.items()}
        readings = [way for way in readings if distances[way] <= min(distances.values()) + _PLAUSIBLE]
    lives = [lives_of(family, tally, grid, reading) for reading in readings]
    unrounded = [_unrounded(recorded, units, tally, each) for each in lives]
    return min(unrounded, key=lambda failures: round(float(failures.excess()), 9)).spread()


@no_float_warnings
def homogeneity(family: ConjugateFamily, groups: Sample, whole: Observations | None = None) -> Spread | None:
    """Do the groups differ by more than sampling noise? `whole` shows how single values were rounded."""
    if whole and whole.size < FEWEST_ROWS:  # so few values lie on some grid by chance
        whole = None
    if groups.timed.any():
        return _of_lifetimes(family, groups, whole)
    groups = groups.take(groups.n > 0)
    if len(groups.n) < 2:
        return None
    if not isinstance(family, Family):  # no variance follows from the mean, so the groups supply it
        return _f_test(groups) if family.y_fixes_parameter else _of_means_and_spreads(groups)
    if whole and whole.tally and not family.discrete and not (grid := grid_of(whole.tally)).exact:
        return _of_rounded(family, groups, whole.tally, grid)
    return simulated_spread(family, groups.n, groups.tau, _BUDGET)
