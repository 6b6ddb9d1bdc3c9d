"""The distribution of a total that is yet to be observed: under a truth, or as a prior predicts it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from luckreport.families import Family
from luckreport.families.base import State
from luckreport.inference.contrast import Pair
from luckreport.inference.points import Varying
from luckreport.numerics.arrays import Array, Mask, Values, array, in_blocks
from luckreport.numerics.distribution import Distribution
from luckreport.numerics.scales import ContrastScale
from luckreport.posteriors import ConjugateSet, PosteriorSet
from luckreport.posteriors.base import Record
from luckreport.posteriors.order import Order, Subject, Trend

# From a size, the distribution of τ. Its parameters have the shape (rows, 1).
Law = Callable[[float], Distribution]

UNLIKELY_TRUTH = 1e-9  # in all
_BLOCK_VALUES = 300_000


class Drawn(NamedTuple):
    """For assurance: the sets from which the truths are drawn, one per arm."""

    sets: list[PosteriorSet[Any]]
    truths: Array  # their `likely_truths`
    doubt: float  # the chance of a truth beyond those, where it is not negligible


def sampling_laws(family: Family, truths: Array) -> list[Law]:
    """One for each column of truths."""

    def law(y: Array) -> Law:
        return lambda n: family.sampling(y[:, None], n)

    return [law(family.y_of(arm)) for arm in truths.T]


class _MeasuredTotal(Distribution):
    """The predicted total of the statistic over n measurements."""

    def __init__(self, posteriors: PosteriorSet[Any], point: Record, n: float) -> None:
        self._posteriors, self._point, self._n = posteriors, point, n

    def raw_tail(self, x: Values, upper: Mask) -> Array:
        family = self._posteriors.family.component
        if family.predicts_mean:
            return self._posteriors.predictive(self._point, self._n).raw_tail(x / self._n, upper)
        # The posterior under Jeffreys' prior is a confidence distribution: its chance that y lies below a
        # truth is that truth's chance of a larger total. So this is a contrast with that posterior.
        inside = (x > family.y_domain[0]) & (x < np.inf)
        observed = State(*family.presets()["jeffreys"], n=self._n, tau=np.where(inside, x, 1.0))
        scale = ContrastScale.RATIO if family.parameter.domain[0] == 0 else ContrastScale.DIFFERENCE
        pair = Pair(self._posteriors, ConjugateSet(family, self._posteriors.prior), scale)
        is_above = upper == (family.parameter.direction > 0)
        tail = pair.tail(self._point, cast(Record, observed), scale.of(1, 1), is_above)
        return np.where(inside, tail, (x < np.inf) == upper)

    def quantile(self, p: Values, upper: Mask = False) -> Array:
        raise NotImplementedError("A design needs only the tails of a predicted total.")

    def centre(self) -> Array:
        return array(
            self._n * self._posteriors.family.y_of(self._posteriors.distribution(self._point).centre())
        )


def in_columns(f: Callable[..., Array], points: list[Record], *args: Values, width: int = 1) -> Array:
    """`f(points, *args)`, with all their arrays broadcast and then laid out as columns, of shape (rows, 1).

    `f` returns its results along a last axis of rows. It is given only so many at a time that arrays of this
    `width` stay small.
    """
    varying = Varying(points)
    columns, fields = np.broadcast_arrays(0.0, *varying.arrays, *args), len(varying.arrays)

    def block(zeros: Array, *flat: Array) -> Array:
        given = [column[:, None] for column in flat]
        # The zeros give a result for each row, even where nothing varies.
        return array(f(varying.points(given[:fields]), *given[fields:]) + zeros)

    results = in_blocks(block, max(_BLOCK_VALUES // width, 1), *(column.ravel() for column in columns))
    return results.reshape(results.shape[:-1] + columns[0].shape)


def predicted(
    f: Callable[..., Array],
    sets: list[PosteriorSet[Any]],
    points: list[Record],
    *args: Values,
    width: int = 1,
) -> Array:
    """`f(laws, *args)` in columns, with the law that each point of a set predicts."""

    def law(posteriors: PosteriorSet[Any], point: Record) -> Law:
        if posteriors.family.discrete:
            return lambda n: posteriors.predictive(point, n)
        return lambda n: _MeasuredTotal(posteriors, point, n)

    return in_columns(lambda own, *given: f(list(map(law, sets, own)), *given), points, *args, width=width)


def orders(directions: tuple[int, ...]) -> list[Order]:
    """For each arm, that of the chance of outcomes which must be large (1) or small (-1) in arm a."""
    if len(directions) > 1:
        return [Order(Trend.AVERAGE, Subject.STATISTIC)] * 2
    trend = Trend.RISING if directions[0] > 0 else Trend.FALLING
    return [Order(trend, Subject.STATISTIC), Order(trend.reversed(), Subject.STATISTIC)]


def likely_truths(sets: Sequence[PosteriorSet[Any]], left_out: float = UNLIKELY_TRUTH) -> Array:
    """The least, a middle and the greatest truth that these sets leave room for, with a column per set."""
    columns = []
    for posteriors in sets:
        extremes, medians = posteriors.central(1 - left_out).ends, posteriors.quantile(0.5).ends
        columns.append([extremes.min(), medians.mean(), extremes.max()])
    return array(columns).T
