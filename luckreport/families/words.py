"""What a report calls the parts of a family."""

from typing import ClassVar


class Words:
    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    model: ClassVar[str]
    n_words: ClassVar[str] = "observations"
    y_words: ClassVar[str] = "mean"
    y_unit_power: ClassVar[int] = 1
    total_words: ClassVar[str] = "total of the statistic"  # τ, where a sample is censored
    next_words: ClassVar[str] = "the next observation"
    canonical: ClassVar[tuple[str, str, str]]  # the statistic, ψ and b(ψ)
