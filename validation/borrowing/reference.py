"""One prior at a time, on even grids: plain sums, with no adaptivity and no interpolation over τ or μ."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import integrate, interpolate, optimize, special, stats

from validation.borrowing.models import Data, Model
from validation.cores import Array

LogDensity = Callable[[Array], Array]


class Part(NamedTuple):
    log_density: LogDensity  # of z
    low: float  # all that matters lies between these
    high: float


class MetaAnalysis:
    """θ and μ share one even grid, so each smoothing by N(0, τ²) is a convolution of positive numbers.

    τ takes the midpoints of even steps in asinh. The smallest is one step of the grid, where a sampled
    normal density still has the right moments to 1e-8.
    """

    def __init__(
        self, model: Model, studies: list[Data], scales: tuple[float, float], centre: Data | None, new: Data
    ) -> None:
        least, scale = scales
        places, widths = np.array([model.rough(study) for study in studies]).T
        step = min(np.sum(widths**-2) ** -0.5, centre["sd"] if centre else np.inf, least / 1.5) / 6
        marks = [*places, model.rough(new)[0], *([centre["mean"]] if centre else [])]
        margin = 26 * scale + 12 * min(widths.max(), 1.5 * widths.min()) + 4 * model.rough(new)[1]
        if len(studies) < 4 or centre:
            margin += 8 * widths.max()
        self.z = np.arange(min(marks) - margin, max(marks) + margin, step)
        unit = 2 * step / 0.1
        t = 0.1 * (np.arange(np.arcsinh((7 * scale + 2 * np.sqrt(scale * np.ptp(marks))) / unit) / 0.1) + 0.5)
        self.tau, self.widths = unit * np.sinh(t), np.cosh(t)
        self.joint = np.array([self._given(model, studies, centre, tau, step) for tau in self.tau])

    def _given(
        self, model: Model, studies: list[Data], centre: Data | None, tau: float, step: float
    ) -> Array:
        """The density of the studies and a new θ, for one τ."""
        half = min(int(14 * tau / step), len(self.z))
        kernel = stats.norm.pdf(step * np.arange(-half, half + 1), scale=tau) * step
        wider = self.z[0] + step * np.arange(-half, len(self.z) + half)
        of_mu = stats.norm.pdf(self.z, centre["mean"], centre["sd"]) if centre else np.ones(len(self.z))
        for study in studies:
            log_likelihood = model.log_likelihood(wider, study)
            peak = model.log_likelihood(np.array(model.rough(study)[0]), study)
            of_mu = of_mu * _convolved(np.exp(log_likelihood - peak), kernel)
        return _convolved(np.pad(of_mu, half), kernel)

    def part(self, scale: float) -> Part:
        density = (self.widths * stats.halfnorm.pdf(self.tau, scale=scale)) @ self.joint
        density = density / np.trapezoid(density, self.z)
        kept = density > 1e-60
        z = self.z[kept]
        return Part(interpolate.CubicSpline(z, np.log(density[kept])), z[0], z[-1])


def _convolved(values: Array, kernel: Array) -> Array:
    """Tiny values are dropped, since arithmetic on subnormal numbers is very slow."""
    return np.convolve(np.where(values > 1e-150, values, 0.0), kernel, "valid")


def lognormal_part(model: Model, stated: Data, is_share: bool) -> Part:
    sigma = np.log(stated["error_factor"]) / stats.norm.ppf(0.95)
    mu = np.log(stated["median"]) if "median" in stated else np.log(stated["mean"]) - sigma**2 / 2
    kept = stats.norm.logcdf(0, mu, sigma) if is_share else 0.0

    def log_density(z: Array) -> Array:
        log_x = special.log_expit(z) if is_share else z
        return stats.norm.logpdf(log_x, mu, sigma) - log_x + model.log_slope(z) - kept

    return Part(log_density, mu - 40 * sigma - 10, 60.0 if is_share else mu + 40 * sigma + 10)


def conjugate_part(model: Model, n0: float, y0: float, span: tuple[float, float]) -> Part:
    return Part(lambda z: model.conjugate(z, n0, y0), *span)


class Grid:
    """One part's posterior."""

    def __init__(self, model: Model, part: Part, data: Data | None) -> None:
        def log_density(z: Array) -> Array:
            return part.log_density(z) + (model.log_likelihood(z, data) if data else 0.0)

        low, high = part.low, part.high
        for _ in range(3):  # close in on all that is within exp(-90) of the peak
            z = np.linspace(low, high, 1001)
            values = log_density(z)
            kept = np.flatnonzero(values > values.max() - 90)
            low, high = z[max(kept[0] - 1, 0)], z[min(kept[-1] + 1, 1000)]
        self.z = np.linspace(low, high, 6001)
        values = log_density(self.z)
        density = np.exp(values - values.max())
        total = integrate.simpson(density, x=self.z)
        self.density, self.log_evidence = density / total, values.max() + np.log(total)
        self._cdf = interpolate.CubicSpline(self.z, self.density).antiderivative()

    def cdf(self, z: float) -> float:
        return float(self._cdf(np.clip(z, self.z[0], self.z[-1])))

    def average(self, f: Callable[[Array], Array]) -> float:
        return float(integrate.simpson(self.density * f(self.z), x=self.z))


class Posterior:
    """Of a mixture of parts."""

    def __init__(self, model: Model, weights: list[float], grids: list[Grid]) -> None:
        self.model, self.grids = model, grids
        self.shares = special.softmax(np.log(weights) + [grid.log_evidence for grid in grids])

    def average(self, f: Callable[[Array], Array]) -> float:
        return float(self.shares @ [grid.average(f) for grid in self.grids])

    def cdf(self, z: float) -> float:
        return float(self.shares @ [grid.cdf(z) for grid in self.grids])

    def quantile(self, p: float) -> float:
        low, high = min(grid.z[0] for grid in self.grids), max(grid.z[-1] for grid in self.grids)
        return float(self.model.back(optimize.brentq(lambda z: self.cdf(z) - p, low, high, xtol=1e-13)))

    def mean(self) -> float:
        return self.average(self.model.back)

    def sd(self) -> float:
        mean = self.mean()
        return self.average(lambda z: (self.model.back(z) - mean) ** 2) ** 0.5

    def tail_probability(self, data: Data) -> float:
        """For a prior: the two-sided chance of data as extreme as these."""
        return min(1.0, 2 * min(self.average(lambda z, s=s: self.model.tails(z, data)[s]) for s in (0, 1)))
