"""A system as a scenario states it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from luckreport.fields import Span
from luckreport.systems.diagram import Diagram
from luckreport.systems.failures import Failures
from luckreport.systems.members import Members
from luckreport.systems.nodes import Nodes


@dataclass(frozen=True)
class System:
    form: Literal["works", "fails", "network"]  # how it was written
    diagram: Diagram
    nodes: Nodes  # with the shocks of its common causes
    failures: dict[str, Failures]  # of each component that can affect it
    common_cause: dict[str, Span]
    missions: list[float]  # rising; empty if it has none
    at_most: float | None
    idle: list[str]  # units that cannot affect it

    def members(self, common_cause: Mapping[str, Span]) -> dict[str, Members]:
        counts = self.diagram.unit_counts
        return {
            name: Members(own, counts[name], common_cause.get(name)) for name, own in self.failures.items()
        }
