"""Outcomes in several categories, with a Dirichlet prior.

One category, or a sum of categories, against the rest is a binomial problem.
"""

import numpy as np

from luckreport.errors import InputError
from luckreport.families.base import BaseFamily, Parameter, Truth
from luckreport.families.binomial import Binomial
from luckreport.families.rows import Columns, Layout, Rows, counts


class Categorical(BaseFamily):
    name = "categorical"
    aliases = ("multinomial",)
    parameters = {"probability": Parameter("probability", 0, (0.0, 1.0))}
    y_domain = (0.0, 1.0)
    model = "independent outcomes that fall in category j with probability pⱼ"
    y_unit_power = 0
    y_words = "share of the category"
    next_words = "the number of outcomes"
    canonical = ("one indicator per category", "log(pⱼ / p₁)", "−log p₁")
    value_kind = "label"
    size_key = "trials"
    discrete = True

    @property
    def component(self) -> Binomial:
        return Binomial()

    def layouts(self) -> list[Layout]:
        return [Layout(("values",), self.read_values, observed=True), Layout(("counts",), self._read_table)]

    def read_values(self, columns: Columns) -> Rows:
        ones = np.ones(len(columns["values"]))
        return Rows(ones, ones)

    def _read_table(self, columns: Columns) -> Rows:
        return Rows(counts(columns, "counts"), columns["counts"])

    def simulate(self, rng: np.random.Generator, truth: Truth, n: int) -> Columns:
        if (
            not isinstance(truth, dict)
            or min(truth.values(), default=0) < 0
            or abs(sum(truth.values()) - 1) > 1e-9
        ):
            raise InputError("truth is {category: probability, ...}, with probabilities that add up to 1.")
        return {"values": rng.choice(list(truth), n, p=list(truth.values()))}
