"""Which failures of its units bring a system down. A name is one physical unit wherever it appears."""

from collections.abc import Iterator
from typing import NamedTuple

IN, OUT = "in", "out"


class Gate(NamedTuple):
    """It fails when at least `fatal` of its parts do: 1 for a series, and all for a parallel block."""

    fatal: int
    parts: tuple["Gate | str", ...]

    @property
    def needed(self) -> int:
        """How many parts must work for it to work."""
        return len(self.parts) - self.fatal + 1

    def mentions(self) -> Iterator[str]:
        """The units from left to right, as often as each appears."""
        for part in self.parts:
            yield from [part] if isinstance(part, str) else part.mentions()

    def orders(self) -> list[list[str]]:
        """Sequences of the units in which neighbours in the structure stay close."""
        return [list(dict.fromkeys(self.mentions()))]


class Network(NamedTuple):
    """It works if working units join `IN` to `OUT` along directed edges."""

    edges: tuple[tuple[str, str], ...]

    def mentions(self) -> Iterator[str]:
        return (node for edge in self.edges for node in edge if node not in (IN, OUT))

    def successors(self) -> dict[str, list[str]]:
        following: dict[str, list[str]] = {node: [] for node in (IN, *self.mentions(), OUT)}
        for start, end in self.edges:
            following[start].append(end)
        return following

    def reached(self) -> list[str]:
        """From `IN`, the nearest first."""
        following, queue, seen = self.successors(), [IN], {IN}
        for node in queue:
            new = [successor for successor in following[node] if successor not in seen]
            queue += new
            seen.update(new)
        return queue

    def orders(self) -> list[list[str]]:
        """As written, which suits long paths, and by distance from `IN`, which suits meshes."""
        as_written = list(dict.fromkeys(self.mentions()))
        by_distance = [node for node in self.reached() if node not in (IN, OUT)]
        return [as_written, list(dict.fromkeys([*by_distance, *as_written]))]


Structure = Gate | Network
