"""All that a test of dispersion needs from any number of rows."""

from typing import NamedTuple

import numpy as np

from luckreport.numerics.arrays import Array


class Scatter(NamedTuple):
    """Sums over the rows with n > 0, of the residual e = τ − n y and the weight a = 1 / (n + mean n).

    Pearson's weight 1 / n would let a few tiny exposures decide the test.
    """

    rows: float
    y: float  # the pooled mean
    mean_n: float
    squares: float  # Σ a e²
    residuals: float  # Σ a e
    sizes: Array  # [i, j] is Σ aⁱ nʲ, for j ≤ i ≤ 3

    @classmethod
    def of(cls, n: Array, tau: Array, repeats: Array) -> "Scatter":
        used = n > 0
        n, tau, repeats = n[used], tau[used], repeats[used]
        rows, total = repeats.sum(), repeats @ n
        y, mean_n = repeats @ tau / total, total / rows
        residual, weight = tau - n * y, 1 / (n + mean_n)
        sizes = np.zeros((4, 4))
        weighted = repeats
        for i in range(4):
            term = weighted
            for j in range(i + 1):
                sizes[i, j] = term.sum()
                term = term * n
            weighted = weighted * weight
        weighted = repeats * weight * residual
        return cls(float(rows), float(y), float(mean_n), weighted @ residual, weighted.sum(), sizes)
