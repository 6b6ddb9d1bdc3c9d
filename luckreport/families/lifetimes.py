"""What the exponential and the Weibull share: B-lives, inspections, and data that are kept whole."""

import math
import re
from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from scipy import special

from luckreport.errors import InputError
from luckreport.families.base import ConjugateFamily, Parameter, State
from luckreport.families.rows import Columns, Layout, Rows, amounts, require, require_representable
from luckreport.families.words import LifetimeWords
from luckreport.numerics.arrays import Array, Values, array, compute_where, no_float_warnings
from luckreport.numerics.weibull import fits
from luckreport.numerics.weibull.members import Line
from luckreport.numerics.weibull.records import LifeRecords, Lifetimes

_B_LIFE = re.compile(r"[bB](\d+\.?\d*|\.\d+)")


class LifetimeFamily(LifetimeWords, ConjugateFamily):
    """Weibull lifetimes, of which exponential ones have the shape 1."""

    censoring = True
    more_parameters = "Or name a B-life, such as b10."

    @property
    @abstractmethod
    def known_shape_value(self) -> float:
        """The Weibull shape; nan if it is unknown."""

    @classmethod
    def parameter_named(cls, name: str) -> Parameter | None:
        if not (match := _B_LIFE.fullmatch(name)):
            return super().parameter_named(name)
        if not 1e-9 <= float(match[1]) < 100:
            raise InputError(
                f"Found {name}, but a B-life is the age by which a percentage above 0 and below 100 has "
                "failed, as in b10 or b0.1.",
                "parameter",
            )
        return Parameter(f"B{match[1]} life")

    @cached_property
    def failed_share(self) -> float | None:
        """Where the parameter is a B-life or the median: the share of units that have failed by then."""
        match = _B_LIFE.fullmatch(self.parameter_name)
        return float(match[1]) / 100 if match else 0.5 if self.parameter_name == "median" else None

    def log_ratio(self, shape: Values) -> Values:
        """Of the reported life over the scale; 0 if the parameter is no life."""
        if self.failed_share:
            return math.log(-math.log1p(-self.failed_share)) / shape
        return array(special.gammaln(1 + 1 / shape)) if self.parameter_name == "mean" else 0.0

    def best_fit(self, state: State) -> tuple[Array, Array]:
        """The shape and the scale that maximum likelihood gives."""
        shape = array(self.known_shape_value)
        return shape, array(state.tau / array(state.n)) ** (1 / shape)


class RecordedLifetimes(LifetimeFamily):
    """A model with no sufficient statistic. It keeps each sample, and `Sample.ss` is that record's number."""

    has_statistic = False

    def __init__(self, parameter: str | None = None, known: Mapping[str, float] | None = None) -> None:
        super().__init__(parameter, known)
        self.records = LifeRecords()

    @property
    def _power(self) -> float:
        """Of the times, in τ."""
        return 1.0 if math.isnan(self.known_shape_value) else self.known_shape_value

    def layouts(self) -> list[Layout]:
        return [*super().layouts(), Layout(("after", "before"), self._read_inspections, observed=True)]

    def _read_inspections(self, columns: Columns) -> Rows:
        after, before = amounts(columns, "after"), columns["before"]
        require(
            before >= after,
            "before",
            "before cannot be under after. A unit failed after one age and before a later one",
        )
        require(
            before > 0,
            "before",
            "a unit cannot have failed before the age of 0. For a survivor, leave it empty",
        )
        tau = after**self._power
        require_representable(tau, after == 0, "after")
        failed = np.isfinite(before)
        return Rows(
            array(failed),
            tau,
            timed=before > after,
            before=np.where(failed & (before > after), before, np.nan),
        )

    def keep(self, rows: Rows, codes: Array, groups: int) -> Array:
        """A row that sums up several failures stands for as many at their mean."""
        size = np.maximum(rows.n, 1)
        after = (rows.tau / size) ** (1 / self._power)
        before = np.where(rows.n > 0, np.fmax(after, rows.before), np.inf)
        return array(self.records.add(Lifetimes(after, before, size * rows.repeats), codes, groups))

    def log_peak(self, rows: Rows, y: Array) -> Array:
        return array(0.0)

    def line(self, log_reference: Values, shape: Array) -> Line:
        """The log of the reported parameter, given the shape."""
        sign = self.parameter.direction
        return Line(sign * (log_reference + self.log_ratio(shape)), -sign / shape)

    @no_float_warnings
    def best_log_shape(self, record: Array) -> Array:
        """The log of the shape that maximum likelihood gives, were it unknown; nan where there is none."""
        unknown = np.full(np.shape(record), np.nan)
        fixed = self.records.facts.fixes_shape[record]
        return compute_where(unknown, fixed, lambda own: fits.best_log_shape(self.records, own), record)

    def fitted_log_shape(self, record: Array) -> Array:
        """The known one, or else the best."""
        if math.isnan(self.known_shape_value):
            return self.best_log_shape(record)
        return np.full(np.shape(record), math.log(self.known_shape_value))

    @no_float_warnings
    def best_fit(self, state: State) -> tuple[Array, Array]:
        def log_scale(record: Array, u: Array) -> Array:
            best = fits.BestRate.of(self.records, record, u)
            return array(self.records.facts.log_reference[record] - best.v / np.exp(u))

        record = np.asarray(state.ss).astype(np.intp)
        u = self.fitted_log_shape(record)
        exists = fits.has_best_rate(self.records, record) & ~np.isnan(u)
        return np.exp(u), np.exp(compute_where(np.full(record.shape, np.nan), exists, log_scale, record, u))

    def estimate(self, state: State) -> Array:
        shape, scale = self.best_fit(state)
        return array((scale * np.exp(self.log_ratio(shape))) ** self.parameter.direction)

    def log_profile(self, state: State, theta: Array) -> Array:
        record, u = np.full(len(theta), int(state.ss)), np.full(len(theta), math.log(self.known_shape_value))
        origin, slope = self.line(self.records.facts.log_reference[record], np.exp(u))
        return fits.log_likelihood(self.records, record, u, (np.log(theta) - origin) / slope)

    def standard_error(self, state: State) -> Array:
        """There is no sample mean."""
        return np.full(np.shape(state.n), np.nan)

    def is_proper(self, state: State) -> Array:
        has_time = self.records.facts.has_time[np.asarray(state.ss).astype(np.intp)]
        return np.asarray((state.nn + 1 > 1e-14) & (has_time | (state.tau0 > 0)))
