"""Weibull lifetimes with an unknown shape. Given the shape, the prior is that of `Weibull`."""

import math
from typing import Any, NoReturn

import numpy as np

from luckreport.errors import InputError
from luckreport.families.base import Parameter, State, Truth
from luckreport.families.lifetimes import RecordedLifetimes
from luckreport.families.rows import Columns, Layout, Rows, amounts, failure_flags, require
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.weibull import fits
from luckreport.numerics.weibull.records import SHAPES

LIVES = {
    "scale": Parameter("characteristic life"),
    "mean": Parameter("mean lifetime"),
    "median": Parameter("median lifetime"),
}


class FreeWeibull(RecordedLifetimes):
    """Here y is the life that a prior guesses, in the scenario's unit, and τ is the total time."""

    name = "weibull"
    is_variant = True
    parameters = LIVES | {"shape": Parameter("Weibull shape", 0)}
    model = "independent Weibull lifetimes whose shape k and scale η are both unknown"
    total_words = "time on test"
    estimated_by = "median"  # the mean is often infinite
    known_shape_value = math.nan

    @property
    def reports_shape(self) -> bool:
        return self.parameter_name == "shape"

    @property
    def y_words(self) -> str:
        return LIVES["scale"].words if self.reports_shape else self.parameter.words

    def y_of(self, theta: Values) -> Array:
        return array(theta) * (np.nan if self.reports_shape else 1)

    def layouts(self) -> list[Layout]:
        """No summary will do, since the sum of t^k is needed at every shape."""
        flagged = [Layout(("values", flag), self.read_values, True) for flag in ("censored", "failed")]
        return [*flagged, *(layout for layout in super().layouts() if layout.roles != self.summary_roles)]

    def read_values(self, columns: Columns) -> Rows:
        x = amounts(columns, "values")
        failed = failure_flags(columns)
        advice = "a failure at the age of 0 fits no Weibull shape. Leave out units that were dead on arrival"
        require((x > 0) | (failed == 0), "values", f"{advice}, or give after: 0 and before: the first check")
        return Rows(failed, x, timed=failed == 0)

    def simulate(self, rng: np.random.Generator, truth: Truth, n: int) -> Columns:
        life = "scale" if self.reports_shape else self.parameter_name
        if not isinstance(truth, dict) or truth.keys() != {life, "shape"} or min(truth.values()) <= 0:
            raise InputError(f"With an unknown shape, truth is {{{life}: ..., shape: ...}}, both above 0.")
        shape = truth["shape"]
        return {"values": truth[life] * np.exp(-self.log_ratio(shape)) * rng.weibull(shape, n)}

    def estimate(self, state: State) -> Array:
        return self.best_fit(state)[0] if self.reports_shape else super().estimate(state)

    def log_profile(self, state: State, theta: Array) -> Array:
        record = np.full(len(theta), int(state.ss))
        if not fits.has_best_rate(self.records, record).all():
            return np.full(len(theta), np.nan)  # the best fit lies at an infinite or a vanishing shape
        if self.reports_shape:
            return fits.BestRate.of(self.records, record, np.log(np.clip(theta, *SHAPES))).log_likelihood
        return fits.log_profile(self.records, int(state.ss), theta, self.log_ratio)

    def presets(self) -> dict[str, tuple[float, float]]:
        return {"jeffreys": (-1.0, 0.0)}

    def is_proper(self, state: State) -> Array:
        return np.asarray(
            (state.tau0 > 0) | self.records.facts.fixes_shape[np.asarray(state.ss).astype(np.intp)]
        )

    def _needs_the_shape(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("This needs a conjugate prior, and so a known shape. Add known: {shape: ...}.")

    posterior = predictive = prior_tail = log_occam = as_textbook = observed_variance = _needs_the_shape
