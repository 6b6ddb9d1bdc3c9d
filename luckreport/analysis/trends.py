"""Tests for a trend along the rows of counts."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.study import Study
from luckreport.numerics.arrays import Array


class TrendRows(NamedTuple):
    """The dataset as a whole, and then its groups."""

    dataset: str
    group: Array
    z: Array
    p: Array


def trends(study: Study) -> list[TrendRows]:
    return [
        TrendRows(name, np.array(["", *data.group_names], dtype=object), data.trend.z, data.trend.p)
        for name, data in study.scenario.datasets.items()
        if data.trend
    ]
