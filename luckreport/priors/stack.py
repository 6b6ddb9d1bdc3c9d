"""Priors of one kind as one array of sets, so that many components are searched in one go."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any

from luckreport.numerics.arrays import Array, Mask, Values, array, blend
from luckreport.priors.lognormal import LogNormalPriors
from luckreport.priors.region import Ray, Rectangle
from luckreport.priors.robust import RobustPriors
from luckreport.priors.sets import PriorSet


class Rectangles(Rectangle):
    """Its knots and parameters are arrays, and so are the ends of its ranges."""

    def outline(self, points: int = 0) -> tuple[Array, Array]:
        """The corners, along a first axis."""
        return array(self.knots * 2), array(self.parameters[:2]).repeat(2, axis=0)


class Rays(Rectangles):
    """Each is a `Ray`, whose full n0 is a third parameter."""

    has_y0, nearest_to_zero = Ray.has_y0, Ray.nearest_to_zero
    faded_n0: float

    def n0_at(self, s: Values, censored: Mask = False) -> Values:
        return self.n0_with(s, censored, *self.parameters)

    def n0_with(self, s: Values, censored: Mask, *parameters: Values) -> Array:
        return blend(self.faded_n0, parameters[2], s)


def _columns(rows: Sequence[Sequence[Values]]) -> Any:
    return tuple(array(rows).T)


@singledispatch
def likeness(prior: PriorSet) -> Hashable:
    """Equal for priors that `stacked` can join. They take the same kind of search."""
    region = prior.regions[0] if prior.is_rectangle else None
    if type(region) not in (Rectangle, Ray) or not region or region.has_sd0:
        return id(prior)
    (weakest, firmest), (lowest, highest) = region.knots, region.parameters
    ranges = weakest == 0, weakest == firmest, lowest == highest
    return region.is_preset, getattr(prior, "shape", None), getattr(region, "faded_n0", None), *ranges


@singledispatch
def _joined(first: PriorSet, priors: Sequence[Any]) -> PriorSet:
    regions, like = [prior.regions[0] for prior in priors], first.regions[0]
    ranges = _columns([own.knots for own in regions]), _columns([own.parameters for own in regions])
    region = Rectangles(*ranges)
    if isinstance(like, Ray):
        region = Rays(*ranges)
        region.faded_n0 = like.faded_n0
        region.parameters += (array([own.full_n0 for own in regions]),)
    region.is_preset = like.is_preset
    return first.with_regions(region)


@likeness.register
def _of_lognormal(prior: LogNormalPriors) -> Hashable:
    ranges = (lower == upper for lower, upper in (prior.location, prior.spread))
    return LogNormalPriors, prior.location_name, *ranges


@_joined.register
def _joined_lognormals(first: LogNormalPriors, priors: Sequence[Any]) -> PriorSet:
    location, spread = _columns([own.location for own in priors]), _columns([own.spread for own in priors])
    return replace(first, location=location, spread=spread)


@likeness.register
def _of_robust(prior: RobustPriors) -> Hashable:
    return likeness(prior.borrowed), *map(float, prior.weight), repr(float(prior.vague.sd0))


@_joined.register
def _joined_robust(first: RobustPriors, priors: Sequence[Any]) -> PriorSet:
    n0, tau0 = _columns([(own.vague.n0, own.vague.tau0) for own in priors])
    around = first.around(stacked([own.borrowed for own in priors]))
    return replace(around, vague=first.vague._replace(n0=n0, tau0=tau0))


def stacked(priors: Sequence[PriorSet]) -> PriorSet:
    """With an entry for each of some priors of one `likeness`, unless they are all one."""
    first = priors[0]
    return first if all(prior is first for prior in priors) else _joined(first, priors)
