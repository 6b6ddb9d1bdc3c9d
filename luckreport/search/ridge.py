"""Where a member of one set agrees with a member of another, between the points of a grid."""

import numpy as np

from luckreport.numerics.arrays import Array

_BLOCK = 200_000  # of links times rivals


def crossings(first: Array, second: Array, rivals: Array, count: int) -> tuple[Array, Array, Array, Array]:
    """For each row, so many places where a link passes a rival's centre: those with the least total variance.

    The links run from `first` to `second`. All three hold centres and variances, as (2, rows, points).
    Each place is given by its row, its link, its rival, and its share of the way along the link.

    >>> start, end = np.array([[[0.0]], [[1.0]]]), np.array([[[4.0]], [[1.0]]])
    >>> rivals = np.array([[[1.0, 3.0, 5.0]], [[0.5, 0.2, 0.1]]])
    >>> [part.tolist() for part in crossings(start, end, rivals, 1)]
    [[0], [0], [1], [0.75]]
    """
    rows, links = first.shape[1:]
    step = max(_BLOCK // max(links * rivals.shape[2], 1), 1)
    found = []
    for start in range(0, rows, step):
        here = slice(start, start + step)
        (centre, variance), (rise, growth) = first[:, here, :, None], (second - first)[:, here, :, None]
        rival_centre, rival_variance = rivals[:, here, None, :]
        share = (rival_centre - centre) / rise
        total = variance + share * growth + rival_variance
        is_crossing = (share >= 0) & (share <= 1) & np.isfinite(total)
        total = np.where(is_crossing, total, np.inf).reshape(len(total), -1)
        least = np.argpartition(total, min(count, total.shape[1]) - 1, axis=1)[:, :count]
        row, place = np.nonzero(np.take_along_axis(total, least, axis=1) < np.inf)
        link, rival = np.divmod(least[row, place], rivals.shape[2])
        found.append((start + row, link, rival, share[row, link, rival]))
    row, link, rival, share = map(np.concatenate, zip(*found, strict=True))
    return row, link, rival, share
