"""Branch and bound, to show that no other combination of members beats one that was found.

It works on a fine grid over each set. A *box* allows each component a run of that grid. If every state of
the diagram could choose its own member from the run, the system could only do better than with one choice for
all. That bound takes one pass, and is exact where a component's units form a module. A box whose bound beats
the best value is split along the component about which the states disagree most.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from luckreport.numerics.arrays import Array, array
from luckreport.systems.diagram import Diagram, Laws, averaged
from luckreport.systems.members import Cases, Choice, Members

STATES_AT_ONCE = 10_000_000  # times cases, which bounds memory
_WORK = 2_000_000  # states and members that are weighed for one case, before it is given up
_PIECES = 4


class _Boxes(NamedTuple):
    case: Array
    start: Array  # (boxes, components)
    stop: Array

    def take(self, rows: Array) -> "_Boxes":
        return _Boxes(*(part[rows] for part in self))

    def split(self, along: Array) -> "_Boxes":
        pieces = self.take(np.repeat(np.arange(len(along)), _PIECES))
        at = np.arange(len(pieces.case)), np.repeat(along, _PIECES)
        start, length, piece = pieces.start[at], pieces.stop[at] - pieces.start[at], at[0] % _PIECES
        pieces.start[at], pieces.stop[at] = (start + length * end // _PIECES for end in (piece, piece + 1))
        return pieces.take(pieces.start[at] < pieces.stop[at])


class _Relaxed(NamedTuple):
    """Values are negated for a lower bound, so that higher is always better."""

    bound: Array
    value: Array  # of one combination in the box
    picks: Array  # that combination, as (boxes, components)
    disagreement: Array  # what each component's states gain by choosing apart


class Outcome(NamedTuple):
    is_proved: Array  # for each case that was challenged
    beaten: Array  # the cases
    better: dict[str, Choice]  # for those


class Proof:
    def __init__(self, diagram: Diagram, members: Mapping[str, Members], cases: Cases, laws: Laws) -> None:
        """`laws` are those found so far."""
        self._diagram, self._sign, self._laws = diagram, cases.sign, laws
        self._arrivals = diagram.arrivals(laws)
        self._grids = {name: own.grid(cases) for name, own in members.items() if own.has_trade_off}
        self._grid_laws = {name: members[name].law(grid) for name, grid in self._grids.items()}
        self._place = {name: place for place, name in enumerate(self._grids)}
        self._sizes = np.array([grid.beta.shape[1] for grid in self._grids.values()])
        self._work = diagram.states + int(self._sizes @ [len(self._arrivals[name]) for name in self._grids])

    def challenge(self, cases: Array, attained: Array, tolerance: Array) -> Outcome:
        """`attained` and the relative `tolerance` have an entry for every case, and `cases` index them."""
        best, margin = self._sign * attained, tolerance * attained
        picks = np.full((len(best), len(self._sizes)), -1)
        is_given_up = np.zeros(len(best), bool)
        boxes = _Boxes(cases, np.zeros(picks[cases].shape, int), np.tile(self._sizes, (len(cases), 1)))
        work = np.zeros(len(best))
        while len(boxes.case):
            relaxed = self._in_blocks(boxes)
            for box in np.flatnonzero(relaxed.value > (best + margin)[boxes.case]):
                if relaxed.value[box] > best[case := boxes.case[box]]:
                    best[case], picks[case] = relaxed.value[box], relaxed.picks[box]
            lengths = boxes.stop - boxes.start
            is_open = (relaxed.bound > (best + margin)[boxes.case]) & (lengths > 1).any(axis=1)
            work += np.bincount(boxes.case[is_open], minlength=len(best)) * _PIECES * self._work
            is_given_up |= work > _WORK
            is_open &= ~is_given_up[boxes.case]
            along = np.where(lengths > 1, np.maximum(relaxed.disagreement, 0), -1).argmax(axis=1)
            boxes = boxes.take(is_open).split(along[is_open])
        is_beaten = picks[:, 0] >= 0
        beaten = np.flatnonzero(is_beaten)
        better = {
            name: grid.take((beaten, picks[beaten, self._place[name]])) for name, grid in self._grids.items()
        }
        return Outcome(~(is_given_up | is_beaten)[cases], beaten, better)

    def _in_blocks(self, boxes: _Boxes) -> _Relaxed:
        count = len(boxes.case)
        blocks = np.array_split(np.arange(count), min(count * self._work // STATES_AT_ONCE + 1, count))
        parts = [self._relaxed(boxes.take(block)) for block in blocks]
        return _Relaxed(*map(np.concatenate, zip(*parts, strict=True)))

    def _relaxed(self, boxes: _Boxes) -> _Relaxed:
        sign, laws = self._sign[boxes.case], {name: law[boxes.case] for name, law in self._laws.items()}
        picks, disagreement = np.zeros(boxes.start.shape, int), np.zeros(boxes.start.shape)

        def average(name: str, given: Array) -> Array:
            if name not in self._place:
                return averaged(given, laws[name])
            place, grid = self._place[name], self._grid_laws[name][boxes.case]
            member = np.arange(grid.shape[1])
            is_allowed = (boxes.start[:, [place]] <= member) & (member < boxes.stop[:, [place]])
            values = grid @ (sign * given).transpose(2, 1, 0)  # (boxes, members, states)
            arrivals = self._arrivals[name][:, boxes.case].T
            together = np.where(is_allowed, np.einsum("bms,bs->bm", values, arrivals), -np.inf)
            apart = values.max(axis=1, where=is_allowed[..., None], initial=-np.inf)
            picks[:, place] = together.argmax(axis=1)
            disagreement[:, place] = (apart * arrivals).sum(axis=1) - together.max(axis=1)
            laws[name] = grid[np.arange(len(grid)), picks[:, place]]
            return array(sign * apart.T)

        bound = self._diagram.upwards(average, len(sign))
        return _Relaxed(sign * bound, sign * self._diagram.failure(laws), picks, disagreement)
