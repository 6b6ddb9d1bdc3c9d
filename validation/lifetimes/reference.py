"""One prior's joint posterior of shape and scale, on a plain two-dimensional grid."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import integrate, optimize, special, stats

_SHAPES, _SCALES = 601, 301  # grid points
_DEPTH = 32  # the grids span all where the log density is within this of its peak


def _zoom(log_f: Callable[[np.ndarray], np.ndarray], low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """For each row, the ends of the part of its range that matters."""
    rows = np.arange(len(low))
    for _ in range(12):
        grid = np.linspace(low, high, 41, axis=1)
        logs = log_f(grid)
        matters = logs >= logs.max(axis=1, keepdims=True) - _DEPTH
        first, last = (
            np.maximum(matters.argmax(axis=1) - 1, 0),
            np.minimum(41 - matters[:, ::-1].argmax(axis=1), 40),
        )
        low, high = grid[rows, first], grid[rows, last]
        if (last - first > 30).all():
            break
    return np.array([low, high])


class Posterior:
    """It runs over u, the log of the shape k, and h, the log of (t0 / scale)^k for the longest time t0."""

    def __init__(self, scenario: dict[str, Any], n0: float | None, guess: float | None) -> None:
        self.parameter, self.n0, self.guess = scenario["parameter"], n0, guess
        data, self.belief = scenario["datasets"]["d"], scenario["priors"]["p"].get("shape")
        self.after, self.count = np.array(data["after"], float), np.array(data["count"], float)
        self.before = np.array([np.inf if end is None else end for end in data["before"]])
        self.t0 = self.after.max()
        if self.belief is None:
            self.u = np.log([scenario["known"]["shape"]])
        else:
            low, high = np.log(self.belief.get("between", [0.01, 1000]))[:, None]
            ends = _zoom(lambda u: self._slices(u[0], 61)[2][None], low, high)
            self.u = np.linspace(ends[0, 0], ends[1, 0], _SHAPES)
        self.h, self.density, log_masses = self._slices(self.u, _SCALES)
        self.masses = np.exp(log_masses - log_masses.max())
        total = self._over_shapes(np.ones(len(self.u)))
        self.masses, self.log_evidence = self.masses / total, log_masses.max() + math.log(total)
        self.below = integrate.cumulative_simpson(self.density, x=self.h, initial=0)

    def log_ratio(self, k: np.ndarray) -> np.ndarray:
        """Of the life that is guessed and reported, over the scale."""
        if self.parameter in ("scale", "shape"):
            return 0 * k
        if self.parameter == "mean":
            return special.gammaln(1 + 1 / k)
        share = 0.5 if self.parameter == "median" else float(self.parameter[1:]) / 100
        return np.log(-np.log1p(-share)) / k

    def _log_prior(self, u: np.ndarray, h: np.ndarray) -> np.ndarray:
        k, of_shape = np.exp(u), 0 * u
        if self.belief and "between" in self.belief:
            of_shape -= math.log(np.ptp(np.log(self.belief["between"])))
        elif self.belief:
            low, high = np.log([self.belief["5%"], self.belief["95%"]])
            of_shape = stats.norm.logpdf(u, (low + high) / 2, (high - low) / 2 / stats.norm.ppf(0.95))
        if self.n0 is None or self.guess is None:  # flat in the log of the scale, which is log t0 - h / k
            return of_shape - u + 0 * h
        log_gamma = h + math.log(self.n0) + k * (math.log(self.guess / self.t0) - self.log_ratio(k))
        return (
            of_shape
            + (self.n0 + 1) * log_gamma
            - np.exp(np.minimum(log_gamma, 600))
            - math.lgamma(self.n0 + 1)
        )

    def _log_joint(self, u: np.ndarray, h: np.ndarray) -> np.ndarray:
        k, total = np.exp(u), self._log_prior(u, h)
        for after, before, count in zip(self.after, self.before, self.count, strict=True):
            log_start, log_end = (h + k * np.log(age / self.t0) for age in (after, before))
            total = total - count * np.exp(np.minimum(log_start, 600))
            if after == before:
                total = total + count * (u + log_start - math.log(after))
            elif before < np.inf:
                log_step = log_end + np.log1p(-((after / before) ** k))
                total = total + count * np.where(
                    log_step < -30, log_step, np.log(-np.expm1(-np.exp(log_step)))
                )
        return total

    def _slices(self, u: np.ndarray, points: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """At each shape: the grid of h, the density on it, and the log of the mass."""
        reach = 200 + 60 * np.exp(u)
        low, high = _zoom(lambda h: self._log_joint(u[:, None], h), -reach, reach)
        h = np.linspace(low, high, points, axis=1)
        logs = self._log_joint(u[:, None], h)
        heights = np.exp(logs - logs.max(axis=1, keepdims=True))
        masses = np.trapezoid(heights, h)
        return h, heights / masses[:, None], logs.max(axis=1) + np.log(masses)

    def _over_shapes(self, values: np.ndarray) -> float:
        terms = self.masses * values
        return float(integrate.simpson(terms, x=self.u) if len(self.u) > 1 else terms[0])

    def cdf(self, x: float) -> float:
        """Of the reported parameter."""
        if self.parameter == "shape":
            below = integrate.cumulative_simpson(self.masses, x=self.u, initial=0)
            return float(_cubic(self.u[None], below[None], self.masses[None], np.log([x]))[0])
        k = np.exp(self.u)
        least_h = k * (math.log(self.t0) - math.log(x) + self.log_ratio(k))
        return 1 - self._over_shapes(_cubic(self.h, self.below, self.density, least_h))

    def quantile(self, p: float) -> float:
        return math.exp(optimize.brentq(lambda z: self.cdf(math.exp(z)) - p, -700, 700, xtol=1e-9))

    def fails_by(self, time: float) -> float:
        chances = -np.expm1(-np.exp(self.h + np.exp(self.u)[:, None] * math.log(time / self.t0)))
        return self._over_shapes(np.trapezoid(chances * self.density, self.h))


def _cubic(grid: np.ndarray, values: np.ndarray, slopes: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Hermite's interpolation on each row's even grid. Beyond it, the value at its end."""
    rows, step = np.arange(len(grid)), grid[:, 1] - grid[:, 0]
    place = np.clip((x - grid[:, 0]) / step, 0, grid.shape[1] - 1)
    cell = np.minimum(place.astype(int), grid.shape[1] - 2)
    t, start, end = place - cell, values[rows, cell], values[rows, cell + 1]
    bend = (1 - t) * (step * slopes[rows, cell] - end + start) - t * (
        step * slopes[rows, cell + 1] - end + start
    )
    return start + t * (end - start) + t * (1 - t) * bend
