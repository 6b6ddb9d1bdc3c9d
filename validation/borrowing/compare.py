"""No member on a grid may lie outside a bound, and the member that a bound names must attain it."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

import luckreport
from validation.borrowing import reference
from validation.borrowing.models import Data, model_of

_GRID_POINTS = {"n0": 3, "y0": 9, "weight": 3, "heterogeneity": 4, "mean": 5, "median": 5, "error_factor": 3}
_PROBABILITIES = ("below", "within", "next", "weight", "tail_p")

Member = dict[str, float]


class Finding(NamedTuple):
    quantity: str
    error: float  # absolute for a probability, and otherwise relative
    detail: str


class Brute:
    def __init__(self, scenario: Data) -> None:
        self.scenario, self.model = scenario, model_of(scenario)
        self.prior, self.data = scenario["priors"]["p"], scenario["datasets"]["d"]
        self.robust, stated = self.prior.get("robust", {}), self.prior.get("meta_analysis", {})
        sources = (
            self.prior,
            self.robust and {"weight": self.robust["weight"]},
            stated,
            self.prior.get("lognormal"),
        )
        self.ranges = {
            name: np.atleast_1d(source[name])
            for source in sources
            if source
            for name in _GRID_POINTS
            if name in source
        }
        place, unit = self.model.rough(self.data)[0], scenario.get("known", {}).get("sd", 1.0)
        self.span = (place - 150 * unit, place + 150 * unit)
        if stated:
            studies = [
                {role: stated[role][row] for role in self.data}
                for row in range(len(stated[next(iter(self.data))]))
            ]
            scales = self.ranges["heterogeneity"]
            self.meta = reference.MetaAnalysis(
                self.model, studies, (scales[0], scales[-1]), stated.get("centre"), self.data
            )
        self.grid = cache(self._grid)

    def members(self) -> Iterator[Member]:
        axes = [
            np.unique(np.linspace(ends[0], ends[-1], _GRID_POINTS[name]))
            for name, ends in self.ranges.items()
        ]
        return (dict(zip(self.ranges, values, strict=True)) for values in product(*axes))

    def _grid(self, after: bool, **part: float) -> reference.Grid:
        if "n0" in part:
            own = reference.conjugate_part(self.model, part["n0"], part["y0"], self.span)
        elif "heterogeneity" in part:
            own = self.meta.part(part["heterogeneity"])
        else:
            own = reference.lognormal_part(self.model, part, self.scenario["family"] == "binomial")
        return reference.Grid(self.model, own, self.data if after else None)

    def posterior(self, member: Member, after: bool) -> reference.Posterior:
        weight = member.get("weight", 0.0)
        own = {name: value for name, value in member.items() if name != "weight"}
        parts = [
            part | {"weight": part["weight"] * (1 - weight)}
            for part in self.prior.get("mixture", [own | {"weight": 1}])
        ]
        parts += [self.robust | {"weight": weight}] if self.robust else []
        grids = [self.grid(after, **{k: v for k, v in part.items() if k != "weight"}) for part in parts]
        return reference.Posterior(self.model, [part["weight"] for part in parts], grids)

    def value(self, member: Member, after: bool, quantity: str, upper: bool) -> float:
        law, questions = self.posterior(member, after), self.scenario["questions"]
        low, high = map(self.model.forward, questions["within"]["parameter"].values())
        tail = (1 - self.scenario["level"]) / 2
        return {
            "mean": law.mean,
            "sd": law.sd,
            "median": lambda: law.quantile(0.5),
            "central": lambda: law.quantile(1 - tail if upper else tail),
            "below": lambda: law.cdf(high),
            "within": lambda: law.cdf(high) - law.cdf(low),
            "next": lambda: law.average(lambda z: self.model.future_cdf(z, questions["next"]["next"])),
            "weight": lambda: float(law.shares[-1]),
            "tail_p": lambda: self.tail_probability(member),
        }[quantity]()

    def tail_probability(self, member: Member) -> float:
        tail = self.posterior(member, False).tail_probability(self.data)
        if "mixture" not in self.prior or self.robust:
            return tail
        grids = [
            self.grid(False, **{key: value for key, value in part.items() if key != "weight"})
            for part in self.prior["mixture"]
        ]
        kindest = max(
            reference.Posterior(self.model, [1], [grid]).tail_probability(self.data) for grid in grids
        )
        return min(kindest, tail) if kindest < 0.05 else tail

    def has_moments(self, after: bool) -> bool:
        """Whether the grids reach far enough for a mean and an sd, which a heavy tail may hold."""
        family = self.scenario["family"]
        if family in ("binomial", "normal"):
            return True
        if self.scenario.get("parameter") == "mean":
            return after and self.data["failures"] > 3
        return after or "meta_analysis" not in self.prior


def _bounds(scenario: Data) -> Iterator[Data]:
    tables = luckreport.analyse(scenario).tables
    for name in ("estimates", "intervals", "probabilities"):
        rows = tables[name].to_dict("records")
        yield from (row for row in rows if row["quantity"] not in ("ess", "predictive"))
    (conflict,) = tables["conflict"].to_dict("records")
    yield {"quantity": "tail_p", "lower": conflict["tail_p_lower"], "upper": conflict["tail_p_upper"]}
    if "robust" in scenario["priors"]["p"]:
        yield tables["weights"].to_dict("records")[0] | {"quantity": "weight"}


def check(scenario: Data) -> list[Finding]:
    bounds = list(_bounds(scenario))
    with np.errstate(all="ignore"):
        brute = Brute(scenario)
        return [
            finding for row in bounds for side in ("lower", "upper") for finding in _compare(brute, row, side)
        ]


def _compare(brute: Brute, row: Data, side: str) -> Iterator[Finding]:
    quantity, after, bound = row["quantity"], row.get("stage") != "prior", row[side]
    if quantity in ("mean", "sd") and not brute.has_moments(after):
        return
    sign, scale = 1 if side == "upper" else -1, 1.0
    if quantity not in _PROBABILITIES:
        scale = abs(bound)
        if brute.scenario["family"] == "normal":  # a location near 0 has no relative error
            scale = max(scale, brute.posterior(next(brute.members()), after).sd())
    label = f"{row.get('stage', '')} {quantity} {side} is {bound:.9g}"
    best = sign * max(sign * brute.value(member, after, quantity, sign > 0) for member in brute.members())
    yield Finding(
        quantity, float(np.maximum(sign * (best - bound) / scale, 0)), f"{label}, but a member has {best:.9g}"
    )
    named = {
        name: row.get(f"{side}_{name}", ends[0] if len(ends) == 1 else None)
        for name, ends in brute.ranges.items()
    }
    if None not in named.values():
        own = brute.value(named, after, quantity, sign > 0)
        yield Finding(quantity, abs(own - bound) / scale, f"{label}, but its member {named} has {own:.9g}")
