"""How a one-arm decision rule behaves before any data, by exact sums and quadrature."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from luckreport.datasets.sample import Sample
from luckreport.families import Family
from luckreport.families.base import State
from luckreport.inference.bounds import margin
from luckreport.inference.conflict import conflict
from luckreport.inference.engine import INSIDE
from luckreport.inference.model import Model
from luckreport.numerics.arrays import Array, Values, array, in_blocks, thinned
from luckreport.numerics.counts import Count
from luckreport.numerics.events import Event
from luckreport.numerics.gamma import Gamma
from luckreport.numerics.roots import Crossings, crossings, find_root
from luckreport.priors.region import PriorSet

EXHAUSTIVE_N = 20_000
LARGEST_N = 10_000_000
_BLOCK = 2000
_WHOLE_SIZES = np.append(np.arange(1, EXHAUSTIVE_N), np.geomspace(EXHAUSTIVE_N, LARGEST_N, 12_000).round())


def outcomes(family: Family, n: float, truths: Array, points: int, reach: float = 7.5) -> tuple[Array, Array]:
    """Values of τ and their weights, a row per truth: every likely count, or `points` quadrature nodes
    within `reach` normal scores.
    """
    law = family.sampling(family.y_of(truths)[:, None], n)
    if isinstance(law, Count):
        first, last = law.quantile(1e-14), law.quantile(1e-14, True)
        counts = first + np.arange((last - first).max() + 1)
        return np.minimum(counts, last), np.where(counts <= last, law.mass(counts), 0.0)
    scores = np.linspace(-reach, reach, points)
    weights = np.exp(-(scores**2) / 2)
    nodes = law.quantile(special.ndtr(-np.abs(scores)), scores > 0)
    return nodes, np.broadcast_to(weights / weights.sum(), nodes.shape)


def expect(values: Array, weights: Array) -> Array:
    return array(np.where(weights > 0, values * weights, 0.0).sum(axis=-1))


@dataclass(frozen=True)
class OneArm:
    family: Family
    prior: PriorSet
    event: Event
    size: float | None
    threshold: float

    def _given(self, n: Values, tau: Values) -> Model:
        return Model(self.family, self.prior, Sample.of(n, tau))

    def _expect(self, values: Array, weights: Array) -> Array:
        """Infinite where the terms keep growing towards τ = 0, as those of 1 / τ do for one lifetime."""
        first, second = (values[..., i] * weights[..., i] for i in (0, 1))
        return np.where(
            (first > second) & (second > 0) & (not self.family.discrete), np.inf, expect(values, weights)
        )

    def _margin(self, n: Values, side: int, tau: Array) -> Array:
        return margin(self._given(n, tau).probability(self.event, self.size)[:2][side], self.threshold)

    def _grid(self, n: float, nodes: Array, points: int) -> Array:
        """Values of τ between which a verdict or grade changes once at most."""
        expected = [n * end for region in self.prior.regions for end in region.y0 if np.isfinite(end)]
        likely = nodes[:, thinned(nodes.shape[1], points)].ravel()
        far = np.ptp(nodes) * 4.0 ** np.arange(12) + self.family.discrete
        small = [] if self.family.y_domain[0] < 0 else likely.min() / 4.0 ** np.arange(12)
        grid = np.concatenate([likely, expected, likely.min() - far, likely.max() + far, small])
        grid = np.clip(grid, n * self.family.y_domain[0], n * self.family.y_domain[1])
        return np.unique(grid.round() if self.family.discrete else grid[grid != 0])[None]

    def _changes(self, f: Callable[..., Array], grid: Array, *args: Array) -> Crossings:
        return crossings(f, grid, *args, whole=self.family.discrete)

    def _chance(self, n: float, truths: Array, changes: Crossings) -> Array:
        """Of the values of τ where a condition holds. One row of `changes` serves all truths."""
        law = self.family.sampling(self.family.y_of(truths)[:, None], n)
        mine = (len(changes.starts_true) == 1) | (changes.row == np.arange(len(truths))[:, None])
        beyond = law.tail(changes.x - self.family.discrete, True) * np.where(changes.rising, 1, -1)
        return array(changes.starts_true + (beyond * mine).sum(axis=1)).clip(0, 1)

    def boundaries(self, n: float, truths: Array) -> list[Crossings]:
        """Where the lower, and the upper, probability crosses the threshold."""
        grid = self._grid(n, outcomes(self.family, n, truths, 401)[0], 3 if self.event.side else 401)
        return [self._changes(partial(self._margin, n, side), grid) for side in (0, 1)]

    def behaviour(self, n: float, truths: Array, level: float, alpha: float) -> dict[str, Array]:
        nodes, weights = outcomes(self.family, n, truths, 751)
        if not np.all(self._given(n, nodes).proper()):
            return {}
        met, possible = (self._chance(n, truths, changes) for changes in self.boundaries(n, truths))

        def surprise(tau: Array) -> Array:
            found = conflict(self._given(n, tau), alpha)
            return np.where(found.grade == "strong", 1, -1) * np.fmax(
                np.abs(1 - found.tail_upper / alpha), 1e-12
            )

        def covered(tau: Array, truth: Array) -> Array:
            union = self._given(n, tau).hdi(level)
            depth = np.minimum(truth - union.lower, union.upper - truth)
            return np.nan_to_num(array(depth / (union.upper - union.lower)))

        distinct, back = np.unique(nodes, return_inverse=True)
        union = self._given(n, distinct).hdi(level)
        strong = self._chance(n, truths, self._changes(surprise, self._grid(n, nodes, 17)))
        coverage = self._chance(
            n, truths, self._changes(covered, nodes[:, thinned(nodes.shape[1], 65)], truths)
        )
        errors = in_blocks(partial(self._errors, n), max(1, 4000 // nodes.shape[1]), truths)
        return {
            "p_met": met,
            "p_undecided": np.maximum(possible - met, 0),
            "p_not_met": 1 - possible,
            "p_strong_conflict": np.where(self._given(0, 0).proper(), strong, np.nan),
            "coverage": coverage,
            "expected_width": self._expect((union.upper - union.lower)[back], weights),
            **dict(zip(("bias_lower", "bias_upper", "rmse_lower", "rmse_upper"), errors, strict=True)),
        }

    def _errors(self, n: float, truths: Array) -> Array:
        """Bounds on the bias and on the root mean squared error of the posterior mean."""
        nodes, weights = outcomes(self.family, n, truths, 97, 12.0)

        def moment(state: State, _: Array, row: Array, power: int) -> Array:
            n0, tau0 = array(state.n0)[..., None], array(state.tau0)[..., None]
            mean = self.family.posterior(State(n0, tau0, n=n, tau=nodes[row])).mean()
            return self._expect((mean - truths[row, None]) ** power, weights[row])

        model, rows = self._given(n, nodes[:, -1]), np.arange(len(truths))
        bias = model.bound(partial(moment, power=1), model.order(), rows)
        squared = model.bound(partial(moment, power=2), INSIDE, rows)
        return array([bias.lower, bias.upper, np.sqrt(squared.lower), np.sqrt(squared.upper)])

    def smallest_n(self, truth: float, power: float) -> float:
        """The first n at which the chance of `met` reaches `power`; nan if there is none."""
        y = float(self.family.y_of(truth))
        order = self._given(0, 0).order(self.event.side, self.size is not None)
        if order == 0:  # the direction depends on the event
            order = 1 if np.diff(self._margin(1.0, 0, y * array([0.25, 4.0]))) > 0 else -1

        def passes(n: Array) -> Array:
            # The verdict is ordered in τ, so the power is reached if one quantile of τ gives `met`.
            tau = self.family.sampling(y, n).quantile(power * (1 - 2e-12), order > 0)
            return self._margin(n, 0, tau) >= 0

        # Power is a sawtooth in n for counts, so sizes are tried in order.
        sizes = _WHOLE_SIZES if self.family.whole_n else _exposures(y, power, order > 0)
        for start in range(0, len(sizes), _BLOCK):
            if (passed := passes(sizes[start : start + _BLOCK])).any():
                at = start + int(passed.argmax())
                break
        else:
            return np.nan
        best = float(sizes[at])
        if self.family.whole_n:
            while best > EXHAUSTIVE_N and (passed := passes(below := best - np.arange(_BLOCK, 0, -1))).any():
                best = float(below[passed.argmax()])
            return best
        low = sizes[at - 1] if at else 0.0
        step = find_root(lambda n: passes(n) - 0.5, best, bracket=(low, best), resolution=best * 1e-11)
        return min(float(step) * (1 + 2e-11), best) if at else 0.0


def _exposures(rate: float, power: float, above: bool) -> Array:
    """The tips of the teeth: where a count has just the chance `power` of being reached, or not exceeded."""
    tips = Gamma(_WHOLE_SIZES, 1.0).quantile(power, not above) * (1 + (1e-9 if above else -1e-9))
    tips = tips / rate if rate else np.empty(0)
    coarse = 10.0 ** np.arange(-150, 150)
    return np.concatenate([coarse[coarse < tips.min(initial=np.inf)], tips])
