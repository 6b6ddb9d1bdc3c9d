"""The prior that matches two statements about the reported parameter."""

from typing import NamedTuple

import numpy as np

from luckreport.errors import InputError, suggest
from luckreport.families import ConjugateFamily
from luckreport.families.base import State
from luckreport.fields import Number, Text, parse_number
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.distribution import ParameterDistribution
from luckreport.numerics.links import IDENTITY
from luckreport.numerics.maximise import maximise, scan
from luckreport.numerics.roots import crossings, find_root
from luckreport.priors.form import Context, Form
from luckreport.priors.region import PriorSet

_LOG_SHAPES = np.linspace(-9, 28, 297)


class Statement(NamedTuple):
    key: str
    value: float
    share: float  # of a percentile; 2 for the mean, 3 for the sd

    def of(self, law: ParameterDistribution) -> Array:
        """What the law gives for this statement, on a scale that spans the real line."""
        if self.share < 1:
            return law.link_quantile(self.share, False)
        return law.link.forward(law.mean()) if self.key == "mean" else np.log(law.sd())

    def target(self, law: ParameterDistribution) -> float:
        return float(np.log(self.value) if self.key == "sd" else law.link.forward(self.value))

    def back(self, law: ParameterDistribution, z: Array) -> float:
        return float(np.exp(z) if self.key == "sd" else law.link.back(z))


def _statement(family: ConjugateFamily, key: str, value: float) -> Statement:
    share = {"median": 0.5, "mean": 2.0, "sd": 3.0}.get(key)
    if share is None:
        try:
            share = parse_number(key)
        except ValueError:
            choices = suggest(key, ["mean", "sd", "median", "a percentile such as 95%"])
            raise InputError(f"Found '{key}'. {choices}", "elicit", key) from None
        if not 0 < share < 1:
            raise InputError(
                f"Found '{key}', but a percentile lies between 0% and 100%, as in 95%.", "elicit", key
            )
    if key != "sd":
        family.check_parameter(value, "elicit", key)
    elif value <= 0:
        raise InputError(f"Found {value:g}, but an sd is above 0.", "elicit", key)
    return Statement(key, value, share)


class ElicitForm(Form):
    """The prior that matches any two of the mean, the sd and percentiles of the reported parameter."""

    keys = ("elicit",)

    elicit: dict[Text, Number]

    def shape(self, context: Context) -> PriorSet:
        family = context.family.component
        if len(self.elicit) != 2:
            raise InputError(
                "Give exactly two of mean, sd and percentiles, as in {5%: 10, 95%: 80}.", "elicit"
            )
        statements = (_statement(family, *item) for item in self.elicit.items())
        # The first places a prior of each shape; the second then picks the shape.
        first, second = sorted(statements, key=lambda s: (s.key == "sd", s.key != "mean", s.share))
        if (
            first.share < 1
            and second.share < 1
            and not (first.value < second.value and first.share < second.share)
        ):
            raise InputError(f"The {second.key} point must lie above the {first.key} point.", "elicit")
        solver = _Solver(family, first, second)
        roots = solver.roots()
        prior = solver.placed(roots[-1:])
        origin = f"Elicited: {first.key} at {first.value:g} and {second.key} at {second.value:g}"
        remark = (
            "Two priors match these statements; the one with the larger shape is used."
            if len(roots) > 1
            else ""
        )
        region = context.space.single(array(prior.n0).item(), array(prior.tau0).item())
        return PriorSet((region,), origin, remark)


class _Solver:
    def __init__(self, family: ConjugateFamily, first: Statement, second: Statement) -> None:
        self.family, self.first, self.second = family, first, second
        self.law = family.posterior(family.member(np.ones(1), np.zeros(1)))
        self.start, self.target = first.target(self.law), second.target(self.law)
        self.unit, self.shapes = 1.0, _LOG_SHAPES
        if self.law.link is IDENTITY:  # only the statements tell the scale of a location
            self.unit = second.value if second.key == "sd" else abs(self.target - self.start) or 1.0
            self.shapes = _LOG_SHAPES - _LOG_SHAPES.mean() - 2 * np.log(self.unit)

    def _member(self, shift: Array, log_shape: Array) -> State:
        return self.family.member(np.exp(log_shape), self.start + shift * self.unit)

    def _miss(self, shift: Array, log_shape: Array) -> Array:
        found = self.first.of(self.family.posterior(self._member(shift, log_shape)))
        return np.where(np.isnan(found), np.sign(shift + 0.5), np.arcsinh((found - self.start) / self.unit))

    def _shift(self, log_shape: Array) -> Array:
        reach = 1e6 if self.law.link is IDENTITY else 650 - abs(self.start)
        return find_root(
            self._miss, 0.0, log_shape, bracket=(-reach, reach), tolerance=1e-11, resolution=1e-15
        )

    def placed(self, log_shape: Array) -> State:
        return self._member(self._shift(log_shape), log_shape)

    def _reached(self, log_shape: Array) -> Array:
        return self.second.of(self.family.posterior(self.placed(log_shape)))

    def _usable_shapes(self) -> Array:
        """Those that can meet the first statement. They crowd towards the least, as where a mean ends."""
        grid, usable = self.shapes, []
        for _ in range(5):
            missed = np.flatnonzero(~(np.abs(self._miss(self._shift(grid), grid)) < 1e-4))
            least = missed[-1] + 1 if len(missed) else 0
            usable.append(grid[least:])
            if least in (0, len(grid)):
                break
            grid = np.linspace(grid[least - 1], grid[least], 17)
        return np.unique(np.concatenate(usable))

    def roots(self) -> Array:
        first, second, grid = self.first, self.second, self._usable_shapes()
        refusal = f"No prior has {first.key} {first.value:.12g} and {second.key} {second.value:.12g}."
        if not len(grid):
            raise InputError(f"{refusal} Floating point cannot hold it.", "elicit")

        def height(rows: Array, u: Array) -> Array:
            return array((2 * rows - 1) * self._reached(grid[0] + u * np.ptp(grid)))

        extremes, at = maximise(height, 2, [scan(80)])
        if second.key != "sd" and np.abs(extremes * [-1, 1] - self.target).max() < 1e-5 * self.unit:
            reason = f"Every prior with that {first.key} has that {second.key}."
            raise InputError(f"{reason} Give an sd or another percentile in its place.", "elicit")
        grid = np.sort(np.concatenate([grid, grid[0] + at * np.ptp(grid)]))
        scale = 1.0 if second.key == "sd" else min(abs(self.target - self.start), self.unit) or 1.0
        roots = crossings(lambda s: np.arcsinh((self._reached(s) - self.target) / scale), grid[None]).x
        if not len(roots):
            lowest, highest = (second.back(self.law, z) for z in extremes * [-1, 1])
            reach = f"With that {first.key}, {second.key} can lie between {lowest:.4g} and {highest:.4g}."
            raise InputError(f"{refusal} {reach}", "elicit")
        return roots
