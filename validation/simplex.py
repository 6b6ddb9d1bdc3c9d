"""Categorical priors: a box of y0 cut by the simplex, its margins, and its evidence."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import special

from validation.cores import Array, Number
from validation.model import EXACT, LONG, Arithmetic
from validation.samples import Spec
from validation.sets import Piece, Range, as_range, rectangle


@dataclass(frozen=True)
class Box:
    n0: Range
    low: Array
    high: Array

    def margin(self, chosen: Array) -> Piece:
        """The binomial set for the sum of the chosen categories."""
        low = max(math.fsum(self.low[chosen]), 1 - math.fsum(self.high[~chosen]))
        high = min(math.fsum(self.high[chosen]), 1 - math.fsum(self.low[~chosen]))
        if (self.low == self.high).all():
            low = high = math.fsum(self.low[chosen])
        return rectangle(self.n0, (min(low, high), high))

    def vertices(self) -> Array:
        """Every category but one is at an end of its range."""
        found = []
        for ends in product(*zip(self.low, self.high, strict=True)):
            for free in range(len(ends)):
                rest = 1 - math.fsum(ends[:free] + ends[free + 1 :])
                if self.low[free] - 1e-15 <= rest <= self.high[free] + 1e-15:
                    found.append(
                        (*ends[:free], np.clip(rest, self.low[free], self.high[free]), *ends[free + 1 :])
                    )
        return np.unique(found, axis=0)

    def _share(self, weights: Array) -> Array:
        """For each row, the member that maximises sum(weights * log y): clip(t * weights), adding up to 1."""
        bends = np.sort(np.hstack([self.low / weights, self.high / weights]), axis=1)
        members = np.clip(bends[:, :, None] * weights[:, None, :], self.low, self.high)
        totals, rows = members.sum(axis=2), np.arange(len(weights))
        i = np.clip((totals < 1).sum(axis=1), 1, bends.shape[1] - 1)
        part = np.nan_to_num((1 - totals[rows, i - 1]) / (totals[rows, i] - totals[rows, i - 1]))
        return np.asarray(
            members[rows, i - 1] + np.clip(part, 0, 1)[:, None] * (members[rows, i] - members[rows, i - 1])
        )

    def _most_likely(self, n0: Array, counts: Array) -> Array:
        """Minorise and maximise: log rising(x, c) is convex in log x, so its tangent lies below it."""
        y = np.tile(self.vertices().mean(axis=0), (len(n0), 1))
        for _ in range(600):
            x = np.maximum(n0[:, None] * y, 1e-100)
            before, y = (
                y,
                self._share(np.maximum(x * (special.digamma(x + counts) - special.digamma(x)), 1e-30)),
            )
            if np.allclose(y, before, rtol=1e-7, atol=0):
                break
        return y

    def evidence(self, n0: Array, counts: Array, sign: int, exact: bool = False) -> Array:
        """The extreme over y0 at each n0. It is concave in y0, so the least is at a vertex."""
        members = [self._most_likely(n0, counts)] if sign > 0 else [y[None, :] for y in self.vertices()]
        if exact:
            n = EXACT.number(n0[0])
            return np.array([min(float(_evidence(n, y[0], counts, EXACT)) for y in members)])
        return np.asarray(
            np.min([_evidence(LONG.number(n0), y.T, counts, LONG) for y in members], axis=0).astype(float)
        )


def _evidence(n0: Number, y: Array, counts: Array, m: Arithmetic) -> Number:
    rising = sum(m.log_rising(n0 * share, float(count)) for share, count in zip(y, counts, strict=True))
    return rising - m.log_rising(n0, float(counts.sum()))


def read_counts(spec: Spec, names: list[str]) -> Array:
    counts = spec.get("counts") or {name: spec.get("values", []).count(name) for name in names}
    return np.array([counts.get(name, 0) for name in names], float)


def category_names(prior: Spec, dataset: Spec) -> list[str]:
    if "any_of" in prior:
        return category_names(prior["any_of"][0], dataset)
    return list(prior.get("y0") or prior.get("dirichlet") or dataset["counts"])


def read_boxes(spec: Spec, names: list[str]) -> list[Box]:
    if "any_of" in spec:
        boxes = [box for member in spec["any_of"] for box in read_boxes(member, names)]
    elif spec.get("preset") == "near_ignorance":
        boxes = [Box(as_range(spec["n0"]), np.zeros(len(names)), np.ones(len(names)))]
    elif "y0" in spec:
        boxes = [Box(as_range(spec["n0"]), *np.array([as_range(spec["y0"][name]) for name in names]).T)]
    else:  # a Dirichlet, or Jeffreys'
        alpha = np.array([spec["dirichlet"][name] if "dirichlet" in spec else 0.5 for name in names], float)
        boxes = [Box(as_range(alpha.sum()), alpha / alpha.sum(), alpha / alpha.sum())]
    least, most = as_range(spec.get("discount", 1))
    return [Box((box.n0[0] * least, box.n0[1] * most), box.low, box.high) for box in boxes]
