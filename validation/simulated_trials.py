"""Runs a scenario's design on simulated observations. It shares no code with the engine.

A prior is a mass on each cell of a fine grid of the parameter, and every probability is a sum over that
grid. The decisions are tabulated over the totals, and looked up for each simulated trial.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage, special, stats

from validation.textbook import Textbook

Array = Any
Keys = dict[str, Any]
CELLS = 1500
_SHAPES = {"gamma": 2.5, "normal_variance": 0.5}  # of the statistic, where it is a gamma other than 1


class Grid:
    """The cells of the parameter, evenly spaced along its logit, its log or itself."""

    def __init__(self, book: Textbook) -> None:
        self.book = book
        typical = book.conjugate(50, 50 * book.y)
        lowest, highest = typical.support()
        self.link, self.back = (np.log, np.exp) if np.isinf(highest) else (special.logit, special.expit)
        if np.isinf(lowest):
            self.link, self.back = np.array, np.array
        centre = self.link(typical.median())
        reach = min(45 * (self.link(typical.ppf(0.84)) - centre), 9)
        self.borders, self.step = np.linspace(centre - reach, centre + reach, CELLS + 1, retstep=True)
        self.theta = self.back(self.borders[:-1] + self.step / 2)
        # The log likelihood is linear in n and τ, so two changes of a conjugate density give it.
        base, more_n, more_tau = (
            book.conjugate(n, tau).logpdf(self.theta) for n, tau in ((9, 2), (10, 2), (9, 3))
        )
        self._per_n, self._per_tau = more_n - base, more_tau - base

    def _masses(self, law: Any) -> Array:
        return np.diff(law.cdf(self.back(self.borders[1:-1])), prepend=0, append=1).clip(0)

    def _part(self, part: Keys) -> Array:
        if "beta" in part:
            return self._masses(stats.beta(part["beta"]["a"], part["beta"]["b"]))
        if "gamma" in part:
            return self._masses(stats.gamma(part["gamma"]["shape"], scale=1 / part["gamma"]["rate"]))
        return self._masses(stats.norm(part["normal"]["mean"], part["normal"]["sd"]))

    def members(self, prior: Keys) -> list[Array]:
        """The priors of a set among which its extremes lie."""
        if "robust" in prior:
            (borrowed,) = self.members({key: value for key, value in prior.items() if key != "robust"})
            return [(1 - w) * borrowed + w * self._part(prior["robust"]) for w in prior["robust"]["weight"]]
        if "any_of" in prior:
            return [member for part in prior["any_of"] for member in self.members(part)]
        if "mixture" in prior:
            return [sum(part["weight"] * self._part(part) for part in prior["mixture"])]
        if "lognormal" in prior:
            sigma = np.log(prior["lognormal"]["error_factor"]) / stats.norm.ppf(0.95)
            return [self._masses(stats.lognorm(sigma, scale=prior["lognormal"]["median"]))]
        n0 = prior["n0"]
        return [self._masses(self.book.conjugate(n0, n0 * y0)) for y0 in np.atleast_1d(prior["y0"])]

    def posterior(self, prior: Array, n: float, tau: Array) -> Array:
        """As (totals, cells)."""
        with np.errstate(divide="ignore"):
            return special.softmax(np.log(prior) + n * self._per_n + np.outer(tau, self._per_tau), axis=1)

    def above(self, x: Array) -> Array:
        """The share of each cell that lies above each x, as (cells, values)."""
        with np.errstate(all="ignore"):
            z = np.nan_to_num(self.link(np.clip(x, *self.back([-np.inf, np.inf]))))
            return np.clip((self.borders[1:, None] - z) / self.step, 0, 1)

    def total(self, n: float) -> Any:
        """The law of τ in each cell, as a column."""
        book, theta = self.book, self.theta[:, None]
        if book.family == "binomial":
            return stats.binom(n, theta)
        if book.discrete:
            return (
                stats.poisson(n * theta)
                if book.family == "poisson"
                else stats.nbinom(n * book.known["r"], theta)
            )
        if book.family in ("normal", "lognormal"):
            (sd,) = book.known.values()
            return stats.norm(n * self.link(theta), sd * np.sqrt(n))
        shape = _SHAPES.get(book.family, 1)
        constant = (9 * shape + 1) * np.log(3 / 2)  # of the two densities whose ratio gave the likelihood
        return stats.gamma(n * shape, scale=1 / (constant - self._per_tau[:, None]))


class Outcome(NamedTuple):
    """An entry per simulated trial."""

    verdict: Array  # 1 for met, 0 for undecided and -1 for not met
    stage: Array  # at which it ended


class Simulation:
    """Of the design `d`, at its first size."""

    def __init__(self, book: Textbook, scenario: Keys) -> None:
        self.book, self.grid, self.scenario = book, Grid(book), scenario
        self.design = design = scenario["designs"]["d"]
        section = "question" if "question" in design else "contrast"
        self.criteria = [scenario[f"{section}s"][name] for name in design[section]]
        first = self.criteria[0]
        names = [design["prior"]] if section == "question" else [first[arm]["prior"] for arm in "ab"]
        self.priors = [self.grid.members(scenario["priors"][name]) for name in names]
        self.sizes = np.array([*design.get("looks", []), design["n"][0]]).reshape(-1, len(names))
        given = [scenario["datasets"][name]["values"] for name in design.get("given", [])]
        self.so_far = [(len(x), book.statistic(np.array(x)).sum()) for x in given] or [(0, 0)] * len(names)

    def drawn_truths(self, rng: np.random.Generator, count: int) -> list[list[Array]]:
        """For each choice of one extreme member per arm, a truth per arm and trial."""
        by_arm = []
        for name, (n, tau) in zip(self.design["assurance"], self.so_far, strict=True):
            members = self.grid.members(self.scenario["priors"][name])
            by_arm.append(
                [rng.choice(self.grid.theta, count, p=self.grid.posterior(m, n, tau)[0]) for m in members]
            )
        return [list(choice) for choice in product(*by_arm)]

    def totals(self, rng: np.random.Generator, truths: Sequence[Array]) -> Array:
        """As (arms, stages, trials), from single observations."""
        by_arm = []
        for theta, sizes, (n, tau) in zip(truths, self.sizes.T, self.so_far, strict=True):
            x = self.book.observation(theta).rvs((sizes[-1] - n, len(theta)), rng)
            by_arm.append(tau + self.book.statistic(x).cumsum(axis=0)[sizes - n - 1])
        return np.array(by_arm, float)

    def _event(self, criterion: Keys) -> Array:
        """The share of each cell, or pair of cells, in the event."""
        (scale,) = criterion.keys() & {"parameter", "difference", "ratio", "odds_ratio", "efficacy"}
        b = self.grid.theta
        in_a = {
            "parameter": lambda x: np.array([x]),
            "difference": lambda x: b + x,
            "ratio": lambda x: b * x,
            "odds_ratio": lambda x: b * x / (1 - b + b * x),
            "efficacy": lambda x: b * (1 - x),
        }[scale]
        sides = []
        for key, end in criterion[scale].items():
            above = self.grid.above(in_a(end))
            sides.append(above if (key == "above") != (scale == "efficacy") else 1 - above)
        return sum(sides) - (len(sides) - 1)

    def tabulate(self, totals: Array) -> None:
        """Find the probabilities at even steps of each arm's total, up to beyond nearly all of these."""
        self.axes = []
        for arm, sizes in zip(totals, self.sizes.T, strict=True):
            low, high = np.quantile(arm, [1e-4, 1 - 1e-3])
            if self.book.discrete:
                self.axes.append(
                    np.arange((sizes[-1] if self.book.family == "binomial" else 1.5 * high + 9) + 1)
                )
            else:
                low = 0.0 if self.book.family not in ("normal", "lognormal") else low - (high - low) / 4
                self.axes.append(np.linspace(low, high + (high - low) / 4, 1200 // len(totals) ** 2))
        self.posteriors = [
            [
                [self.grid.posterior(m, n, axis) for m in own]
                for own, n, axis in zip(self.priors, sizes, self.axes, strict=True)
            ]
            for sizes in self.sizes
        ]
        events = [self._event(criterion) for criterion in self.criteria]
        # By stage: (criteria, pairs of priors, totals in arm a, totals in arm b or 1).
        self.probabilities = [
            np.array([_over_priors(stage, event) for event in events]) for stage in self.posteriors
        ]
        self.predictions = (
            [self._predictions(stage) for stage in range(len(self.sizes) - 1)] if self._predictive else []
        )

    @property
    def _predictive(self) -> bool:
        return "predictive" in self.design.get("futility", {})

    def _predictions(self, stage: int) -> list[list[Array]]:
        """By arm and prior, the chance of each final total given each one now."""
        by_arm = []
        for arm, axis in enumerate(self.axes):
            count, total = len(axis), self.grid.total(self.sizes[-1, arm] - self.sizes[stage, arm])
            below = total.cdf((np.arange(-count, count) + 0.5) * (axis[1] - axis[0]))
            now, then = np.ogrid[:count, : count - 1]
            cdfs = ((posterior @ below)[now, then - now + count] for posterior in self.posteriors[stage][arm])
            by_arm.append([np.diff(cdf, prepend=0, append=1) for cdf in cdfs])
        return by_arm

    def _share_met(self, lead: Array) -> Array:
        if self.book.discrete:
            return lead >= 0
        return np.clip(0.5 + lead / (np.abs(np.gradient(lead, axis=0)) + 1e-300), 0, 1)

    def run(self, totals: Array, shift: float) -> Outcome:
        """With every threshold raised by `shift`."""

        def holds(lead: Array, stage: int) -> Array:
            places = [
                (tau - x[0]) / (x[1] - x[0]) for tau, x in zip(totals[:, stage], self.axes, strict=True)
            ]
            lead = lead if len(places) > 1 else lead[:, 0]
            return ndimage.map_coordinates(lead, places, order=1, mode="nearest") >= shift

        thresholds = np.array([criterion["threshold"] for criterion in self.criteria])[:, None, None, None]
        final = self.probabilities[-1] - thresholds
        by_all, last = final.min(axis=(0, 1)), len(self.sizes) - 1
        verdict = holds(by_all, last) * 1 + holds(final.max(axis=1).min(axis=0), last) - 1
        ended = np.full(totals.shape[-1], last)
        for stage in reversed(range(last)):  # so that the earliest stop is written last
            probabilities = self.probabilities[stage]
            for threshold in self.design.get("futility", {}).values():
                hope = probabilities.max(axis=1).min(axis=0)
                if self._predictive:
                    hope = _over_priors(self.predictions[stage], self._share_met(by_all - shift)).max(axis=0)
                stops = ~holds(hope - threshold, stage)
                verdict[stops], ended[stops] = -1, stage
            if "efficacy" in self.design:
                stops = holds(probabilities.min(axis=(0, 1)) - self.design["efficacy"], stage)
                verdict[stops], ended[stops] = 1, stage
        return Outcome(verdict, ended)


def _over_priors(by_arm: Sequence[list[Array]], values: Array) -> Array:
    """The expectation of `values` under each pair of priors, each a matrix with a row per total."""
    first = [a @ values for a in by_arm[0]]
    return np.array([a @ b.T for a, b in product(first, by_arm[1])] if len(by_arm) > 1 else first)
