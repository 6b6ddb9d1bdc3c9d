"""Whether complete measurements have the family's spread and shape.

The values are counted in cells a quarter of a standard deviation wide, on the scale of normal scores. With
rounded values, cuts lie only where the rounding has its own, so the counts are those of the true values.
What a refit would absorb is projected out of the residual counts. The shape is judged by their
Anderson-Darling distance, and the spread by their sum of squared normal scores.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.datasets.observations import Tally
from luckreport.families import ConjugateFamily
from luckreport.inference.checks.dispersion import seeded_by, shares_at_least
from luckreport.inference.checks.fitted import Fitted, fitted
from luckreport.inference.checks.resolution import Grid, Rounding
from luckreport.numerics.arrays import Array, array

REPLICATES = 999
_CUTS = special.ndtr(np.arange(-5.375, 5.4, 0.25))  # far enough out for one gross outlier to show
_SMALL_SAMPLE = 150  # up to here the projection alone is too rough, and single values are simulated
_LEAST_CHANCE = 1e-12  # of a cell; differences of a distribution function are noise below it
_NUDGE = 1e-4  # for central differences, in standard deviations of one observation


class CellCounts(NamedTuple):
    """A member, and the observations counted between its cuts."""

    member: Fitted
    rounding: Rounding
    cuts: Array  # (cells - 1), on the member's axis
    counts: Array  # (cells)
    chances: Array  # (cells)
    slopes: Array  # (parameters, cells): derivatives of the chances

    @classmethod
    def of(cls, member: Fitted, rounding: Rounding, cuts: Array, counts: Array) -> "CellCounts":
        nudges = _NUDGE * np.eye(member.parameters)
        moves = np.hstack([np.zeros((member.parameters, 1)), nudges, -nudges])
        chances = np.diff(member.moved(moves[..., None]).cdf(cuts), prepend=0, append=1)
        raised, lowered = np.split(chances[1:], 2)
        slopes = (raised - lowered) / (2 * _NUDGE)
        return cls(member, rounding, cuts, counts, np.maximum(chances[0], _LEAST_CHANCE), slopes)

    def scoring_step(self, counts: Array) -> Array:
        """Fisher's step towards the maximum likelihood, for each row of counts."""
        scores = self.slopes / self.chances
        information = scores @ self.slopes.T + _LEAST_CHANCE * np.eye(len(scores))
        return array((counts / self.counts.sum() - self.chances) @ np.linalg.solve(information, scores).T)

    def departures(self, counts: Array) -> tuple[Array, Array]:
        """The distance in shape, and the signed excess of spread, for each row of counts."""
        size = self.counts.sum()
        residuals = counts / size - self.chances - self.scoring_step(counts) @ self.slopes
        below, above = self.chances.cumsum(), self.chances[::-1].cumsum()[::-1]
        around = self.chances[1:] + self.chances[:-1]
        weights = around / around.sum() / (below[:-1] * above[1:])
        scores = special.ndtri(np.minimum(below, above) - self.chances / 2)
        shape = size * residuals[..., :-1].cumsum(axis=-1) ** 2 @ weights
        return shape, np.sqrt(size / 2) * residuals @ scores**2

    def simulated_counts(self) -> Array:
        rng, size, cells = seeded_by(self.counts), int(self.counts.sum()), len(self.counts)
        if size > _SMALL_SAMPLE:
            return rng.multinomial(size, self.chances / self.chances.sum(), REPLICATES)
        cell = np.searchsorted(self.cuts, self.member.samples_like(rng, (REPLICATES, size)))
        cell += cells * np.arange(REPLICATES)[:, None]
        return np.bincount(cell.ravel(), minlength=REPLICATES * cells).reshape(REPLICATES, cells)


def _refitted(cells: CellCounts) -> CellCounts:
    """By the counts, since rounding biases the plain estimate."""
    for _ in range(12):
        step = cells.scoring_step(cells.counts)
        if np.abs(step).max() < 0.1 / np.sqrt(cells.counts.sum()):  # the projection takes care of the rest
            break
        cells = CellCounts.of(
            cells.member.moved(np.clip(step, -0.5, 0.5)), cells.rounding, cells.cuts, cells.counts
        )
    return cells


def readings_of(family: ConjugateFamily, tally: Tally, grid: Grid) -> list[CellCounts]:
    """The same counts under each direction of rounding. Empty if there is nothing to compare."""
    start = fitted(family, tally)
    least = start.least_value(grid)
    if not start.sd > 0:
        return []
    recorded = grid.floor(start.values_at(_CUTS))
    recorded = np.append(recorded, grid.floor(grid.lower(recorded[0], Rounding.UP)))
    recorded = np.unique(tally.between_runs(recorded[np.isfinite(recorded)]))
    recorded = recorded[grid.upper(recorded, Rounding.DOWN) > least]
    if len(recorded) <= start.parameters:
        return []
    entries = np.searchsorted(tally.last, grid.upper(recorded, Rounding.NEAREST), side="right")
    counts = np.diff(np.append(0, tally.failed.cumsum())[entries], prepend=0, append=tally.failed.sum())
    roundings, readings = grid.roundings, []
    if not grid.exact and least < tally.first[0] <= 0 <= tally.last[-1]:
        roundings.append(Rounding.TOWARDS_ZERO)
    for rounding in roundings:
        bounds = grid.upper(recorded, rounding)
        cuts = np.full(len(bounds), family.y_domain[0])  # a cell below the least value has no chance
        cuts[bounds > least] = start.axis(bounds[bounds > least])
        cells = CellCounts.of(start, rounding, cuts, counts)
        readings.append(cells if grid.exact else _refitted(cells))
    return readings


def _least_departures(readings: list[CellCounts], counts: Array) -> tuple[Array, Array, Array]:
    """For each row of counts: the reading that suits it best, and its two departures under that one."""
    shape, spread = np.stack([cells.departures(counts) for cells in readings], axis=1)
    whole = shape + spread**2 if readings[0].member.fixes_spread else shape
    best, each = whole.round(9).argmin(axis=0), np.arange(len(counts))
    return best, shape[best, each], spread[best, each]


class Departure(NamedTuple):
    p: float  # of the smaller of the other two, by the same simulation
    p_shape: float
    p_spread: float  # nan where the family fits the spread itself
    wider: bool


def departure(family: ConjugateFamily, tally: Tally, grid: Grid) -> Departure | None:
    """Each simulated sample also gets the direction of rounding that suits it best, as the data did."""
    if not (readings := readings_of(family, tally, grid)):
        return None
    counts = readings[0].counts[None]
    (best,), _, _ = _least_departures(readings, counts)
    _, shape, spread = _least_departures(readings, np.vstack([counts, readings[best].simulated_counts()]))
    p_shape = shares_at_least(shape)
    if not readings[0].member.fixes_spread:
        return Departure(float(p_shape[0]), float(p_shape[0]), np.nan, False)
    more, less = shares_at_least(spread), shares_at_least(-spread)
    p_spread = np.minimum(2 * np.minimum(more, less), 1)
    p = shares_at_least(-np.minimum(p_shape, p_spread))
    return Departure(float(p[0]), float(p_shape[0]), float(p_spread[0]), bool(more[0] < less[0]))
