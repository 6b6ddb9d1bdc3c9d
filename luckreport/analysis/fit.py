"""One prior against all of a scenario's samples at once."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.families.base import State
from luckreport.inference import evidence
from luckreport.inference.bounds import Bounds
from luckreport.inference.conflict import Conflict, Grade, conflict, spread_conflict
from luckreport.inference.engine import INSIDE
from luckreport.inference.model import Model
from luckreport.numerics.arrays import Array, array, no_float_warnings
from luckreport.numerics.events import Event
from luckreport.scenario.items import Scenario


class Fit:
    """Results have one entry per row of the study. With categories, it is about some against the rest."""

    def __init__(
        self, scenario: Scenario, prior: str, sample: Sample, categories: Sequence[int] = ()
    ) -> None:
        self.family, self.levels, self.alpha = scenario.family, scenario.levels, scenario.alpha
        self.prior, self.sample = scenario.priors[prior].marginal(categories), sample.marginal(categories)
        # Groups often have the same counts. Each distinct sample is computed once.
        statistics = np.column_stack(self.sample[:4])
        _, first, self._back = np.unique(statistics, axis=0, return_index=True, return_inverse=True)
        self._model = self.model(first)

    def model(self, rows: Array | int) -> Model:
        return Model(self.family, self.prior, self.sample.take(rows))

    def _by_level(self, interval: Callable[[float], Bounds]) -> list[Bounds]:
        return [interval(level).take(self._back) for level in self.levels]

    def probability(self, event: Event, size: float | None) -> Bounds:
        return self._model.probability(event, size).take(self._back)

    @cached_property
    @no_float_warnings
    def mle(self) -> Array:
        return self.family.estimate(State(0.0, 0.0, np.nan, *self.sample[:4]))

    @cached_property
    def y(self) -> Bounds:
        return self._model.y().take(self._back)

    @cached_property
    @no_float_warnings
    def delta_y(self) -> Array:
        width = self.y.upper - self.y.lower
        return np.where(
            width < 1e-15 * np.abs(self.y.upper), 0.0, width
        )  # not a rounding error in place of 0

    @cached_property
    def estimates(self) -> dict[str, Bounds]:
        return {name: getattr(self._model, name)().take(self._back) for name in ("mean", "sd", "median")}

    @cached_property
    def intervals(self) -> dict[str, list[Bounds]]:
        kinds = {
            "hdi": self._model.hdi,
            "central": self._model.central,
            "predictive": self._model.predictive_interval,
        }
        return {kind: self._by_level(interval) for kind, interval in kinds.items()}

    @property
    def hdi(self) -> Bounds:
        """At the leading level."""
        return self.intervals["hdi"][0]

    @cached_property
    @no_float_warnings
    def split_hdi(self) -> Array:
        """Where some member is U-shaped, so that its HDI is two pieces."""

        def split(state: State, _: Array) -> Array:
            return array(self.family.posterior(state).has_split_hdi())

        whole = np.asarray((self.hdi.lower == 0) & (self.hdi.upper == 1))
        if whole.any():
            whole &= self._model.bound(split, INSIDE).upper[self._back] > 0
        return whole

    @cached_property
    def conflict(self) -> Conflict:
        return conflict(self._model, self.alpha).take(self._back)

    @cached_property
    def spread_conflict(self) -> Conflict | None:
        return spread_conflict(self._model, self.alpha).take(self._back) if self.family.free_spread else None

    @cached_property
    def grade(self) -> Array:
        """The worse of the conflict in the mean and, where the priors guess it, in the spread."""
        grade = self.conflict.grade
        if spread := self.spread_conflict:
            worse = (spread.grade == Grade.STRONG) | ((spread.grade == Grade.PARTIAL) & (grade == Grade.NONE))
            return np.where(worse, spread.grade, grade)
        return grade

    @cached_property
    def surprise(self) -> Array:
        """What conflicts are ranked by: the tail probability of the least surprised prior."""
        spread = self.spread_conflict or self.conflict
        return array(np.minimum(self.conflict.tail_upper, spread.tail_upper))

    @cached_property
    def log_occam(self) -> Bounds:
        return evidence.log_occam(self._model).take(self._back)

    @cached_property
    @no_float_warnings
    def conflict_term(self) -> Array:
        """The part of Δy that is due to conflict: the second term of Walter's eq. 26. Rectangles only."""
        n, (lower, upper) = self.sample.n, self.prior.n0
        term = self.conflict.distance * n * (upper - lower) / ((lower + n) * (upper + n))
        return np.where(self.prior.is_rectangle, term, np.nan)

    @cached_property
    @no_float_warnings
    def data_weight(self) -> Array:
        """Bounds on n / (n0 + n), the weight of the sample mean in yn.

        Time on test without a failure moves the posterior, yet has no sample mean, and so no such weight.
        """
        n, (n0_lower, n0_upper) = self.sample.n, self.prior.n0_for(self.sample.timed)
        exists = (n0_lower + n > 0) & ((n > 0) | (self.sample.tau == 0))
        return np.where(exists, n / array([n0_upper + n, n0_lower + n]), np.nan)
