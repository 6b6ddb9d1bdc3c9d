"""Lifetimes with a constant failure rate."""

from collections.abc import Collection
from typing import Any

import numpy as np

from luckreport.families.base import Parameter
from luckreport.families.gamma_statistic import GammaStatistic
from luckreport.families.lifetimes import LifetimeFamily, RecordedLifetimes
from luckreport.families.rows import Columns, Layout, Rows, amounts, counts, require


class Exponential(LifetimeFamily, GammaStatistic):
    name = "exponential"
    parameters = {
        "mean": Parameter("mean lifetime"),
        "rate": Parameter("failure rate", -1, direction=-1),
        "median": Parameter("median lifetime"),
    }
    model = "independent exponential lifetimes with failure rate λ and mean 1/λ"
    total_words = "time on test"
    canonical = ("x", "−λ", "−log λ")
    predicts_mean = True
    known_shape_value = 1.0

    @classmethod
    def for_data(cls, keys: Collection[str]) -> type[Any]:
        return InspectedExponential if cls is Exponential and {"after", "before"} & {*keys} else cls

    @property
    def default_parameter_words(self) -> str:
        return self.parameter.words.replace("failure", self.event.singular)

    @property
    def y_words(self) -> str:
        return (
            self.parameter.words if self.parameter_name == "mean" else f"mean time to {self.event.singular}"
        )

    def power(self) -> tuple[float, float]:
        return (float(np.exp(self.log_ratio(1.0))), self.parameter.direction)

    def layouts(self) -> list[Layout]:
        return [*super().layouts(), Layout(("failures", "time"), self._read_time_on_test)]

    def _read_time_on_test(self, columns: Columns) -> Rows:
        failures, time = counts(columns, "failures"), amounts(columns, "time")
        require((time > 0) | (failures == 0), "time", "failures need a time above 0")
        return Rows(failures, time, timed=True)


class InspectedExponential(RecordedLifetimes, Exponential):
    predicts_mean = False
