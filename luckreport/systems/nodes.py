"""A structure as a reduced binary decision diagram (Bryant 1986), built by OxiDD and copied into arrays."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from luckreport import limits
from luckreport.numerics.arrays import Array
from luckreport.systems.structure import IN, OUT, Gate, Network, Structure

if TYPE_CHECKING:
    from oxidd.bdd import BDDFunction

WORKING, FAILED = 0, 1  # the two terminal nodes
Causes = Callable[[str], Sequence[Hashable]]  # a unit fails if any of these events happens

_ALLOWANCES = (10_000, 4 * limits.DIAGRAM_NODES)  # of nodes made on the way; a large one takes time to set up
# An operation visits pairs of its operands' nodes. If its cache cannot hold them, it takes exponential time.
_CACHE_PER_NODE = 5
_PAIRS = 2_000_000_000


class Nodes:
    """Each node asks whether the event at its `level` happens, and leads on to `no` or `yes`.

    The root comes right after the terminals. Their level is one past the last event's.
    """

    ROOT = 2

    def __init__(self, root: "BDDFunction", events: Sequence[Hashable]) -> None:
        self.events = list(events)
        place = {root.manager.false(): WORKING, root.manager.true(): FAILED, root: self.ROOT}
        table, queue = [(len(events), WORKING, WORKING), (len(events), FAILED, FAILED)], [root]
        for node in queue:
            yes, no = node.cofactors() or (node, node)
            for child in (no, yes):
                if child not in place:
                    place[child] = len(place)
                    queue.append(child)
            table.append((node.node_var() or 0, place[no], place[yes]))
        self.level, self.no, self.yes = np.array(table).T

    def __len__(self) -> int:
        return len(self.level)

    @cached_property
    def by_level(self) -> dict[int, Array]:
        """The nodes of each event that has any, from the top."""
        order = np.argsort(self.level, kind="stable")
        levels, starts = np.unique(self.level[order], return_index=True)
        return dict(zip(levels[:-1].tolist(), np.split(order, starts[1:]), strict=False))

    def failure(self, chance_of: Callable[[Hashable], Array], count: int) -> Array:
        """The chance that the system fails, for `count` sets of chances of independent events."""
        values = np.empty((len(self), count))
        values[WORKING], values[FAILED] = 0.0, 1.0
        for level, nodes in reversed(self.by_level.items()):
            without, rise = values[self.no[nodes]], values[self.yes[nodes]]
            rise -= without
            rise *= chance_of(self.events[level])
            rise += without
            values[nodes] = rise
        return np.array(values[self.ROOT])


class _Builder:
    """It raises `MemoryError`, as OxiDD does, once it has made more nodes than its `allowance`."""

    def __init__(self, events: Sequence[Hashable], causes: Causes, allowance: int) -> None:
        from oxidd.bdd import BDDManager  # only systems need it

        # Near its own limit, OxiDD would collect garbage and carry on.
        self._manager = BDDManager(3 * allowance, _CACHE_PER_NODE * allowance, 1)
        self._variable = dict(zip(events, self._manager.add_vars(len(events)), strict=True))
        self._causes, self._allowance = causes, allowance
        self._built: dict[Gate | str, BDDFunction] = {}

    def fails(self, part: Structure | str) -> "BDDFunction":
        if isinstance(part, Network):
            return self._is_cut(part)
        if part not in self._built:
            if isinstance(part, Gate):
                self._built[part] = self._at_least(part.fatal, [self.fails(inner) for inner in part.parts])
            else:
                causes = [self._manager.var(self._variable[cause]) for cause in self._causes(part)]
                self._built[part] = self._at_least(1, causes)
        return self._built[part]

    def _at_least(self, count: int, parts: Sequence["BDDFunction"]) -> "BDDFunction":
        """From the last part backwards: `reached[j]` says that at least j of those from here on hold."""
        manager = self._manager
        reached = [manager.true()] + [manager.false()] * count
        for place, part in reversed(list(enumerate(parts))):
            size = part.node_count()
            for j in range(min(count, len(parts) - place), max(count - place, 1) - 1, -1):
                if size * self._allowance > _PAIRS:
                    pairs = size * max(reached[j - 1].node_count(), reached[j].node_count())
                    if pairs > _PAIRS:
                        raise MemoryError
                reached[j] = part.ite(reached[j - 1], reached[j])
                if manager.approx_num_inner_nodes() > self._allowance or manager.gc_count():
                    raise MemoryError
        return reached[count]

    def _is_cut(self, network: Network) -> "BDDFunction":
        """A node is cut off from `OUT` if it fails or all its successors are. Loops need several rounds."""
        following, nodes = network.successors(), network.reached()
        cut_off = dict.fromkeys(nodes, self._manager.true()) | {OUT: self._manager.false()}
        preceding: dict[str, list[str]] = {node: [] for node in nodes}
        for node in nodes:
            for successor in following[node]:
                preceding[successor].append(node)
        stale = set(preceding[OUT])
        while stale:
            for node in filter(stale.__contains__, reversed(nodes)):
                stale.remove(node)
                onward = self._at_least(len(following[node]), [cut_off[after] for after in following[node]])
                now = onward if node == IN else self.fails(node) | onward
                if now != cut_off[node]:
                    cut_off[node] = now
                    stale.update(preceding[node])
        return cut_off[IN]


def nodes_of(structure: Structure, events: Sequence[Hashable], causes: Causes) -> Nodes | None:
    """With the `events` in this order. None past the limit."""
    for allowance in _ALLOWANCES:
        with suppress(MemoryError):
            root = _Builder(events, causes, allowance).fails(structure)
            return Nodes(root, events) if root.node_count() <= limits.DIAGRAM_NODES else None
    return None
