"""Whether the family fits the data, and whether groups could share one parameter. No prior is involved.

Both use a seeded parametric bootstrap, since chi-squared approximations fail for sparse counts.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.datasets.observations import Observations
from luckreport.datasets.sample import Sample
from luckreport.families import Family
from luckreport.families.poisson import Poisson
from luckreport.numerics.arrays import Array, array, in_blocks, quiet

LEVEL = 0.05
FEWEST_ROWS = 5


class Spread(NamedTuple):
    ratio: float  # observed over expected variance
    p_more: float  # the chance of a ratio this large
    p_less: float
    replicates: int  # 0 where the p-values are exact


class Misfit(NamedTuple):
    spread: Spread | None
    p_shape: float  # Cramér-von Mises; nan for counts
    p: float  # of both checks together


def _dispersion(family: Family, n: Array, tau: Array) -> Array:
    y = tau.sum(axis=-1, keepdims=True) / n.sum()
    return array(np.nan_to_num((tau - n * y) ** 2 / (n * family.variance(y))).sum(axis=-1) / (len(n) - 1))


def _share_beyond(simulated: Array, observed: Array) -> float:
    return (1 + np.count_nonzero(simulated >= observed - 1e-9 * abs(observed))) / (1 + len(simulated))


def _replicates(cells: int, budget: int) -> int:
    return int(np.clip(budget // cells, 99, 1999))


def _spread(family: Family, n: Array, tau: Array, budget: int) -> Spread:
    rng, y, count = np.random.default_rng(0), tau.sum() / n.sum(), _replicates(len(n), budget)

    def simulate(block: Array) -> Array:
        return _dispersion(family, n, family.draw(rng, y, np.tile(n, (len(block), 1))))

    observed, simulated = (
        _dispersion(family, n, tau),
        in_blocks(simulate, 1 + 1_000_000 // len(n), np.arange(count)),
    )
    return Spread(
        float(observed), _share_beyond(simulated, observed), _share_beyond(-simulated, -observed), count
    )


def _distance(family: Family, t: Array) -> Array:
    """Between the sample and the member of the family that is fitted to it."""
    y = t.mean(axis=-1, keepdims=True)
    if family.free_spread:
        t, y = (t - y) / t.std(axis=-1, keepdims=True), np.zeros(1)
    shares = np.sort(family.sampling(y, 1.0).tail(t, False), axis=-1)
    ranks = np.arange(t.shape[-1]) + 0.5
    if t.ndim == 1:  # real data are rounded, and tied values share their middle rank
        ranks = (np.searchsorted(shares, shares, "left") + np.searchsorted(shares, shares, "right")) / 2
    return array(((shares - ranks / t.shape[-1]) ** 2).sum(axis=-1))


def _spacings(rows: Observations) -> Array:
    """Total time on test between successive failures: exponential, whatever the censoring."""
    order = np.lexsort((-rows.n, rows.tau))
    t = rows.tau[order]
    on_test = np.cumsum(t) + t * np.arange(len(t))[::-1]
    return array(np.diff(on_test[rows.n[order] > 0], prepend=0.0))


@quiet
def misfit(family: Family, rows: Observations) -> Misfit | None:
    """None where the data are too few, or cannot show a misfit."""
    n, tau = rows.n[rows.n > 0], rows.tau[rows.n > 0]
    if len(n) < FEWEST_ROWS or (n.max() == 1 and family.y_domain[1] == 1):
        return None
    if not family.variance(array(tau.sum() / n.sum())) > 0 or (family.free_spread and np.ptp(tau) == 0):
        return None
    p_shape = np.nan
    if rows.timed:
        # Given their total, the failures fall uniformly along the total time on test.
        at = np.cumsum(_spacings(rows)) / rows.tau.sum()
        at = at[at < 1]
        draws = np.sort(np.random.default_rng(1).random((_replicates(len(n), 40_000), len(at))))
        gaps = ((np.vstack([at, draws]) - (np.arange(len(at)) + 0.5) / max(len(at), 1)) ** 2).sum(axis=1)
        p_shape = _share_beyond(gaps[1:], gaps[0])
        return Misfit(None, p_shape, p_shape)
    if not family.discrete:
        draws = family.draw(
            np.random.default_rng(1), tau.mean(), np.ones((_replicates(len(n), 20_000), len(n)))
        )
        p_shape = _share_beyond(_distance(family, draws), _distance(family, tau))
    spread = None if family.free_spread else _spread(family, n, tau, 200_000)
    checks = [p for p in (p_shape, 2 * min(spread[1:3]) if spread else np.nan) if p == p]
    return Misfit(spread, p_shape, min(1.0, len(checks) * min(checks)))


@quiet
def homogeneity(family: Family, groups: Sample) -> Spread | None:
    """Do the groups differ by more than sampling noise?"""
    if groups.timed.any():  # failures are then counts, with the time as their exposure
        family, groups = Poisson(), groups._replace(n=groups.tau, tau=groups.n)
    groups = groups.take(groups.n > 0)
    count, total = len(groups.n), groups.n.sum()
    if count < 2 or (family.free_spread and not groups.ss.sum() > 0):
        return None
    if family.free_spread:
        ratio = float(_dispersion(family, groups.n, groups.tau) / (groups.ss.sum() / (total - count)))
        more, less = (float(f(count - 1, total - count, ratio)) for f in (special.fdtrc, special.fdtr))
        return Spread(ratio, more, less, 0)
    return _spread(family, groups.n, groups.tau, 2_000_000)
