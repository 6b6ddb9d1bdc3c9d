"""The shapes of the markers, under matplotlib's names, so that a report looks like a notebook."""

import numpy as np

from luckreport.numerics.arrays import Array, array


def _turned(corners: list[complex], times: int) -> Array:
    """A closed outline of these corners, repeated evenly around the centre. Each is a complex number."""
    points = np.outer(np.exp(2j * np.pi * np.arange(times) / times), corners).ravel()
    closed = np.append(points, points[0])
    return array([closed.real, closed.imag])


_TRIANGLE = array([[0, -0.5, 0.5, 0], [0.5, -0.5, -0.5, 0.5]])
_STAR_NOTCH = 0.191j * np.exp(1j * np.pi / 5)

# The offsets to the right and upwards, for a size of 1.
CORNERS = {
    "o": _turned([0.5], 20),
    "s": _turned([0.5 + 0.5j], 4),
    "D": _turned([0.5**0.5], 4),
    "P": _turned([0.5 - 1j / 6, 0.5 + 1j / 6, (1 + 1j) / 6], 4),
    "X": _turned([0.25, 0.5 + 0.25j, 0.25 + 0.5j], 4),
    "*": _turned([0.5j, _STAR_NOTCH], 5),
    "^": _TRIANGLE,
    "v": -_TRIANGLE,
    ">": _TRIANGLE[::-1],
    "<": -_TRIANGLE[::-1],
}
