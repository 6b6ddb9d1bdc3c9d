"""The chance that a system fails, from each component's law of how many of its units fail.

Units of one component are exchangeable: given that k of them fail, each choice of k is equally likely. So a
walk down the decision diagram draws k at a component's first unit, and deals those failures out as it meets
the units. A *state* is a node, with the failures still to be dealt for each component that is *open*. This
is the survival signature (Coolen and Coolen-Maturi 2012) without its table, which has an entry for every
combination of counts. Only sums of products of chances occur, so the smallest result keeps its digits.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from luckreport import limits
from luckreport.errors import InputError
from luckreport.numerics.arrays import Array, array
from luckreport.systems.nodes import Nodes, nodes_of
from luckreport.systems.structure import Structure

Laws = Mapping[str, Array]  # by component, the chance of each number of failed units: (cases, units + 1)
# From the chance of failure by (state, failed units of this component, case) to that by (state, case).
Averaging = Callable[[str, Array], Array]

_FEW_STATES = 30_000  # no other order is tried
_GATHERED = (math.inf, 6, 3, 1)  # a component with at most so many units has them side by side


class Level(NamedTuple):
    """One unit. The arrays give, for each node that can be reached here, the place of the next one."""

    component: str
    left: int  # its component's units from here on, with this one
    is_first: bool
    earlier: int  # the combinations of counts for the open components that opened before this one
    later: int
    works: Array
    fails: Array

    @property
    def states(self) -> int:
        return len(self.works) * self.earlier * (self.left + 1) * self.later

    @property
    def chance_to_fail(self) -> Array:
        """By the failures still to be dealt, on the third of five axes."""
        return array(np.arange(self.left + 1) / self.left)[:, None, None]


class Shock(NamedTuple):
    """The event that all of a component's units fail from one cause."""

    component: str


class Diagram:
    """Units that cannot affect the outcome are left out."""

    def __init__(self, structure: Structure, component_of: Mapping[str, str]) -> None:
        self.structure, self.component_of, self.states = structure, component_of, limits.SYSTEM_STATES + 1
        for order in _orders(structure, component_of):
            nodes = nodes_of(structure, order, lambda unit: [unit])
            if nodes and (levels := self._levels(nodes, order)):
                self.levels, self.states = levels, sum(level.states for level in levels)
                self._order, self.units = order, [order[place] for place in nodes.by_level]
            if self.states <= _FEW_STATES:
                break
        if self.states > limits.SYSTEM_STATES:
            raise InputError(
                f"This system is too intricate: its decision diagram cannot be built within the limit of "
                f"{limits.DIAGRAM_NODES:,} nodes and {limits.SYSTEM_STATES:,} states. Split it into systems "
                "of their own, or merge units in series into one component."
            )
        self.unit_counts = Counter(level.component for level in self.levels)

    def _levels(self, nodes: Nodes, order: Sequence[str]) -> list[Level]:
        """Empty if they have more states than the best so far."""
        left = Counter(self.component_of[order[place]] for place in nodes.by_level)
        opened: list[str] = []
        levels, states, reached = [], 0, np.array([nodes.ROOT])
        for place in nodes.by_level:
            component = self.component_of[order[place]]
            if is_first := component not in opened:
                opened.append(component)
            counts, own = [left[name] + 1 for name in opened], opened.index(component)
            is_asked = nodes.level[reached] == place
            following = np.where(is_asked, [nodes.no[reached], nodes.yes[reached]], reached)
            reached, places = np.unique(following, return_inverse=True)
            others = math.prod(counts[:own]), math.prod(counts[own + 1 :])
            levels.append(Level(component, left[component], is_first, *others, *places.reshape(2, -1)))
            states += levels[-1].states
            if states >= self.states:
                return []
            left[component] -= 1
            if not left[component]:
                opened.remove(component)
        return levels

    def upwards(self, average: Averaging, cases: int) -> Array:
        """The chance of failure in each case. `average` meets the components from the last to the first."""
        values = np.repeat([[0.0], [1.0]], cases, axis=1)
        for level in reversed(self.levels):
            below = values.reshape(-1, level.earlier, level.left, level.later, cases)
            values = np.zeros((len(level.works), level.earlier, level.left + 1, level.later, cases))
            values[:, :, :-1] = below[level.works] * (1 - level.chance_to_fail[:-1])
            values[:, :, 1:] += below[level.fails] * level.chance_to_fail[1:]
            if level.is_first:
                values = average(level.component, values.reshape(-1, level.left + 1, cases))
        return values.ravel()

    def failure(self, laws: Laws) -> Array:
        cases = len(next(iter(laws.values())))
        return self.upwards(lambda component, given: averaged(given, laws[component]), cases)

    def arrivals(self, laws: Laws) -> dict[str, Array]:
        """By component, the chance of each state at its first unit: (states, cases)."""
        cases, arrivals = len(next(iter(laws.values()))), {}
        chances = np.ones((1, cases))
        for level in self.levels:
            if level.is_first:
                arrivals[level.component] = chances = chances.reshape(-1, cases)
                chances = chances[:, None] * laws[level.component].T
            chances = chances.reshape(-1, level.earlier, level.left + 1, level.later, cases)
            working = chances[:, :, :-1] * (1 - level.chance_to_fail[:-1])
            failing = chances[:, :, 1:] * level.chance_to_fail[1:]
            following = np.append(level.works, level.fails)
            order = following.argsort(kind="stable")
            starts = np.flatnonzero(np.diff(following[order], prepend=-1))
            chances = np.add.reduceat(np.concatenate([working, failing])[order], starts)
        return arrivals

    def with_shocks(self, shocked: Collection[str]) -> Nodes:
        """For known parameters, when units and the `Shock`s of these components are independent events."""

        def causes(unit: str) -> list[Hashable]:
            component = self.component_of[unit]
            return [Shock(component), unit] if component in shocked else [unit]

        built = []
        for order in dict.fromkeys(map(tuple, [self._order, self.structure.orders()[0]])):
            events = list(dict.fromkeys(cause for unit in order for cause in causes(unit)))
            built.append(nodes_of(self.structure, events, causes))
            if built[-1] and len(built[-1]) <= 2 * len(events):
                break
        if not any(built):
            raise InputError(
                f"With its common causes, this system's decision diagram cannot be built within the limit "
                f"of {limits.DIAGRAM_NODES:,} nodes.",
                "common_cause",
            )
        return min(filter(None, built), key=len)


def averaged(given: Array, law: Array) -> Array:
    """Over the number of a component's failed units, as an `Averaging` must."""
    return array(np.einsum("skc,ck->sc", given, law))


def _orders(structure: Structure, component_of: Mapping[str, str]) -> Iterator[list[str]]:
    """Side by side, a component's units keep few counts open, but they may widen the diagram."""
    tried = []
    for most in _GATHERED:
        for natural in structure.orders():
            counts = Counter(component_of[unit] for unit in natural)
            runs: dict[tuple[str, ...], list[str]] = {}
            for unit in natural:
                component = component_of[unit]
                run = (component,) if counts[component] <= most else (component, unit)
                runs.setdefault(run, []).append(unit)
            order = [unit for run in runs.values() for unit in run]
            if order not in tried:
                tried.append(order)
                yield order
