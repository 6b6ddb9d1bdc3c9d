"""Brute force: a grid over a whole piece, interior included, and nested zooming on its best nodes.

Every node of an axis is scored by a complete search of the axes after it. Unlike a zoom on all axes
at once, this follows a ridge however thin and slanted it is.
"""

from collections.abc import Callable, Sequence

import numpy as np

from validation.cores import Array
from validation.model import Priors
from validation.sets import Region

Function = Callable[[Priors], Array]

FLAT = 4e-8  # a zoom ends when the best node's neighbours are this close to it, relatively
PEAKS = 3  # local optima followed along the first axis
_INSIDE = np.array([0.21, 0.41, 0.61, 0.81])  # uneven, so that no two nodes tie across a symmetric peak


class Search:
    """The extremes of `f` on a region.

    A two-sided event's probability may underflow at every node of a line and still peak between two.
    `guide`, the probability of lying below the event, crosses 1/2 there.
    """

    def __init__(self, f: Function, region: Region, guide: Function | None = None) -> None:
        self.f, self.region, self.guide, self.axes = f, region, guide, region.axes()
        self.moving = [k for k, axis in enumerate(self.axes) if len(axis.nodes) > 1]
        self.seen: dict[bytes, Array] = {}  # both extremes start from the same grid

    def extreme(self, sign: int) -> tuple[Priors, float]:
        """The least (-1) or greatest (+1) value found, and where."""
        points, scores = self._best(np.zeros((1, len(self.axes))), self.moving, sign)
        return self.region.at(points), sign * float(scores[0])

    def _values(self, points: Array) -> Array:
        key = points.tobytes()
        if key not in self.seen:
            values = np.broadcast_to(self.f(self.region.at(points)), len(points))
            if np.isnan(values).any():
                raise ArithmeticError(
                    f"the reference is NaN at {self.region.at(points[np.isnan(values)][:1])}"
                )
            self.seen[key] = values
        return self.seen[key]

    def _lines(self, starts: Array, axes: Sequence[int], nodes: Array, sign: int) -> tuple[Array, Array]:
        """Move each start to its row of nodes along the first of `axes`, and search the rest."""
        points = np.repeat(starts[:, None, :], nodes.shape[1], axis=1)
        points[:, :, axes[0]] = nodes
        best, scores = self._best(points.reshape(-1, starts.shape[1]), axes[1:], sign)
        return best.reshape(points.shape), scores.reshape(nodes.shape)

    def _best(self, starts: Array, axes: Sequence[int], sign: int) -> tuple[Array, Array]:
        """For each start, the best point that differs from it only on `axes`, and its signed value."""
        if not axes:
            return starts, sign * self._values(starts)
        axis = self.axes[axes[0]]
        points, scores = self._lines(starts, axes, np.tile(axis.nodes, (len(starts), 1)), sign)
        if len(starts) > 1 or len(axes) < len(self.moving):
            return self._zoom(points, scores, scores.argmax(axis=1), axes, sign)
        padded = np.concatenate([[-np.inf], scores[0], [-np.inf]])
        peaks = np.flatnonzero((scores[0] > padded[:-2]) & (scores[0] >= padded[2:]))
        peaks = peaks[np.argsort(-scores[0, peaks])[:PEAKS]] if len(peaks) else np.zeros(1, int)
        points, scores = self._zoom(
            points.repeat(len(peaks), 0), scores.repeat(len(peaks), 0), peaks, axes, sign
        )
        return points[[scores.argmax()]], scores[[scores.argmax()]]

    def _zoom(
        self, points: Array, scores: Array, i: Array, axes: Sequence[int], sign: int
    ) -> tuple[Array, Array]:
        """Refine each row around its node i, five times closer a round."""
        k = axes[0]
        best, top, rows = np.empty_like(points[:, 0]), np.empty(len(points)), np.arange(len(points))
        for round_ in range(22):
            i, lost = self._follow_guide(points, scores, i, axes, sign)
            three = np.arange(len(rows))[:, None], np.clip(i[:, None] + [-1, 0, 1], 0, scores.shape[1] - 1)
            points, scores = points[three], scores[three]
            best[rows], top[rows] = points[:, 1], scores[:, 1]
            drops = scores[:, [1]] - scores[:, [0, 2]]
            going = drops.max(axis=1) > FLAT * np.abs(scores[:, 1])
            if round_ == 0:  # an anchor has nodes very close by
                going &= ~np.isin(points[:, 1, k], self.axes[k].anchors)
            else:  # a tie is a plateau
                going &= drops.min(axis=1) > 0
            going = (going & np.isfinite(scores[:, 1])) | lost
            if not going.any():
                break
            rows, points, scores = rows[going], points[going], scores[going]
            x = points[:, :, k]
            nodes = (x[:, :2, None] + np.diff(x)[:, :, None] * _INSIDE).reshape(len(rows), -1)
            new_points, new_scores = self._lines(points[:, 1], axes, nodes, sign)
            order = [0, 3, 4, 5, 6, 1, 7, 8, 9, 10, 2]
            points, scores = (
                np.hstack([points, new_points])[:, order],
                np.hstack([scores, new_scores])[:, order],
            )
            i = scores.argmax(axis=1)
        return best, top

    def _follow_guide(
        self, points: Array, scores: Array, i: Array, axes: Sequence[int], sign: int
    ) -> tuple[Array, Array]:
        lost = np.asarray(~scores.any(axis=1)) & (self.guide is not None and sign > 0 and len(axes) == 1)
        if self.guide and lost.any():
            below = self.guide(self.region.at(points[lost].reshape(-1, points.shape[2]))) > 0.5
            crossings = np.diff(below.reshape(-1, points.shape[1]))
            i = i.copy()
            i[lost] = crossings.argmax(axis=1)
            lost[lost.copy()] = crossings.any(axis=1)
        return i, lost
