"""The adaptive quadrature finds a peak wherever it lies between its first edges."""

import numpy as np
import pytest

from luckreport.numerics.quadrature import landmarks, log_integrals, log_integrals_over_line


def test_narrow_peaks_far_from_any_edge():
    rng = np.random.default_rng(0)
    centres, widths = rng.uniform(-1, 1, 2000), 10 ** rng.uniform(-7, -1.5, 2000)

    def log_normal(rows, z):
        return -0.5 * ((z - centres[rows]) / widths[rows]) ** 2

    with np.errstate(all="ignore"):
        found = log_integrals(log_normal, np.tile([-2.0, 2.0], (2000, 1)))
    assert found == pytest.approx(np.log(widths * np.sqrt(2 * np.pi)), abs=1e-7)


def test_a_power_tail_converges_only_if_it_falls_faster_than_one_over_z():
    powers = np.array([0.5, 1.0, 2.0, 3.0])

    def log_tail(rows, z):
        return -powers[rows] / 2 * np.log1p(z * z)

    with np.errstate(all="ignore"):
        found = np.exp(log_integrals_over_line(log_tail, landmarks(np.zeros(4), 1.0)))
    assert found == pytest.approx([np.inf, np.inf, np.pi, 2], rel=1e-5)
