"""A system's chance of failure from all 2ⁿ states of its units, and its extremes from a grid of priors.

Conjugate priors give the moments of q in closed form, and 120 digits absorb the cancellation in them.
"""

from itertools import pairwise, product

import mpmath
import numpy as np
from scipy import optimize, stats

_DIGITS = 120
_GRID = 150  # priors of one component


def _is_down(part, failed, form):
    if isinstance(part, str):
        return failed[part]
    (word,) = part.keys() - {"at_least"}
    down = np.sum([_is_down(inner, failed, form) for inner in part[word]], axis=0)
    if word == "of":
        return down >= part["at_least"] if form == "fails" else len(part[word]) - down < part["at_least"]
    return down > 0 if word in ("series", "any") else down == len(part[word])


def _is_cut(chains, failed):
    reached = {name: np.zeros(len(next(iter(failed.values()))), bool) for name in [*failed, "out"]}
    for _ in reached:
        for chain in chains:
            for start, end in pairwise(chain):
                reached[end] |= (True if start == "in" else reached[start]) & (
                    True if end == "out" else ~failed[end]
                )
    return ~reached["out"]


def fatal_states(system):
    """How many states bring the system down, by the number of each component's failed units."""
    units = [unit for own in system["units"].values() for unit in own]
    failed = dict(zip(units, np.array(list(product([False, True], repeat=len(units)))).T, strict=True))
    form = next(key for key in ("works", "fails", "network") if key in system)
    down = _is_cut(system[form], failed) if form == "network" else _is_down(system[form], failed, form)
    table = np.zeros([len(own) + 1 for own in system["units"].values()])
    np.add.at(
        table, tuple(sum(failed[unit].astype(int) for unit in own) for own in system["units"].values()), down
    )
    return table


def patterns(q, beta, units):
    """The chance that just k given units fail, for each k. `q` may be a polynomial."""
    own = (1 - beta) * q
    chances = [(1 - beta * q) * own**k * (1 - own) ** (units - k) for k in range(units + 1)]
    return [*chances[:-1], chances[-1] + beta * q]


class Component:
    def __init__(self, entry, units, beta, mission):
        self.entry, self.units, self.family = entry, units, entry["family"]
        shape = entry.get("known", {}).get("shape", 1)
        self.time = mission**shape
        self.events = entry.get("failures", entry.get("events", sum(entry.get("failed", []))))
        self.size = entry.get(
            "demands", entry.get("exposure", sum(x**shape for x in entry.get("values", [])))
        )
        stated = entry["prior"].get("lognormal", entry["prior"])
        ends = {
            key: np.resize(value, 2) for key, value in {**stated, "beta": beta}.items() if key != "robust"
        }
        self.fixed = {key: float(lower) for key, (lower, upper) in ends.items() if lower == upper}
        self.ranges = {key: np.log(own) for key, own in ends.items() if key not in self.fixed}

    def grid(self):
        """Places in the unit box. The grid covers the inside of every range."""
        weights = {
            "n0": 6,
            "y0": 12 if "robust" in self.entry["prior"] else 1,
            "beta": 1.5,
            "error_factor": 3,
        }
        own = np.array([weights[key] for key in self.ranges])
        counts = own * (_GRID / own.prod()) ** (1 / max(len(own), 1))
        return list(product(*(np.linspace(0, 1, int(np.clip(count, 2, 50))) for count in counts)))

    def member(self, place):
        ranges = zip(self.ranges.items(), place, strict=True)
        return self.fixed | {
            key: float(np.exp(lower + x * (upper - lower))) for (key, (lower, upper)), x in ranges
        }

    def parts(self, member):
        """The posterior's weights, and its betas of q or gammas of the rate."""
        n0, y0 = mpmath.mpf(member["n0"]), mpmath.mpf(member["y0"])
        first = {"binomial": (n0 * y0, n0 * (1 - y0)), "poisson": (n0 * y0, n0)}.get(
            self.family, (n0 + 1, n0 * y0)
        )
        priors = [(0.8, *first), (0.2, 1, 1)] if "robust" in self.entry["prior"] else [(1, *first)]
        parts = []
        for weight, a0, b0 in priors:
            a, b = a0 + mpmath.mpf(self.events), b0 + mpmath.mpf(self.size)
            if self.family == "binomial":
                b -= self.events
                parts.append((weight * mpmath.beta(a, b) / mpmath.beta(a0, b0), a, b))
            else:
                parts.append((weight * mpmath.gamma(a) / mpmath.gamma(a0) * b0**a0 / b**a, a, b))
        total = sum(weight for weight, *_ in parts)
        return [(weight / total, a, b) for weight, a, b in parts]

    def _moments(self, a, b):
        if self.family == "binomial":
            return [mpmath.rf(a, j) / mpmath.rf(a + b, j) for j in range(self.units + 2)]
        survival = [(1 + r * mpmath.mpf(self.time) / b) ** -a for r in range(self.units + 2)]
        moments = []
        while survival:
            moments.append(survival[0])
            survival = [one - other for one, other in pairwise(survival)]
        return moments

    def tabulated(self, member):
        """For a lognormal prior: values of q, and their posterior weights."""
        centre, sd = np.log(member["median"]), np.log(member["error_factor"]) / stats.norm.ppf(0.95)
        edges = np.linspace(centre - 12 * sd - 3, 0 if self.family == "binomial" else 6 + 9 * sd, 401)
        nodes, weights = np.polynomial.legendre.leggauss(8)
        z = (edges[:-1, None] + np.diff(edges)[:, None] * (nodes + 1) / 2).ravel()
        rest = (
            (self.size - self.events) * np.log1p(-np.exp(z))
            if self.family == "binomial"
            else -self.size * np.exp(z)
        )
        logs = -0.5 * ((z - centre) / sd) ** 2 + self.events * z + rest
        weights = np.tile(weights, 400) * np.exp(logs - logs.max())
        return np.exp(z) if self.family == "binomial" else -np.expm1(
            -np.exp(z) * self.time
        ), weights / weights.sum()

    @mpmath.workdps(_DIGITS)
    def law(self, place):
        member = self.member(place)
        if "median" in member:
            q, weights = self.tabulated(member)
            return np.array(patterns(q, member["beta"], self.units)) @ weights
        moments = sum(np.array(self._moments(a, b)) * weight for weight, a, b in self.parts(member))
        beta, m = mpmath.mpf(member["beta"]), self.units
        # E[(1 - βq) own^k], and then differences for the powers of 1 - own.
        row, law = [(1 - beta) ** k * (moments[k] - beta * moments[k + 1]) for k in range(m + 1)], []
        while row:
            law.insert(0, row[-1])
            row = [one - other for one, other in pairwise(row)]
        law[-1] += beta * moments[1]
        return np.array(law, dtype=float)

    def quantiles(self, levels):
        """Of q, for a single prior."""
        member = self.member([])
        if "median" in member:
            q, weights = self.tabulated(member)
            return np.interp(levels, weights.cumsum() - weights / 2, q)
        kind = stats.beta if self.family == "binomial" else lambda a, b: stats.gamma(a, scale=self.time / b)
        parts = [(float(weight), kind(float(a), float(b))) for weight, a, b in self.parts(member)]
        x = np.unique([part.ppf(stats.norm.cdf(np.linspace(-5.5, 5.5, 4000))) for _, part in parts])
        x = x[x > 0]
        drawn = np.exp(np.interp(levels, sum(weight * part.cdf(x) for weight, part in parts), np.log(x)))
        return drawn if self.family == "binomial" else -np.expm1(-drawn)


class Reference:
    def __init__(self, scenario):
        (system,) = scenario["systems"].values()
        self.table = fatal_states(system)
        self.components = [
            Component(
                scenario["components"][name], len(own), system["common_cause"].get(name, 0), system["mission"]
            )
            for name, own in system["units"].items()
        ]

    def _failure(self, laws):
        """For every combination of one row from each array of laws."""
        table = self.table
        for law in laws:
            table = np.tensordot(table, law, axes=(0, 1))
        return table

    def bounds(self):
        """The extremes on the grid, each then climbed from with all coordinates free at once."""
        grids = [own.grid() for own in self.components]
        table = self._failure(
            [[own.law(x) for x in grid] for own, grid in zip(self.components, grids, strict=True)]
        )
        cuts = np.cumsum([len(own.ranges) for own in self.components])

        def log_failure(x, sign):
            laws = [[own.law(place)] for own, place in zip(self.components, np.split(x, cuts), strict=False)]
            return sign * np.log(self._failure(laws).item())

        ends = []
        for sign in (1, -1):
            best = np.unravel_index((sign * table).argmin(), table.shape)
            x = np.concatenate([grid[at] for grid, at in zip(grids, best, strict=True)])
            if len(x):
                options = {"ftol": 1e-14, "gtol": 1e-7, "eps": 1e-6, "maxfun": 150}
                x = optimize.minimize(
                    log_failure, x, (sign,), "L-BFGS-B", bounds=[(0, 1)] * len(x), options=options
                ).x
            ends.append(np.exp(log_failure(x, 1)))
        return ends

    def central(self):
        """The 90% interval under single priors, from 2¹⁹ Sobol' points."""
        levels = stats.qmc.Sobol(len(self.components), seed=1).random_base2(19).T
        laws = [
            patterns(own.quantiles(level), own.fixed["beta"], own.units)
            for own, level in zip(self.components, levels, strict=True)
        ]
        failure = 0
        for counts in np.argwhere(self.table):
            chances = [law[count] for law, count in zip(laws, counts, strict=True)]
            failure = failure + self.table[tuple(counts)] * np.prod(chances, axis=0)
        return np.quantile(failure, [0.05, 0.95])
