"""How a two-arm decision rule behaves before any data.

For each outcome in arm b, the verdict is ordered in arm a's statistic, so only its boundary is sought.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.families import Family
from luckreport.inference.bounds import Member, margin
from luckreport.inference.contrast import Pair
from luckreport.inference.model import Model
from luckreport.inference.one_arm import expect, outcomes
from luckreport.inference.setting import state_of
from luckreport.numerics.arrays import Array, array, patch
from luckreport.numerics.events import Event
from luckreport.numerics.roots import find_root, first_count, outermost_root
from luckreport.priors.region import PriorSet

LARGEST_ARM = 5_000  # in the search for a target power, in observations or expected events


@dataclass(frozen=True)
class TwoArm:
    family: Family
    priors: tuple[PriorSet, PriorSet]
    ratio: bool
    event: Event
    threshold: float

    @property
    def direction(self) -> int:
        """1 if a large statistic in arm a favours the event."""
        return self.event.side * self.family.parameter.direction

    def _pair(self, sizes: tuple[float, ...], tau_a: Array, tau_b: Array) -> Pair:
        a, b = (
            Model(self.family, p, Sample.of(n, t))
            for p, n, t in zip(self.priors, sizes, (tau_a, tau_b), strict=True)
        )
        return Pair(a, b, self.ratio)

    def boundary(self, sizes: tuple[float, ...], span: Array, tau_b: Array) -> Array:
        """The τ in arm a, within `span`, from which all priors (row 0), or some (row 1), reach the threshold.

        Where that never happens, a count lies one past the span.
        """
        whole, sign, link = self.family.discrete, self.direction, self.family.sampling(1.0, 1.0).link
        low, high = np.sort(sign * link.forward(span))
        some, tau_b = np.repeat([False, True], len(tau_b)), np.tile(tau_b, 2)

        def pair(x: Array, rows: Array) -> Pair:
            return self._pair(sizes, link.back(sign * np.clip(x, low, high)) + 0.0, tau_b[rows])

        def root(members: list[Member], rows: Array) -> Array:
            def slack(x: Array, at: Array) -> Array:
                both = pair(x, rows[at])
                a, b = (
                    state_of(members[0].take(at), both.a.sample),
                    state_of(members[1].take(at), both.b.sample),
                )
                return margin(both.chance(a, b, self.event), self.threshold)

            def solve(at: Array) -> Array:
                on_share = lambda t, at: slack(low + t * (high - low), at)  # noqa: E731
                share = find_root(on_share, 0.5, at, slope=5.0, bracket=(0, 1), resolution=1e-12)
                return array(low + (high - low) * share)

            at = np.arange(len(rows))
            if whole:
                return first_count(lambda x, at: slack(x, at) >= 0, low - 1, high + 1, at)
            always, never = slack(np.full(len(at), low), at) >= 0, slack(np.full(len(at), high), at) < 0
            return patch(np.where(always, array(low), array(high)), ~(always | never), solve, at)

        def challenge(rows: Array, x: Array) -> Array:
            return root(pair(x - (whole & some[rows]), rows).probability(self.event, some[rows])[1], rows)

        rows = np.arange(len(some))
        start = challenge(rows, np.full(len(rows), (low + high) // 2 if whole else (low + high) / 2))
        found = outermost_root(start, np.where(some, -1, 1), challenge, 1e-7 * (high - low))
        return array(link.back(sign * found).reshape(2, -1) + 0.0)

    def behaviour(self, sizes: tuple[float, ...], truths: Array) -> dict[str, Array]:
        family, whole = self.family, self.family.discrete
        likely = outcomes(family, sizes[0], truths[:, 0], 2)[0]
        span = array([likely.min(), likely.max()])
        nodes, weights = outcomes(family, sizes[1], truths[:, 1], 3001)
        corners = self._pair(sizes, span, array([nodes.min(), nodes.max()]))
        if not np.all(corners.a.proper() & corners.b.proper()):
            return {}
        law = family.sampling(family.y_of(truths[:, :1]), sizes[0])
        if whole:
            distinct, back = np.unique(nodes, return_inverse=True)
            edge = self.boundary(sizes, span, distinct)[:, back]
        else:
            link = law.link
            spread = np.abs(link.forward(law.quantile(0.84)) - link.forward(law.quantile(0.5))).min()
            curve = lambda z: link.forward(self.boundary(sizes, span, link.back(z)))  # noqa: E731
            edge = link.back(_interpolated(curve, link.forward(nodes), 1e-5 * spread))
        rising = self.direction > 0
        met, possible = np.clip(expect(law.tail(edge - (whole and rising), rising), weights), 0, 1)
        return {"p_met": met, "p_undecided": np.maximum(possible - met, 0), "p_not_met": 1 - possible}

    def smallest_sizes(
        self, first: tuple[float, ...], truths: Array, power: float
    ) -> list[tuple[float, float]]:
        """Per truth, the smallest sizes found to reach `power`, at the allocation of `first`."""
        whole, share = self.family.whole_n, first[1] / first[0]
        unit = 1.0 if whole else 0.05 / float(self.family.y_of(truths).max() or 1)
        tried: dict[int, Array] = {}

        def sizes(step: float) -> tuple[float, float]:
            return step * unit, float(np.ceil(step * share - 1e-9)) if whole else step * unit * share

        def passes(step: int, row: int) -> bool:
            if step not in tried:
                tried[step] = self.behaviour(sizes(step), truths).get("p_met", np.zeros(len(truths)))
            return bool(tried[step][row] >= power)

        def smallest(row: int) -> float:
            most = LARGEST_ARM / max(share, 1) * (1 if whole else 20)
            high = next(
                (step for step in (2**k for k in range(20)) if step <= 2 * most and passes(step, row)), None
            )
            if high is None:
                return np.nan
            best = int(first_count(lambda k: np.array([passes(int(k[0]), row)]), high // 2, high))
            # Power is a sawtooth for counts: look further down until five sizes in a row fail.
            while self.family.discrete and (
                lower := [k for k in range(max(best - 5, 1), best) if passes(k, row)]
            ):
                best = lower[0]
            return best

        return [sizes(smallest(row)) for row in range(len(truths))]


def _interpolated(curve: Callable[[Array], Array], z: Array, tolerance: float) -> Array:
    """A costly curve at many points, from a spline whose knots are added until it predicts the next ones."""
    from scipy.interpolate import CubicSpline  # slow to import, and seldom needed

    knots = np.linspace(z.min(), z.max(), 17)
    values, step = curve(knots), (knots[1] - knots[0]) / 2
    new = knots[:-1] + step
    while len(new) and step > 1e-6 * np.ptp(z):
        found = curve(new)
        missed = new[(np.abs(found - CubicSpline(knots, values, axis=1)(new)) > tolerance).any(axis=0)]
        order = np.argsort(knots := np.concatenate([knots, new]))
        knots, values, step = knots[order], np.concatenate([values, found], axis=1)[:, order], step / 2
        new = np.concatenate([missed - step, missed + step])
    return array(CubicSpline(knots, values, axis=1)(z))
