"""A function as polynomials on panels, which are halved wherever it is rough."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from luckreport.numerics.arrays import Array, array

_NODES, _WEIGHTS = legendre.leggauss(10)
_TO_COEFFICIENTS = np.linalg.inv(legendre.legvander(_NODES, len(_NODES) - 1))
_HALVINGS = 30


def gauss_nodes(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Gauss-Legendre nodes and weights for each panel, on a new last axis."""
    half = (ends - starts)[..., None] / 2
    return starts[..., None] + half * (_NODES + 1), half * _WEIGHTS


class Piecewise(NamedTuple):
    """Beyond its outer borders it keeps its last value.

    >>> root = Piecewise.fit(np.sqrt, np.array([0.0, 4.0]), 1e-10)
    >>> print(root(np.array([0.25, 9.0])).round(7), root.slope(np.array([1.0])).round(5))
    [0.5 2. ] [0.5]
    """

    borders: Array
    coefficients: Array  # Legendre's, as (degrees, panels)

    @classmethod
    def fit(cls, f: Callable[[Array], Array], borders: Array, tolerance: float) -> "Piecewise":
        """`tolerance` limits the error's integral over each panel, as the last coefficients estimate it."""
        starts, ends = borders[:-1], borders[1:]
        kept_starts, kept = [], []
        for left in reversed(range(_HALVINGS)):
            nodes, _ = gauss_nodes(starts, ends)
            coefficients = _TO_COEFFICIENTS @ f(nodes.ravel()).reshape(nodes.shape).T
            rough = (np.abs(coefficients[-2:]).sum(axis=0) * (ends - starts) > tolerance) & (left > 0)
            kept_starts.append(starts[~rough])
            kept.append(coefficients[:, ~rough])
            if not rough.any():
                break
            middles = (starts[rough] + ends[rough]) / 2
            starts, ends = np.append(starts[rough], middles), np.append(middles, ends[rough])
        starts = np.concatenate(kept_starts)
        return cls(np.append(np.sort(starts), borders[-1]), np.hstack(kept)[:, starts.argsort()])

    def _located(self, x: Array) -> tuple[Array, Array, Array]:
        """Each value's panel, its place there from -1 to 1, and half that panel's width."""
        panel = np.clip(np.searchsorted(self.borders, x, "right") - 1, 0, len(self.borders) - 2)
        half = np.diff(self.borders)[panel] / 2
        return panel, np.clip((x - self.borders[panel]) / half - 1, -1, 1), half

    def __call__(self, x: Array) -> Array:
        panel, place, _ = self._located(x)
        return array(legendre.legval(place, self.coefficients[:, panel], tensor=False))

    def slope(self, x: Array) -> Array:
        """Within the borders."""
        panel, place, half = self._located(x)
        return array(
            legendre.legval(place, legendre.legder(self.coefficients)[:, panel], tensor=False) / half
        )
