"""The predictive distribution of a new study's θ, where θ ~ N(μ, τ²) and τ is half-normal.

This is the meta-analytic-predictive prior of Neuenschwander et al. (2010), by quadrature and with each
study's exact likelihood. Three tables are built in turn, all of logarithms and on knots that spread
geometrically, so that they reach a thousand scales into the tails:

1. over (τ, μ), the likelihood of all studies, each smoothed by N(0, τ²), times the prior of μ;
2. over (τ, θ), that smoothed once more, which is the joint density of the studies and a new θ, given τ;
3. over (scale, θ), its integral against the half-normal density of τ.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from luckreport.errors import InputError
from luckreport.numerics import quadrature
from luckreport.numerics.arrays import Array, array, in_blocks, no_float_warnings
from luckreport.numerics.interpolation import Curves
from luckreport.numerics.likelihoods import Likelihood, NormalLikelihood
from luckreport.numerics.links import IDENTITY
from luckreport.numerics.roots import find_root
from luckreport.numerics.tabulated import Densities, Table

# Between knots, in the log of a distance. Interpolation then errs by about 1e-6 of a log density.
_TAU_STEP, _MU_STEP, _THETA_STEP, _SCALE_STEP = 0.14, 0.25, 0.14, 0.1
_REACH = 1000  # of the tables, in scales
_MOST_RANGE = 1e14  # of that reach over the finest detail
_DROP = 18.0  # in the log of an integrand, from its peak to the ends of its range
_MOST_NODES = 2048
_STUDIES_AT_A_TIME = 16

Derivative = Callable[[Array, Array], Array]  # of (rows, z)


class LogConcave(NamedTuple):
    """Many log-concave functions."""

    log: Derivative
    slope: Derivative
    curvature: Derivative
    bend: float  # as a likelihood's


def _log_smoothed(f: LogConcave, rows: Array, mean: Array, sd: Array, guess: Array) -> Array:
    """log E[f(Z)] for Z ~ N(mean, sd²). Arguments are flat, and `guess` is one of the integrand's mode.

    The trapezoid rule converges geometrically on such an integrand. A step of its own sd, or of half the
    `bend` if that is less, leaves an error below 1e-7. Gauss-Hermite nodes would not do for a study without
    events, which cuts a wide normal off at a wall.
    """

    def pull(z: Array, rows: Array, mean: Array, sd: Array) -> Array:
        """It rises through 0 at the mode. asinh tames the slope of a wall."""
        return array(np.arcsinh((z - mean) / sd) - np.arcsinh(sd * f.slope(rows, z)))

    stiffness = 1 + sd**2 * np.maximum(f.curvature(rows, guess), 0)
    slope = 1 / np.hypot(sd, guess - mean) + (stiffness - 1) / (sd * np.hypot(1, sd * f.slope(rows, guess)))
    mode = find_root(pull, guess, rows, mean, sd, slope=slope, tolerance=1e-4)
    width = sd / np.sqrt(1 + sd**2 * np.maximum(f.curvature(rows, mode), 0))

    def log_integrand(entries: Array | slice, z: Array) -> Array:
        return array(f.log(rows[entries], z) - 0.5 * ((z - mean[entries]) / sd[entries]) ** 2)

    # A tangent lies above a concave function, so where it has dropped far enough, the function has too.
    deviations, sides = math.sqrt(2 * _DROP), array([[-1], [1]])
    peak, near = log_integrand(slice(None), mode), mode + sides * deviations * width
    fall = -sides * (f.slope(rows, near) - (near - mean) / sd**2)
    further = np.nan_to_num((log_integrand(slice(None), near) - peak + _DROP) / fall)
    reach = np.clip(deviations * width + further, width, deviations * sd)
    low, length = mode - reach[0], reach.sum(axis=0)

    needed = np.clip(length * np.hypot(1 / width, 2 / f.bend) + 1, 12, _MOST_NODES)
    counts = np.ceil(2 ** (np.ceil(2 * np.log2(needed)) / 2))  # a few sizes, so that like rows go together
    totals = np.empty(len(rows))
    for count in np.unique(counts).astype(int):

        def trapezoid(entries: Array, count: int = count) -> Array:
            step = length[entries] / (count - 1)
            values = log_integrand(entries, low[entries] + step * np.arange(count)[:, None])
            top = values.max(axis=0)
            return array(top + np.log(np.exp(values - top).sum(axis=0) * step / sd[entries]))

        entries = np.flatnonzero(counts == count)
        totals[entries] = in_blocks(trapezoid, 32_768 // count, entries)
    return array(totals - 0.5 * math.log(2 * math.pi))


def _knots(anchors: list[tuple[float, float]], reach: float, step: float) -> Array:
    """Out to `reach` on both sides of the first anchor. Each anchor is a place and a width: knots lie a
    `step` of that width apart there, and a `step` of their distance further out."""
    centre, knots = anchors[0][0], [0.0]
    for side in (-1, 1):
        x = 0.0
        while abs(x) < reach:
            x += side * step * min(math.hypot(width, centre + x - place) for place, width in anchors)
            knots.append(x)
    return array(centre + np.sort(knots))


class _Grids(NamedTuple):
    unit: float  # τ is this times sinh(t)
    t: Array
    mu: Array
    theta: Array


def _grids(
    studies: Likelihood, centre: NormalLikelihood, scales: tuple[float, float], pooled: tuple[float, float]
) -> _Grids:
    """`pooled` is the place and width of μ for τ = 0, which is the finest detail in any table."""
    (places, widths), (place, width), (least, most) = studies.bulk(), pooled, scales
    spread = float(np.ptp([*places, *([centre.estimate] if centre.precision else [])]))
    reach, unit = _REACH * max(most, width) + 10 * spread, min(width, float(widths.min()), least)
    if not max(reach, 1e3 * abs(place)) < _MOST_RANGE * unit:
        raise InputError(
            "The studies' values, their standard errors, the heterogeneity and any centre differ in size by "
            "more than floating point can hold. Check their units."
        )

    # A distance d makes τ about the root of d times the scale.
    largest = 1.2 * math.sqrt(most * (reach + math.sqrt(len(places)) * spread)) + 7 * most
    # A study with hardly any events lets go of μ abruptly as τ falls, which takes shorter steps.
    is_sparse = min(studies.decay(upper).min() for upper in (False, True)) * studies.bend <= 2
    step = _TAU_STEP * (0.7 if is_sparse else 1.0)
    t = step * (np.arange(math.ceil(math.asinh(largest / unit) / step) + 3) + 0.5)

    anchors = [pooled]
    if math.isfinite(studies.bend):  # where the studies' walls stand, if μ's prior lies far from them
        anchors += [(float(end), 2 * studies.bend) for end in (places.min(), places.max())]
    # A small τ does little to soften a wall, whose exponential then needs closer knots.
    closer = 0.5 if least < 0.1 * studies.bend < np.inf else 1.0
    mu = _knots(anchors, 1.5 * reach + 8 * unit * math.sinh(t[-1]), closer * _MU_STEP)
    return _Grids(unit, t, mu, _knots(anchors, reach, closer * _THETA_STEP))


class RandomEffects:
    """For any scale of τ's prior in a range. `centre` is μ's prior, with a precision of 0 if that is flat."""

    @no_float_warnings
    def __init__(self, studies: Likelihood, centre: NormalLikelihood, scales: tuple[float, float]) -> None:
        self._studies, self._centre, self._count = studies, centre, len(studies.bulk()[0])
        self.bulk = self._pooled()
        self._unit, t, mu, self.knots = _grids(studies, centre, scales, self.bulk)
        # All depends on τ² alone, so the knots are mirrored about t = 0.
        self._t, tau = np.concatenate([-t[3::-1], t]), self._unit * np.sinh(t)
        of_mu = self._over_mu(tau, mu)
        self._of_mu, self._mu_marks = Curves(mu, of_mu), mu
        of_theta = self._over_theta(tau, mu, of_mu)

        steps = max(math.ceil(math.log(scales[1] / scales[0]) / _SCALE_STEP), 7)
        self._log_scales = np.unique(np.linspace(math.log(scales[0]), math.log(scales[1]), steps + 1))
        self._values = self._over_tau(self._along_t(of_theta.T))
        # The first pass, on the density as it stands, finds its bulk and its total.
        unscaled = Table(self.densities(np.exp(self._log_scales)), len(self._log_scales), IDENTITY)
        self._values -= unscaled.log_mass[:, None]
        low, median, high = unscaled.quantile(np.zeros(3, int), array([0.3, 0.5, 0.7]), False)
        self.bulk = (float(median), float(high - low))

    def _pooled(self) -> tuple[float, float]:
        """The mode of μ for τ = 0, and its width."""
        studies, centre = self._studies, self._centre
        places, widths = studies.bulk()
        start, width = np.average(places, weights=(widths / widths.min()) ** -2), widths.min()

        def fall(mu: Array) -> Array:
            return array(-np.arcsinh(width * (studies.slope(mu[:, None]).sum(axis=1) + centre.slope(mu))))

        mode = find_root(fall, start, slope=1 / width)
        curvature = studies.curvature(mode).sum() + centre.precision
        return float(mode), min(float(curvature**-0.5), studies.bend)

    def _over_mu(self, tau: Array, mu: Array) -> Array:
        studies = self._studies
        likelihoods = LogConcave(
            lambda rows, z: studies.take(rows).log(z),
            lambda rows, z: studies.take(rows).slope(z),
            lambda rows, z: studies.take(rows).curvature(z),
            studies.bend,
        )
        places, widths = studies.bulk()
        total = np.tile(self._centre.log(mu), (len(tau), 1))
        for some in np.array_split(np.arange(self._count), math.ceil(self._count / _STUDIES_AT_A_TIME)):
            rows, sd, mean = (part.ravel() for part in np.meshgrid(some, tau, mu, indexing="ij"))
            # The normal approximation's pull on the mean, but no more than the likelihood can exert.
            pull = (places[rows] - mean) / (sd**2 + widths[rows] ** 2)
            pull = np.clip(pull, -studies.decay(True)[rows], studies.decay(False)[rows])
            smoothed = _log_smoothed(likelihoods, rows, mean, sd, mean + sd**2 * pull)
            total += smoothed.reshape(len(some), *total.shape).sum(axis=0)
        return total

    def _over_theta(self, tau: Array, mu: Array, of_mu: Array) -> Array:
        curves = self._of_mu
        joint = LogConcave(
            curves,
            lambda rows, z: curves(rows, z, derivative=1),
            lambda rows, z: -curves(rows, z, derivative=2),
            self._studies.bend,
        )
        # Each μ is the mode for one θ, which is read off backwards.
        middles = (mu[1:] + mu[:-1]) / 2
        thetas = np.maximum.accumulate(middles - tau[:, None] ** 2 * np.diff(of_mu) / np.diff(mu), axis=1)
        guess = np.concatenate([np.interp(self.knots, theta, middles) for theta in thetas])
        rows, mean = (part.ravel() for part in np.meshgrid(np.arange(len(tau)), self.knots, indexing="ij"))
        return _log_smoothed(joint, rows, mean, tau[rows], guess).reshape(len(tau), -1)

    def _along_t(self, values: Array) -> Curves:
        return Curves(self._t, np.hstack([values[:, 3::-1], values]))

    def _log_prior(self, t: Array, scale: Array) -> Array:
        """Of τ, as a density of t and up to a constant."""
        return array(np.log(np.cosh(t)) - 0.5 * (self._unit * np.sinh(t) / scale) ** 2)

    def _t_edges(self, count: int) -> Array:
        return np.tile(np.linspace(0, self._t[-1], math.ceil(self._t[-1]) + 1), (count, 1))

    def _over_tau(self, along_t: Curves) -> Array:
        scales, count = np.exp(self._log_scales), len(self.knots)

        def log_integrand(rows: Array, t: Array) -> Array:
            return array(along_t(rows % count, t) + self._log_prior(t, scales[rows // count]))

        return quadrature.log_integrals(log_integrand, self._t_edges(len(scales) * count)).reshape(-1, count)

    def decay(self, scales: Array, upper: bool) -> Array:
        """The rate r at which the log density falls far out on that side.

        Tilting θ by exp(r θ) gains τ² r² / 2 from its own spread. It also drags μ along, against the pull p
        of each study, which gains τ² p² / 2 more; the pulls add up to r, and are equal as far as each
        likelihood's decay allows. The half-normal costs τ² / 2 scale², so r² + Σ p² = 1 / scale².
        A proper prior on μ takes the whole pull for nothing.
        """
        if self._centre.precision:
            return array(1 / scales)
        most = self._studies.decay(upper)

        def excess(share: Array, scale: Array) -> Array:
            pulls = np.minimum(share[:, None], most * scale[:, None])
            return array(np.sqrt(pulls.sum(axis=1) ** 2 + (pulls**2).sum(axis=1)) - 1)

        limited = excess(np.ones(len(scales)), scales) <= 0
        shares = np.ones(len(scales))
        shares[~limited] = find_root(excess, 0.5, scales[~limited], bracket=(0, 1), tolerance=1e-13)
        return array(np.minimum((shares / scales)[:, None], most).sum(axis=1))

    def densities(self, scales: Array) -> Densities:
        """One for each of these scales."""
        distinct, entry = np.unique(scales, return_inverse=True)
        if len(self._log_scales) == 1:
            values = np.tile(self._values, (len(distinct), 1))
        else:
            along_scale = Curves(self._log_scales, self._values.T)
            values = along_scale(np.arange(len(self.knots)), np.log(distinct)[:, None])
        rates = array([self.decay(distinct, upper) for upper in (False, True)])
        predictive = _Predictive(self.knots, values, rates, entry, self.bulk)
        return Densities(predictive.log, predictive.landmarks)

    @no_float_warnings
    def heterogeneity(self, scales: Array, p: Array) -> Array:
        """Quantiles of τ's posterior, as (scales, p)."""
        edges = np.tile(self._mu_marks[::4], (len(self._t) - 4, 1))
        along_t = self._along_t(quadrature.log_integrals(self._of_mu, edges)[None])

        def log_posterior(rows: Array, t: Array) -> Array:
            return array(along_t(np.zeros_like(rows), t) + self._log_prior(t, scales[rows]))

        table = Table(Densities(log_posterior, lambda rows: self._t_edges(len(rows))), len(scales), IDENTITY)
        return array(self._unit * np.sinh(table.quantile(np.arange(len(scales))[:, None], p, False)))


class _Predictive:
    """Densities of a new θ. Beyond the knots they follow their asymptote, -rate d - power log d."""

    def __init__(
        self, knots: Array, values: Array, rates: Array, entry: Array, bulk: tuple[float, float]
    ) -> None:
        """`values` has a row, and `rates` a column, for each distinct density. `entry` indexes them."""
        self._curves, self._rates, self._entry, self._bulk = Curves(knots, values), rates, entry, bulk
        self._ends = knots[[0, -1]]
        outer, inner = (np.abs(knots[ends] - bulk[0])[:, None] for ends in ([0, -1], [1, -2]))
        fall = (values[:, [1, -2]] - values[:, [0, -1]]).T
        self._reach, self._powers = outer[:, 0], (fall - rates * (outer - inner)) / np.log(outer / inner)

    def log(self, rows: Array, z: Array) -> Array:
        within = np.clip(z, *self._ends)
        values, further = self._curves(self._entry[rows], within), np.abs(z - within)
        if not further.any():
            return values
        side, entry = (z > self._bulk[0]).astype(int), self._entry[rows]
        rate, power, reach = self._rates[side, entry], self._powers[side, entry], self._reach[side]
        return array(values - rate * further - power * np.log1p(further / reach))

    def landmarks(self, rows: Array) -> Array:
        return np.tile(quadrature.landmarks(*self._bulk), (len(rows), 1))
