"""Posteriors under priors that are not conjugate: density times likelihood, tabulated along the link."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from luckreport import limits
from luckreport.errors import InputError
from luckreport.families import Family
from luckreport.families.base import State
from luckreport.numerics.arrays import Array, Mask, Values, array, distinct_rows, no_float_warnings
from luckreport.numerics.compound import CompoundCount, CompoundMeasurement, Model
from luckreport.numerics.distribution import Distribution
from luckreport.numerics.links import link_of
from luckreport.numerics.maximise import ENDS, scan
from luckreport.numerics.quadrature import landmarks
from luckreport.numerics.tabulated import Densities, RecentTables, Table, Tabulated
from luckreport.posteriors.base import PosteriorSet
from luckreport.posteriors.coordinates import BoxPatch, Coordinate
from luckreport.posteriors.information import of_density
from luckreport.posteriors.order import Order
from luckreport.priors.density import DensityPriors
from luckreport.search.bounds import Member
from luckreport.search.space import Batch

_STEP = 0.5  # of a scan, in the log of a member's width or location
_RECENT = RecentTables[Table]()


class DensityPoint(NamedTuple):
    location: Values
    spread: Values
    n: Values
    tau: Values
    ss: Values
    timed: Mask


def _steps(length: Values) -> Array:
    return scan(max(math.ceil(np.max(length, initial=0)), 3))


@dataclass(frozen=True)
class TabulatedSet(PosteriorSet[DensityPoint]):
    family: Family
    prior: DensityPriors

    def _patch(self, batch: Batch, location_grid: Array) -> Iterator[BoxPatch[DensityPoint]]:
        prior = self.prior
        least, most = (prior.width(end) for end in prior.spread)
        spread = Coordinate(*prior.spread, _steps(np.log(most / least) / _STEP), prior.spread_between)
        box = {prior.spread_name: spread}
        if prior.location_name:
            box[prior.location_name] = Coordinate(*prior.location, location_grid)
        yield BoxPatch(box, self.sample, batch, self._point)

    def _point(self, n: Values, tau: Values, ss: Values, timed: Mask, **member: Values) -> DensityPoint:
        location = member.get(self.prior.location_name, 1.0)
        return DensityPoint(location, member[self.prior.spread_name], n, tau, ss, timed)

    @property
    def _log_range(self) -> Array:
        lowest, highest = self.prior.location
        return array(np.log(highest / lowest))

    def patches(self, batch: Batch) -> Iterator[BoxPatch[DensityPoint]]:
        """Along the location in steps of half the narrowest member's sd, as a `RegionSet` does along y0."""
        widths = np.max(self._log_range / self.prior.width(self.prior.spread[0]), initial=0)
        if widths > limits.ROBUST_WIDTH:
            raise InputError(
                f"The range of the {self.prior.location_name} is {widths:,.0f} standard deviations of the "
                f"firmest prior wide; the limit for a robust set is {limits.ROBUST_WIDTH:,}."
            )
        return self._patch(batch, _steps(2 * widths))

    def patches_for(self, order: Order, batch: Batch) -> Iterator[BoxPatch[DensityPoint]]:
        return self._patch(batch, ENDS if order.trend.is_monotone else scan(4))

    def point_of(self, member: Member) -> DensityPoint:
        return self._point(**{**member, **self.sample.sufficient})

    def distribution(self, point: DensityPoint) -> Tabulated:
        columns, back = distinct_rows(point.location, point.spread, point.n, point.tau)
        table, rows = _RECENT.holding((self.prior.identity, self.family), columns, self._table)
        return Tabulated(table, rows[back])

    @no_float_warnings
    def _table(self, location: Array, spread: Array, n: Array, tau: Array) -> Table:
        prior, likelihood = self.prior.densities(location, spread), self.family.likelihood(n, tau)
        link, has_data = link_of(self.family.parameter.domain), (n != 0) | (tau != 0)
        if not has_data.any():
            return Table(prior, len(n), link)

        def log_density(rows: Array, z: Array) -> Array:
            return array(prior.log(rows, z) + likelihood.take(rows).log(z))

        def marks(rows: Array) -> Array:
            own, of_data = prior.landmarks(rows), landmarks(*likelihood.take(rows).bulk())
            return np.hstack([own, np.where(has_data[rows, None], of_data, own)])

        return Table(Densities(log_density, marks), len(n), link)

    def _y(self, z: Array) -> Array:
        return self.family.y_of(link_of(self.family.parameter.domain).back(z))

    @property
    def _model(self) -> Model:
        family = self.family
        return Model(
            lambda z, n: family.sampling(self._y(z), n), family.likelihood, family.parameter.direction
        )

    def predictive(self, point: DensityPoint, size: float) -> Distribution:
        kind = CompoundCount if self.family.discrete else CompoundMeasurement
        return self.family.future(lambda n: kind(self.distribution(point), self._model, n), size)

    def log_occam_at(self, point: DensityPoint) -> Array:
        return np.where((point.n == 0) & (point.tau == 0), 0.0, self.distribution(point).log_mass)

    def prior_tail(self, point: DensityPoint, upper: bool) -> Array:
        def chance(z: Array, n: Array, tau: Array, timed: Array) -> Array:
            return self.family.sampling_tail(self._y(z), State(0.0, 0.0, n=n, tau=tau, timed=timed), upper)

        prior = self.distribution(point._replace(n=0.0, tau=0.0))
        return self._model.average(prior, chance, point.n, point.tau, point.timed)

    def ess_of_parts(self, point: DensityPoint) -> Array:
        (location, spread), back = distinct_rows(point.location, point.spread)
        if np.isnan(self.family.log_information(array(0.0))):
            return np.full(back.shape, np.nan)
        priors = self.distribution(DensityPoint(location, spread, 0.0, 0.0, 0.0, False))
        sizes = of_density(self.family, lambda rows: Tabulated(priors.table, priors.rows[rows]), len(spread))
        return array(sizes[back])
