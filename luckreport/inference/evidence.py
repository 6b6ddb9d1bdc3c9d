"""Bounds on the marginal likelihood."""

import numpy as np

from luckreport.families.base import State
from luckreport.inference.bounds import Bounds, Member
from luckreport.inference.engine import PEAKED, both_sides, extreme
from luckreport.inference.model import Model
from luckreport.inference.setting import NO_DATA
from luckreport.numerics.arrays import Array, array, in_blocks, log_blend, no_float_warnings
from luckreport.numerics.distribution import EDGE_SHAPE
from luckreport.numerics.maximise import FIXED, maximise, scan
from luckreport.numerics.roots import find_root
from luckreport.numerics.special import digamma_gain, log_rising
from luckreport.priors.box import Box

MOST_VERTEX_CATEGORIES = 12


def log_occam(model: Model) -> Bounds:
    """The log marginal likelihood less the sample's `log_peak`, which no prior affects."""
    if model.family.by_category:
        return _categorical(model)
    arm, proper = model.arm(PEAKED), Model(model.family, model.prior, NO_DATA).proper()
    sides = both_sides(*arm.arrays)

    def occam(state: State, _: Array) -> Array:
        return np.where((state.n == 0) & (state.tau == 0), 0.0, model.family.log_occam(state))

    values, (members,) = extreme([arm], occam, sides, defined=proper)
    return Bounds.of(values, members)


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


@no_float_warnings
def _categorical(model: Model) -> Bounds:
    boxes = [region for region in model.prior.regions if isinstance(region, Box)]
    sides = []
    for upper in (False, True):
        found = array([_over_box(box, model.sample.tau, upper) for box in boxes])
        sides.append(found[found[:, 0].argmax(axis=0), :, np.arange(found.shape[2])].T)
    (least, most), n0 = array(sides).transpose(1, 0, 2)
    none = np.full(n0.shape, np.nan)
    return Bounds.of(array([-least, most]), Member(n0, none, none, none))
