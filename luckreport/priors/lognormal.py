"""A lognormal prior with an error factor, as risk analysts' generic tables print it."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import model_validator
from scipy import special

from luckreport import limits
from luckreport.errors import InputError
from luckreport.fields import PositiveRange, Range, Spec
from luckreport.numerics.arrays import Array, Values, array, log_blend
from luckreport.numerics.links import LOG, LOGIT
from luckreport.numerics.quadrature import landmarks
from luckreport.numerics.tabulated import Densities
from luckreport.priors.density import DensityPriors, with_likelihood
from luckreport.priors.form import Context, Form
from luckreport.priors.sets import PriorSet

_Z95 = float(special.ndtri(0.95))


@dataclass(frozen=True, kw_only=True)
class LogNormalPriors(DensityPriors):
    """The spread is the error factor. The location is the mean or the median, before any cut."""

    is_share: bool  # then each member is cut at 1

    def width(self, spread: Values) -> Values:
        return array(np.log(spread) / _Z95)

    def spread_between(self, lower: Array, upper: Array, share: Array) -> Array:
        inside = np.exp(log_blend(np.log(lower), np.log(upper), share))
        return np.select([share == 0, share == 1], [lower, upper], inside)

    def densities(self, location: Array, spread: Array) -> Densities:
        sigma = array(self.width(spread))
        mu = np.log(location) - (sigma**2 / 2 if self.location_name == "mean" else 0)
        log_divisor = np.log(sigma * math.sqrt(2 * math.pi))
        link, centre, width = LOG, mu, sigma
        if self.is_share:
            link, log_divisor = LOGIT, log_divisor + special.log_ndtr(-mu / sigma)
            median = np.exp(mu + sigma * special.ndtri(special.ndtr(-mu / sigma) / 2))
            centre, width = special.logit(median), np.minimum(sigma / (1 - median), np.maximum(sigma, 1))

        def log_density(rows: Array, z: Array) -> Array:
            log_x = link.log_back(z)
            normal = -0.5 * ((log_x - mu[rows]) / sigma[rows]) ** 2 - log_divisor[rows]
            return array(normal + (log_x - z if self.is_share else 0))  # d log p / d logit p is 1 - p

        return Densities(log_density, lambda rows: landmarks(centre[rows], width[rows]))


class LogNormalSpec(Spec):
    """`error_factor` with the mean or the median. Each may be a range."""

    mean: PositiveRange | None = None
    median: PositiveRange | None = None
    error_factor: Range
    """The 95th percentile over the median."""

    @model_validator(mode="after")
    def _one_location(self) -> Self:
        if (self.mean is None) == (self.median is None):
            raise ValueError("Give either mean or median beside error_factor.")
        return self


class LogNormalForm(Form):
    """A lognormal prior on a positive reported parameter. On a probability it is cut at 1."""

    keys = ("lognormal",)

    lognormal: LogNormalSpec

    def shape(self, context: Context) -> PriorSet:
        family, factor = with_likelihood(context.family, "lognormal"), self.lognormal.error_factor
        if family.parameter.domain[0] < 0:
            raise InputError(
                f"A lognormal prior is for a positive parameter, and the {family.parameter.words} may be "
                "negative. Use normal with a mean and an sd.",
                "lognormal",
            )
        if not 1 < factor.lower <= factor.upper <= limits.ERROR_FACTOR:
            raise InputError(
                f"Found {factor}, but an error factor is the 95th percentile over the median: above 1, and "
                f"at most {limits.ERROR_FACTOR:,}.",
                "lognormal",
                "error_factor",
            )
        name = "mean" if self.lognormal.mean else "median"
        location = getattr(self.lognormal, name)
        family.check_parameter(location.upper, "lognormal", name)
        return LogNormalPriors(
            (),
            location=location,
            location_name=name,
            spread=factor,
            spread_name="error_factor",
            is_share=family.parameter.domain[1] == 1,
        )
