"""Sets of Dirichlet posteriors. A sum of categories has beta posteriors; the evidence needs them all."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from luckreport.families.base import State
from luckreport.numerics.arrays import Array, array, in_blocks, log_blend, no_float_warnings
from luckreport.numerics.distribution import EDGE_SHAPE
from luckreport.numerics.maximise import FIXED, maximise, scan
from luckreport.numerics.roots import find_root
from luckreport.numerics.special import digamma_gain, log_rising
from luckreport.posteriors.base import JointPosteriorSet
from luckreport.posteriors.conjugate import ConjugateSet
from luckreport.priors.box import Box
from luckreport.search.bounds import Bounds, Member

MOST_VERTEX_CATEGORIES = 12


class DirichletSet(JointPosteriorSet[State]):
    """Its sample has one axis for rows, and `tau` a second one for the categories."""

    def component(self, categories: Sequence[int] = ()) -> ConjugateSet:
        return ConjugateSet(
            self.family.component, self.prior.marginal(categories), self.sample.marginal(categories)
        )

    @no_float_warnings
    def log_occam(self) -> Bounds:
        """The members have no single y0 or τ0, so only their n0 is given."""
        boxes = [region for region in self.prior.regions if isinstance(region, Box)]
        return reduce(Bounds.joined, (_evidence_over(box, self.sample.tau) for box in boxes))


def _evidence_over(box: Box, counts: Array) -> Bounds:
    negated_least, n0_of_least = _over_box(box, counts, upper=False)
    most, n0_of_most = _over_box(box, counts, upper=True)
    members = Member.of(n0=array([n0_of_least, n0_of_most]), y0=np.nan, tau0=np.nan)
    return Bounds.of(array([-negated_least, most]), members)


def _log_evidence(n0: Array, shares: Array, counts: Array) -> Array:
    """Dirichlet-multinomial, with categories on the last axis."""
    return array(
        log_rising(n0[..., None] * shares, counts).sum(axis=-1) - log_rising(n0, counts.sum(axis=-1))
    )


def _best_shares(box: Box, n0: Array, counts: Array) -> Array:
    """The evidence is concave and separable in the shares: at its peak, all free shares have one slope."""
    lower, upper = (np.maximum(end, EDGE_SHAPE) for end in (box.lower, box.upper))
    most = np.where(counts > 0, upper, lower)  # shares without counts only take up what is left

    def shares(log_slope: Array, rows: Array) -> Array:
        k, strength, slope = counts[rows], n0[rows, None], log_slope[:, None]
        start = np.log(np.maximum(k, 1)) - slope

        def excess(w: Array, k: Array, slope: Array) -> Array:
            return array(slope - np.log(digamma_gain(np.exp(w), k)))

        alpha = np.exp(
            find_root(excess, start, np.maximum(k, 1), slope, bracket=(-slope - 1e-9, start + 1e-9))
        )
        return np.clip(alpha / strength, lower, most[rows])

    rows = np.flatnonzero((most.sum(axis=1) > 1) & (lower.sum() < 1))
    start = np.log(counts[rows].sum(axis=1) / n0[rows])
    slope = find_root(
        lambda s, r: -np.log(shares(s, r).sum(axis=1)),
        start,
        rows,
        bracket=(start - 60, start + 60),
        tolerance=1e-11,
    )
    best = np.where(lower.sum() < 1, most, lower)
    best[rows] = shares(slope, rows)
    return best


def _over_box(box: Box, counts: Array, upper: bool) -> Array:
    """The greatest log evidence or the negated least, and its n0, as two rows."""
    last = float(box.knots[-1])
    first = float(box.knots[0]) or 1e-12 * last
    # The least evidence lies at a vertex. With too many to list, each share at its lowest is a safe bound.
    few = np.count_nonzero(box.lower < box.upper) <= MOST_VERTEX_CATEGORIES
    vertices = box.vertices() if few and not upper else box.lower[None]

    def at(n0: Array, counts: Array) -> Array:
        if upper:
            return _log_evidence(n0, _best_shares(box, n0, counts), counts)
        return array(-_log_evidence(n0[:, None], vertices, counts[:, None]).min(axis=1))

    def objective(rows: Array, u: Array) -> Array:
        rows, n0 = np.broadcast_arrays(rows, log_blend(first, last, u))
        size = max(1, 500_000 // vertices.size)
        return in_blocks(at, size, n0.ravel(), counts[rows.ravel()]).reshape(n0.shape)

    axis = scan(4 + int(2 * np.log(last / first))) if first < last else FIXED
    value, (u,) = maximise(objective, len(counts), [axis])
    if box.knots[0] == 0 and not upper:  # as n0 falls to 0, all outcomes must fall in one category
        value = np.where(np.count_nonzero(counts, axis=1) > 1, np.inf, value)
    return array([value, log_blend(first, last, u)])
