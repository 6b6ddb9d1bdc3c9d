"""An event: a range of values."""

import math
from typing import NamedTuple


class Event(NamedTuple):
    """The values from `lower` to `upper`. Both ends belong to it, unless their flag is false."""

    lower: float = -math.inf
    upper: float = math.inf
    includes_lower: bool = True
    includes_upper: bool = True

    @property
    def ends(self) -> tuple[float, float]:
        return self.lower, self.upper

    @property
    def side(self) -> int:
        """1 for "above", -1 for "below", 0 when both ends are given."""
        if math.isinf(self.lower) == math.isinf(self.upper):
            return 0
        return 1 if math.isinf(self.upper) else -1

    def counts(self) -> tuple[float, float]:
        """The first and last whole number in the event."""
        first, last = self.lower, self.upper
        if math.isfinite(first):
            first = math.ceil(first) if self.includes_lower else math.floor(first) + 1
        if math.isfinite(last):
            last = math.floor(last) if self.includes_upper else math.ceil(last) - 1
        return float(first), float(last)
