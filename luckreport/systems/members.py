"""What one component can contribute to a system: a law of failed units for each prior and beta factor."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from luckreport.datasets.sample import NO_DATA
from luckreport.fields import Span
from luckreport.numerics.arrays import Array, array, blend
from luckreport.numerics.maximise import scan, without_probes
from luckreport.posteriors.coordinates import BoxPatch, Coordinate
from luckreport.search.extreme import extreme
from luckreport.search.space import Axis, Batch, Space
from luckreport.systems.failures import Failures
from luckreport.systems.laws import at_least, with_common_cause

_FINE_GRID = 300  # members; a grid is made finer than a scan while it stays below this


class Cases(NamedTuple):
    """Each is one bound at one time."""

    time: Array
    upper: Array

    def take(self, rows: Array) -> "Cases":
        return Cases(self.time[rows], self.upper[rows])

    @property
    def sign(self) -> Array:
        return np.where(self.upper, 1.0, -1.0)


class Choice(NamedTuple):
    """One prior and one beta factor for each case."""

    independent: Array  # the law without the common cause; if there is one, for one unit more
    beta: Array

    def take(self, rows: Any) -> "Choice":
        return Choice(self.independent[rows], self.beta[rows])

    def put(self, rows: Array, other: "Choice") -> None:
        self.independent[rows], self.beta[rows] = other


class Members:
    def __init__(self, failures: Failures, units: int, beta: Span | None) -> None:
        self.failures, self.units, self.beta = failures, units, beta
        box = {"beta": Coordinate(*(beta or (0.0, 0.0)), scan(max(4, min(units, 16))), blend)}
        self._spaces: list[Space[Any]] = [
            failures.posteriors.space(failures.order),
            Space([], lambda batch: [BoxPatch(box, NO_DATA, batch, lambda beta, **_: beta)]),
        ]

    def law(self, choice: Choice) -> Array:
        return with_common_cause(*choice) if self.beta else choice.independent

    def _choice(self, point: Any, beta: Array, time: Array) -> Choice:
        independent = self.failures.law(point, time, self.units + bool(self.beta))
        return Choice(independent, beta)

    @cached_property
    def has_trade_off(self) -> bool:
        """Whether the best member may depend on the rest of the system. For one unit it cannot."""
        choices = list(product(*(space.patches(Batch((1,), True)) for space in self._spaces)))
        return self.units > 1 and (len(choices) > 1 or any(patch.axes for patch in choices[0]))

    def extreme(self, weights: Array, cases: Cases) -> Choice:
        """For each case, the member with the extreme weighted sum of the chances of at least k failures."""

        def weighted(point: Any, beta: Array, _: Array, rows: Array) -> Array:
            tails = at_least(self.law(self._choice(point, beta, cases.time[rows])))
            return array((tails * weights[rows]).sum(axis=-1))

        count = len(weights)
        value, (prior, factor) = extreme(self._spaces, weighted, cases.upper, np.arange(count))
        law, beta = self._choice(self.failures.posteriors.point_of(prior), factor.beta, cases.time)
        law = np.array(np.broadcast_to(law, (count, law.shape[-1])))
        law[value == 0] = np.eye(law.shape[-1])[0]  # a limit, which the member only stands in for
        return Choice(law, np.array(beta))

    def grid(self, cases: Cases) -> Choice:
        """Members all over the set, along a second axis. Neighbours on the first coordinate stay together."""
        count = len(cases.time)
        laws, betas = zip(*self._grids(cases, Batch((count,), True)), strict=True)
        return Choice(np.concatenate(laws, axis=1), np.concatenate(betas, axis=1))

    def _grids(self, cases: Cases, batch: Batch) -> Iterator[Choice]:
        rows, upper = np.arange(len(cases.time))[:, None], cases.upper[:, None]
        for patch, factors in product(*(space.patches(batch) for space in self._spaces)):
            *of_prior, of_beta = _finer([*patch.axes, *(factors.axes or [Axis("beta", np.zeros(1))])])
            mesh = np.meshgrid(*of_prior, indexing="ij")
            position = {axis.name: places.ravel() for axis, places in zip(patch.axes, mesh, strict=True)}
            beta = array(factors.point(rows, upper, {"beta": of_beta}))
            law, _ = self._choice(patch.point(rows, upper, position), beta, cases.time[:, None])
            priors = math.prod(map(len, of_prior))
            law = np.broadcast_to(law, (len(rows), priors, law.shape[-1]))
            yield Choice(law.repeat(len(of_beta), axis=1), np.tile(beta, (len(rows), priors)))


def _finer(axes: Sequence[Axis]) -> list[Array]:
    """Each scan without its probes at the ends, and with up to four steps for one."""
    grids = [without_probes(axis.grid) for axis in axes]
    for _ in range(2):
        halved = [np.union1d(grid, (grid[1:] + grid[:-1]) / 2) if len(grid) > 2 else grid for grid in grids]
        if math.prod(map(len, halved)) <= _FINE_GRID:
            grids = halved
    return grids
