"""Posteriors for lifetimes that have no sufficient statistic: an unknown shape, or inspections."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from luckreport.families.base import State
from luckreport.families.lifetimes import RecordedLifetimes
from luckreport.numerics.arrays import Array, Mask, Values, array, distinct_rows, in_blocks, no_float_warnings
from luckreport.numerics.distribution import ParameterDistribution
from luckreport.numerics.maximise import FIXED, scan
from luckreport.numerics.tabulated import RecentTables, Tabulated
from luckreport.numerics.weibull import surprise
from luckreport.numerics.weibull.distributions import (
    HazardDistribution,
    LifeDistribution,
    OverShapes,
    Parts,
    shape_table,
)
from luckreport.numerics.weibull.members import Line, Members, Model, ShapePrior
from luckreport.posteriors.order import Order, Subject, Trend
from luckreport.posteriors.regions import Plan, RegionPatch, RegionSet
from luckreport.priors.region import Region
from luckreport.priors.shape import ShapePriors
from luckreport.search.bounds import Bounds
from luckreport.search.extreme import Quantity
from luckreport.search.space import Batch, Space

_RECENT: RecentTables[Any] = RecentTables()
_BLOCK, _GROUPS = 8192, 64  # members and groups at a time, which bound memory
_ACCURACY = 1e-5  # of a search's bound on its remaining gain. Its true error is far smaller.
_GUESS_STEP = 0.7  # of the scan, in the log of the guess


def _blockwise(f: Quantity, point: State, *args: Values) -> Values:
    """`f`, for a few members at a time."""
    inputs = np.broadcast_arrays(*point, *args)
    if inputs[0].size <= _BLOCK:
        return f(point, *args)

    def of_block(*columns: Array) -> Array:
        return array(f(State(*columns[: len(point)]), *columns[len(point) :]))

    return in_blocks(of_block, _BLOCK, *(each.ravel() for each in inputs)).reshape(inputs[0].shape)


def _scale(members: Members, own: Array, shape: Array) -> Line:
    return Line(members.log_reference[own], -1 / shape)


def _hazard(log_time: float, members: Members, own: Array, shape: Array) -> Line:
    return Line(shape * (log_time - members.log_reference[own]), 1.0)


@dataclass(frozen=True)
class LifetimeSet(RegionSet):
    """With a known shape, the posteriors are ordered in y0 as conjugate ones are.

    With an unknown one, a guess also moves the weight among the shapes, so the inside is searched.
    """

    family: RecordedLifetimes

    @property
    def shape_prior(self) -> ShapePrior:
        known = self.family.known_shape_value
        return self.prior.shape if isinstance(self.prior, ShapePriors) else ShapePrior(known, known)

    @property
    def _is_single(self) -> bool:
        """In each row."""
        return all(not own.has_height and np.all(own.knots[0] == own.knots[-1]) for own in self.prior.regions)

    @property
    def _model(self) -> Model:
        return Model(self.family.records, self.shape_prior, self.family.log_ratio)

    def _kept(self, kind: str, build: Callable[..., Any], point: State) -> tuple[Any, Array]:
        """`build(members)` for the distinct members of a point, and each entry's place among them."""

        @no_float_warnings
        def of_columns(n0: Array, tau0: Array, record: Array) -> Any:
            return build(Members(self._model, n0, tau0, record))

        proper = self.has_density(point)  # any other member gets a stand-in, whose results nobody reads
        n0, tau0 = (np.where(proper | (point.n0 > 0), part, 1.0) for part in (point.n0, point.tau0))
        columns, back = distinct_rows(n0, tau0, point.ss)
        built, rows = _RECENT.holding((self._model, kind), columns, of_columns)
        return built, rows[back]

    def _line(self, members: Members, own: Array, shape: Array) -> Line:
        return self.family.line(members.log_reference[own], shape)

    def _of_parameter(self, point: State) -> tuple[Parts, Array]:
        return self._kept("parameter", lambda members: Parts(members, self._line), point)

    def distribution(self, point: State) -> ParameterDistribution:
        if not self.family.y_fixes_parameter:
            return self.shape_distribution(point)
        return LifeDistribution(*self._of_parameter(point))

    def shape_distribution(self, point: State) -> Tabulated:
        """For a shape that is unknown."""
        return Tabulated(*self._kept("shape", shape_table, point))

    def predictive(self, point: State, size: float) -> OverShapes:
        self.family.require_one_observation(size)
        return OverShapes(*self._kept("next", lambda members: Parts(members, _scale, of_next=True), point))

    def hazard(
        self, point: State, time: Values, powers: int = 0, span: tuple[float, float] | None = None
    ) -> HazardDistribution:
        """Of (time / scale)^shape. Expectations keep their relative precision up to this many `powers`.

        Calls that state one `span` of times share their work.
        """
        # One rule serves all times from the first to the last.
        first, last = span or (float(np.min(time)), float(np.max(time)))

        def build(members: Members) -> Parts:
            forms = [partial(_hazard, math.log(end)) for end in (first, last)]
            return Parts(members, *forms, tilt=powers)

        parts, members = self._kept(f"hazard {first} {last} {powers}", build, point)
        return HazardDistribution(parts, members, np.log(array(time) / first))

    def log_occam_at(self, point: State) -> Array:
        """The whole log marginal likelihood, since `log_peak` is 0."""
        parts, members = self._of_parameter(point)
        return np.where(point.ss == 0, 0.0, parts.log_evidence[members])

    def prior_tail(self, point: State, upper: bool) -> Array:
        (n0, tau0, record, timed), back = distinct_rows(point.n0, point.tau0, point.ss, point.timed)
        tail = surprise.of_level(Members(self._model, n0, tau0, record), timed, upper)[back]
        facts, records = self.family.records.facts, np.asarray(point.ss, np.intp)
        all_early = (facts.inspected[records] > 0) & ~facts.has_time[records]
        if upper or not all_early.any():
            return array(tail)
        # Every unit failed by its first inspection. No outcome is shorter, so the tail is this one's chance.
        return np.where(all_early, np.exp(self.log_occam_at(point)), tail)

    def shape_tail(self) -> Array:
        """For each sample, the two-sided tail probability of its shape; nan if it shows none."""
        return surprise.of_shape(self._model, self.sample.ss.astype(np.intp))

    def proper(self) -> Mask:
        return self.proper_without_y0(self.family)

    def has_density(self, point: State) -> Mask:
        return self.family.is_proper(point)

    def is_ordered(self, subject: Subject) -> bool:
        """Before data, the weights of the shapes are free of the guess."""
        return self.shape_prior.is_known or subject is Subject.STATISTIC or not np.any(self.sample.ss)

    def _guess_grid(self, region: Region) -> Array:
        """Even steps in the log of y0, as shares of the way across its range."""
        if not region.has_height:
            return FIXED
        lower, upper = region.edges(array(region.knots[-1]), *region.parameters)
        length = float(np.clip(np.nan_to_num(np.log(array(upper) / lower)).max(), 1e-6, 25))
        steps = scan(max(math.ceil(length / _GUESS_STEP), 3))
        return array(np.expm1(length * steps) / np.expm1(length))

    def patches(self, batch: Batch) -> Iterator[RegionPatch]:
        return self.patches_for(Order(), batch)

    def patches_for(self, order: Order, batch: Batch) -> Iterator[RegionPatch]:
        cover = self.cover(order)
        for patch in self._patches(batch, lambda region: Plan(cover, self._guess_grid(region), FIXED)):
            # A scan has two probes at each end. The outer one is enough to show which way the slope runs.
            patch.axes = [
                axis._replace(grid=np.delete(axis.grid, [2, -3])) if len(axis.grid) > 2 else axis
                for axis in patch.axes
            ]
            yield patch

    def space(self, order: Order) -> Space[State]:
        """An sd is the small difference of two moments."""
        return replace(super().space(order), accuracy=_ACCURACY * (3 if order.trend is Trend.SPREAD else 1))

    def bound(
        self, f: Quantity, order: Order, *args: Values, where: Mask | None = None, noise: float = 0.0
    ) -> Bounds:
        """Many groups are searched a few at a time. Both bounds then share the members of their scan."""
        shape = np.broadcast_shapes(*map(np.shape, self.arrays))
        if len(shape) != 1 or shape[0] <= _GROUPS or self._is_single or any(map(np.ndim, args)):
            return super().bound(partial(_blockwise, f), order, *args, where=where, noise=noise)
        defined = np.broadcast_to(self.proper() if where is None else where, shape)
        runs = np.array_split(np.arange(shape[0]), math.ceil(shape[0] / _GROUPS))
        return Bounds.concatenate(
            [self.cut(shape, rows).bound(f, order, *args, where=defined[rows], noise=noise) for rows in runs]
        )
