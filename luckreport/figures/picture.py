"""A finished figure, as the reports take it."""

from typing import NamedTuple


class Picture(NamedTuple):
    svg: bytes
    narrow: bytes  # laid out for a phone; empty if `svg` is narrow enough
    shows: frozenset[str]  # the features that its caption explains
