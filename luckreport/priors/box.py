"""A set of Dirichlet priors: a box of category shares, cut by the simplex."""

import copy
from collections.abc import Callable, Mapping, Sequence
from itertools import product

import numpy as np

from luckreport.errors import InputError, suggest
from luckreport.families.base import check_within
from luckreport.fields import Span
from luckreport.numerics.arrays import Array, Values, array
from luckreport.priors.region import Rectangle, cut_each


class Box(Rectangle):
    def __init__(self, n0: tuple[Values, Values], lower: Array, upper: Array) -> None:
        super().__init__(n0, (lower, upper))
        self.lower, self.upper = lower, upper

    @classmethod
    def stated(cls, n0: Span, shares: Mapping[str, Span], categories: Sequence[str], key: str) -> "Box":
        for name, share in shares.items():
            if name not in categories:
                raise InputError(
                    f"The first prior has no category '{name}'. {suggest(name, categories)}", key, name
                )
            for end in share:
                check_within(end, (0, 1), "a share", key, name, closed=True)
        if missing := [name for name in categories if name not in shares]:
            raise InputError(f"Add {', '.join(missing)}: every prior lists the same categories.", key)
        lower, upper = array([shares[name] for name in categories]).T
        for total, ends, empty in ((lower.sum(), "lower", 1), (upper.sum(), "upper", -1)):
            if empty * (total - 1) > 1e-9:
                reason = (
                    f"The {ends} ends of {key} add up to {total:.6g}, so no shares in the box add up to 1."
                )
                raise InputError(f"{reason} Widen the ranges.", key)
        return cls(n0, lower, upper)

    @property
    def arrays(self) -> list[Values]:
        """The shares run over categories, and not over rows."""
        return [*self.knots]

    def cut(self, rows: Callable[[Values], Array]) -> "Box":
        box = copy.copy(self)
        box.knots = cut_each(rows, self.knots)
        return box

    def marginal(self, categories: Sequence[int]) -> Rectangle:
        if not categories:
            return self
        inside = np.isin(np.arange(len(self.lower)), categories)
        lower = max(self.lower[inside].sum(), 1 - self.upper[~inside].sum())
        upper = min(self.upper[inside].sum(), 1 - self.lower[~inside].sum())
        # A rounding error in these sums must not move a share off 0 or 1, or reverse a range.
        lower, upper = (float(np.clip(round(end, 15), 0, 1)) for end in (lower, upper))
        if (self.lower == self.upper).all():
            lower = upper = min(float(self.lower[inside].sum()), 1.0)
        margin = Rectangle((self.knots[0], self.knots[1]), (min(lower, upper), upper))
        margin.is_preset = self.is_preset
        return margin

    def vertices(self) -> Array:
        """The corners of the cut box: all shares but one lie at an end of their range."""
        corners = array(
            list(product(*(sorted({*ends}) for ends in zip(self.lower, self.upper, strict=True))))
        )
        vertices = []
        for free in range(len(self.lower)):
            share = 1 - np.delete(corners, free, axis=1).sum(axis=1)
            fits = (share >= self.lower[free] - 1e-9) & (share <= self.upper[free] + 1e-9)
            vertices.append(corners[fits])
            vertices[-1][:, free] = np.clip(share[fits].round(15), self.lower[free], self.upper[free])
        return np.unique(np.concatenate(vertices), axis=0)

    def updated_vertices(self, counts: Array) -> list[Array]:
        """The posterior expectations at the corners, for the least and the greatest n0."""
        return [(n0 * self.vertices() + counts) / (n0 + counts.sum()) for n0 in dict.fromkeys(self.n0)]
