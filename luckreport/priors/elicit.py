"""The prior that matches two statements about the reported parameter, or comes closest to more."""

from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.errors import InputError, suggest
from luckreport.families import ConjugateFamily
from luckreport.families.base import State
from luckreport.fields import Number, Text, parse_number
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.distribution import ConjugateDistribution, ParameterDistribution
from luckreport.numerics.links import IDENTITY
from luckreport.numerics.maximise import maximise, scan
from luckreport.numerics.roots import crossings, find_root
from luckreport.priors.form import Context, Form
from luckreport.priors.sets import PriorSet

_LOG_SHAPES = np.linspace(-9, 28, 297)  # shapes from 1e-4 to 1e12, in steps of an eighth in the log


class Elicited(IntEnum):
    """In order of preference for placing a prior. An sd says nothing of place, so it is never first."""

    MODE = 0
    MEAN = 1
    PERCENTILE = 2
    SD = 3


class Statement(NamedTuple):
    """Statements are compared on a scale that spans the real line: the link, or the log of an sd."""

    key: str  # as it was typed
    value: float
    kind: Elicited
    probability: float = np.nan  # of a percentile

    def of(self, distribution: ConjugateDistribution) -> Array:
        """What the distribution gives for this summary, on that scale."""
        if self.kind is Elicited.PERCENTILE:
            return distribution.link_quantile(self.probability, False)
        if self.kind is Elicited.MEAN:
            return distribution.link.forward(distribution.mean())
        if self.kind is Elicited.MODE:
            return distribution.link.forward(distribution.mode())
        return array(np.log(distribution.sd()))

    def target(self, distribution: ParameterDistribution) -> float:
        """The stated value, on that scale."""
        return float(
            np.log(self.value) if self.kind is Elicited.SD else distribution.link.forward(self.value)
        )

    def back(self, distribution: ParameterDistribution, z: Array) -> float:
        """From that scale to the parameter's."""
        return float(np.exp(z) if self.kind is Elicited.SD else distribution.link.back(z))


def _probability(key: str) -> float:
    if key == "median":
        return 0.5
    try:
        probability = parse_number(key)
    except ValueError:
        choices = suggest(key, ["mean", "sd", "median", "mode", "a percentile such as 95%"])
        raise InputError(f"Found '{key}'. {choices}", "elicit", key) from None
    if not 0 < probability < 1:
        raise InputError(
            f"Found '{key}', but a percentile lies between 0% and 100%, as in 95%.", "elicit", key
        )
    return probability


def _statement(family: ConjugateFamily, key: str, value: float) -> Statement:
    if key == "sd":
        if value <= 0:
            raise InputError(f"Found {value:g}, but an sd is above 0.", "elicit", key)
        return Statement(key, value, Elicited.SD)
    if key in ("mean", "mode"):
        statement = Statement(key, value, Elicited[key.upper()])
    else:
        statement = Statement(key, value, Elicited.PERCENTILE, _probability(key))
    family.check_parameter(value, "elicit", key)
    return statement


class ElicitForm(Form):
    """The prior that matches any two of the mean, mode, sd and percentiles, or best fits more percentiles."""

    keys = ("elicit",)

    elicit: dict[Text, Number]

    def shape(self, context: Context) -> PriorSet:
        family = context.family.component
        statements = [_statement(family, key, value) for key, value in self.elicit.items()]
        statements.sort(key=lambda statement: (statement.kind, statement.probability))
        percentiles = [statement for statement in statements if statement.kind is Elicited.PERCENTILE]
        if len(statements) != 2 and not 2 < len(statements) == len(percentiles):
            raise InputError(
                "Give exactly two of mean, mode, sd and percentiles, as in {5%: 10, 95%: 80}, or else "
                "three or more percentiles.",
                "elicit",
            )
        for first, second in pairwise(percentiles):
            if not (first.value < second.value and first.probability < second.probability):
                raise InputError(f"The {second.key} point must lie above the {first.key} point.", "elicit")
        solver = _Solver(family, statements[0], statements[-1])
        roots = solver.roots()
        prior, remark = solver.placed(roots[-1:]), ""
        if len(statements) > 2:
            prior = solver.closest(statements, roots[-1:])
            remark = _misses(family.posterior(prior), statements)
        elif len(roots) > 1:
            remark = "Two priors match these statements; the one with the larger shape is used."
        *others, last = (f"{statement.key} at {statement.value:g}" for statement in statements)
        region = context.space.single(array(prior.n0).item(), array(prior.tau0).item())
        return PriorSet((region,), f"Elicited: {', '.join(others)} and {last}", remark)


def _misses(distribution: ConjugateDistribution, percentiles: list[Statement]) -> str:
    reached = (f"{each.key} at {distribution.quantile(each.probability).item():.3g}" for each in percentiles)
    return f"The closest conjugate prior has {', '.join(reached)}."


class _Solver:
    """Two equations in a prior's shape and place, solved one inside the other.

    For each shape, `placed` shifts the prior until it meets the first statement. What is left is the second
    statement as a function of the log shape. It need not be monotone, so `roots` scans a grid for crossings.
    """

    def __init__(self, family: ConjugateFamily, first: Statement, second: Statement) -> None:
        self.family, self.first, self.second = family, first, second
        self.distribution = family.posterior(family.member(np.ones(1), np.zeros(1)))
        self.start, self.target = first.target(self.distribution), second.target(self.distribution)
        self.unit, self.shapes = 1.0, _LOG_SHAPES
        if self.distribution.link is IDENTITY:  # only the statements tell the scale of a location
            distance = abs(self.target - self.start) or 1.0
            self.unit = second.value if second.kind is Elicited.SD else distance
            self.shapes = _LOG_SHAPES - _LOG_SHAPES.mean() - 2 * np.log(self.unit)

    def _member(self, shift: Array, log_shape: Array) -> State:
        return self.family.member(np.exp(log_shape), self.start + shift * self.unit)

    def _miss(self, shift: Array, log_shape: Array) -> Array:
        """By how much the first statement is exceeded. asinh tames the huge misses of vague priors."""
        reached = self.first.of(self.family.posterior(self._member(shift, log_shape)))
        miss = np.arcsinh((reached - self.start) / self.unit)
        return np.where(np.isnan(reached), np.sign(shift + 0.5), miss)  # an overflow sends the solver back

    def _shift(self, log_shape: Array) -> Array:
        """The tolerance is tight, since an error here is noise in the outer equation."""
        reach = (
            1e6 if self.distribution.link is IDENTITY else 650 - abs(self.start)
        )  # exp overflows soon after 700
        return find_root(
            self._miss, 0.0, log_shape, bracket=(-reach, reach), tolerance=1e-11, resolution=1e-15
        )

    def placed(self, log_shape: Array) -> State:
        """The prior of each shape that meets the first statement."""
        return self._member(self._shift(log_shape), log_shape)

    def closest(self, percentiles: list[Statement], log_shape: Array) -> State:
        """By least squares, from the prior of this shape that meets the first.

        The misses are in normal scores. Those of plain probabilities would let a tail shrink to nothing.
        """
        from scipy.optimize import least_squares  # slow to import, and seldom needed

        values, stated = array([(each.value, each.probability) for each in percentiles]).T
        shift, width = self._shift(log_shape), (self.target - self.start) / self.unit

        def member(steps: Array) -> State:
            return self._member(shift + width * steps[0], log_shape + steps[1])

        def misses(steps: Array) -> Array:
            below = self.family.posterior(member(steps)).tail(values, False)
            return array(special.ndtri(np.clip(below, 1e-15, 1 - 1e-15)) - special.ndtri(stated))

        fit = least_squares(misses, [0, 0], ftol=1e-14, gtol=1e-14)  # type: ignore[operator]
        return member(fit.x)

    def _reached(self, log_shape: Array) -> Array:
        return self.second.of(self.family.posterior(self.placed(log_shape)))

    def _usable_shapes(self) -> Array:
        """The log shapes of the grid that can meet the first statement.

        Small ones may not, as where a mean does not exist. The second statement changes fastest just above
        the least usable shape, so the grid is refined there.
        """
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
        """The log shapes that meet both statements, in rising order. If there is none, an error says why."""
        first, second, grid = self.first, self.second, self._usable_shapes()
        refusal = f"No prior has {first.key} {first.value:.12g} and {second.key} {second.value:.12g}."
        if not len(grid):
            raise InputError(f"{refusal} Floating point cannot hold it.", "elicit")

        # The least and the greatest that the second statement can be. Roots may lie close on both sides.
        signs = np.array([-1, 1])

        def height(rows: Array, u: Array) -> Array:
            return array(signs[rows] * self._reached(grid[0] + u * np.ptp(grid)))

        heights, (at,) = maximise(height, 2, [scan(80)])
        extremes = signs * heights
        if second.kind is not Elicited.SD and np.abs(extremes - self.target).max() < 1e-5 * self.unit:
            reason = f"Every prior with that {first.key} has that {second.key}."
            raise InputError(f"{reason} Give an sd or another percentile in its place.", "elicit")
        grid = np.sort(np.concatenate([grid, grid[0] + at * np.ptp(grid)]))
        distance = min(abs(self.target - self.start), self.unit) or 1.0
        scale = 1.0 if second.kind is Elicited.SD else distance
        roots = crossings(lambda s: np.arcsinh((self._reached(s) - self.target) / scale), grid[None]).x
        if not len(roots):
            lowest, highest = (second.back(self.distribution, z) for z in extremes)
            reach = f"With that {first.key}, {second.key} can lie between {lowest:.4g} and {highest:.4g}."
            raise InputError(f"{refusal} {reach}", "elicit")
        return roots
