"""The search, on sets that have nothing to do with priors."""

from typing import NamedTuple

import numpy as np
import pytest

from luckreport.numerics.maximise import ENDS, scan
from luckreport.search.extreme import both_sides, extreme
from luckreport.search.space import Axis, Space, pick


class Interval(NamedTuple):
    axes: list
    ends: list

    def point(self, rows, upper, position):
        first, last = pick(self.ends, rows)
        return first + (last - first) * position["angle"]

    def describe(self, rows, upper, position):
        return {"angle": self.point(rows, upper, position)}


def angles(*intervals, grid=None):
    axes = [Axis("angle", scan(8) if grid is None else grid)]
    arrays = [end for ends in intervals for end in ends]
    return Space(arrays, lambda batch: [Interval(axes, list(map(batch.column, ends))) for ends in intervals])


def test_an_extreme_inside_is_found_and_named():
    (lowest, highest), (member,) = extreme([angles((0.0, 6.0))], lambda x, _: np.sin(x), both_sides(0))
    assert (lowest, highest) == pytest.approx((-1, 1))
    assert list(member) == ["angle"]
    assert member.angle == pytest.approx([1.5 * np.pi, 0.5 * np.pi], abs=1e-3)


def test_an_axis_of_ends_is_not_searched_inside():
    assert extreme([angles((0.0, 3.0), grid=ENDS)], lambda x, _: np.sin(x), True).value == np.sin(3.0)


def test_sets_vary_independently_over_all_their_patches():
    first, second = angles((0.0, 0.5), (1.0, 2.0)), angles((2.0, 4.0))
    value, (a, b) = extreme([first, second], lambda x, y, _: np.sin(x) - np.cos(y), True)
    assert (value, a.angle, b.angle) == pytest.approx((2, np.pi / 2, np.pi), abs=1e-3)


def test_rows_broadcast_and_undefined_ones_are_nan():
    last, factor = np.array([0.5, 1.0, 3.0]), np.array([[1.0], [2.0]])
    value, (member,) = extreme(
        [angles((0.0, last))], lambda x, _, k: k * np.sin(x), True, factor, defined=last != 1
    )
    assert value == pytest.approx(factor * [np.sin(0.5), np.nan, 1], nan_ok=True)
    assert np.isnan(member.angle).tolist() == [[False, True, False]] * 2
