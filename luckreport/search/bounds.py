"""A bounded quantity, with the members of the set that attain its bounds."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from luckreport.numerics.arrays import Array, Mask, Values, array


class Member(Mapping[str, Array]):
    """One prior of a set for each row, by its coordinates. `member.n0` is short for `member["n0"]`.

    >>> member = Member.of(n0=[1, 8], y0=0.7)
    >>> member.take(1)
    Member(n0=8., y0=0.7)
    """

    def __init__(self, names: Sequence[str], table: Array) -> None:
        """`table` has the coordinates along its first axis."""
        self.names, self.table = tuple(names), table

    @classmethod
    def of(cls, **coordinates: Values) -> "Member":
        return cls(tuple(coordinates), array(np.broadcast_arrays(*coordinates.values())))

    @classmethod
    def stack(cls, members: Sequence["Member"]) -> "Member":
        """Along a new first axis."""
        return cls(members[0].names, np.stack([member.table for member in members], axis=1))

    @classmethod
    def concatenate(cls, members: Sequence["Member"]) -> "Member":
        return cls(members[0].names, np.concatenate([member.table for member in members], axis=1))

    def take(self, rows: Any) -> "Member":
        return Member(self.names, self.table[:, *np.index_exp[rows]])

    def reshape(self, *shape: int) -> "Member":
        return Member(self.names, self.table.reshape(len(self.names), *shape))

    def where(self, chosen: Mask, otherwise: "Member") -> "Member":
        return Member(self.names, np.where(chosen, self.table, otherwise.table))

    def put(self, rows: Array, other: "Member") -> None:
        self.table[:, rows] = other.table

    def __getitem__(self, name: str) -> Array:
        if name not in self.names:
            raise KeyError(name)
        coordinate: Array = self.table[self.names.index(name)]
        return coordinate

    def __getattr__(self, name: str) -> Array:
        if name not in vars(self).get("names", ()):
            raise AttributeError(f"These priors have no coordinate '{name}'.")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"Member({', '.join(f'{name}={brief(values)}' for name, values in self.items())})"


class Bounds(NamedTuple):
    """The infimum and supremum over a set of priors, with the priors that attain them.

    Both are nan where the quantity does not exist, as under an improper prior.
    """

    lower: Array
    upper: Array
    lower_at: Member
    upper_at: Member

    @classmethod
    def of(cls, ends: Array, members: Member) -> "Bounds":
        """From arrays whose first axis is (lower, upper)."""
        return cls(ends[0], ends[1], members.take(0), members.take(1))

    @classmethod
    def concatenate(cls, parts: Sequence["Bounds"]) -> "Bounds":
        lower, upper, lower_at, upper_at = zip(*parts, strict=True)
        members = Member.concatenate(lower_at), Member.concatenate(upper_at)
        return cls(np.concatenate(lower), np.concatenate(upper), *members)

    @property
    def ends(self) -> Array:
        """(lower, upper) along a new first axis."""
        return array([self.lower, self.upper])

    @property
    def members(self) -> Member:
        """Those that attain `ends`."""
        return Member.stack([self.lower_at, self.upper_at])

    def take(self, rows: Any) -> "Bounds":
        return Bounds(self.lower[rows], self.upper[rows], self.lower_at.take(rows), self.upper_at.take(rows))

    def padded(self) -> "Bounds":
        """A run of rows with one more at its end, all nan."""
        nobody = Member(self.lower_at.names, np.full((len(self.lower_at), 1), np.nan))
        return Bounds.concatenate([self, Bounds(array([np.nan]), array([np.nan]), nobody, nobody)])

    def joined(self, other: "Bounds") -> "Bounds":
        """Over both sets. Where `other` is nan, it adds nothing."""
        is_lower, is_higher = other.lower < self.lower, other.upper > self.upper
        return Bounds(
            lower=np.where(is_lower, other.lower, self.lower)[()],
            upper=np.where(is_higher, other.upper, self.upper)[()],
            lower_at=other.lower_at.where(is_lower, self.lower_at),
            upper_at=other.upper_at.where(is_higher, self.upper_at),
        )

    def shifted(self, by: Values) -> "Bounds":
        return self._replace(lower=self.lower + by, upper=self.upper + by)

    def __repr__(self) -> str:
        return f"Bounds(lower={brief(self.lower)}, upper={brief(self.upper)})"


def brief(values: Values) -> str:
    return np.array2string(array(values), precision=6, threshold=8)
