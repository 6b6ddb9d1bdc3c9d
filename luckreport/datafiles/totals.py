"""Decides which row is a closing total, and refuses other summaries rather than read them as data."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from luckreport.datafiles.cells import Floats, Mask, shown
from luckreport.datafiles.grid import Grid
from luckreport.datafiles.summaries import TOTAL, Hint
from luckreport.errors import InputError, Key

_NOT_SUMMED = (("mean",), ("sd",))
_ALSO_GROUPS = ("average", "std", "count", "max")  # a rating, the standard arm, a name


def _step(values: Floats) -> float:
    """The unit of the last decimal that the values were rounded to; 0 if they were not."""
    head = values[:1000]
    return next((10.0**-d for d in range(7) if (np.round(head, d) == head).all()), 0.0)


def _is_sum(total: float, parts: Floats, labelled: bool) -> bool:
    parts = parts[~np.isnan(parts)]
    step, own = _step(parts), _step(np.array([total]))
    # Whole numbers are exact. Other rounding errors add up like a random walk.
    slack = (step < 1) * step / 2 * min(len(parts), 3 * len(parts) ** 0.5)
    slack += (own if labelled or not step else min(own, step)) / 2
    return bool(abs(total - parts.sum()) <= slack + 1e-9 * abs(total))


def _sums(columns: list[Floats], at: int, parts: Mask | slice, labelled: bool) -> bool:
    """Whether each number in a row is the sum of its column's parts."""
    filled = [column for column in columns if not np.isnan(column[at])]
    if not labelled and not any(column[at] and len(column[parts]) > 1 for column in filled):
        return False
    return bool(filled) and all(_is_sum(column[at], column[parts], labelled) for column in filled)


def _runs(places: NDArray[np.intp]) -> list[slice]:
    """The rows before each place, back to the one before. A thousand are enough to judge by."""
    return [slice(int(a) + 1, int(b)) for a, b in zip(np.r_[-1, places][:1000], places, strict=False)]


def _is_group(column: Floats, places: NDArray[np.intp]) -> bool:
    """Whether rows under one label are data: they are no lone last row, and not the means of the others."""
    others = np.delete(column, places)

    def is_mean(at: int, parts: Floats) -> bool:
        mean = np.nansum(parts) / np.isfinite(parts).sum()
        return bool(abs(column[at] - mean) <= _step(column[at : at + 1]) / 2 + 1e-9 * abs(mean))

    if len(places) == 1 and (np.isnan(column[places[0] + 1 :]).all() or is_mean(places[0], others)):
        return False
    return not all(is_mean(run.stop, column[run]) for run in _runs(places))


def _refuse(grid: Grid, key: Key, at: int, why: str) -> InputError:
    caption = grid.captions.get(int(grid.rows[at]))
    row = f"labelled '{shown(caption)}'" if caption else "without a label"
    remedy = "give it another label, or name its label in `where`" if caption else "give it a label"
    return grid.fault(key, at, f"is in a row {row} {why}. Delete the row; if it is data, {remedy}.")


def totals_row(grid: Grid, numbers: dict[Key, Floats], chosen: Mask, named: Collection[str]) -> int | None:
    """The position of the closing totals row. `named` are the labels that `where` declares to be data."""
    hints = grid.hints.copy()
    if declared := [row for row, caption in grid.captions.items() if caption in named]:
        hints[np.isin(grid.rows, declared)] = Hint.NONE
    if not numbers:
        # Without numbers there is nothing to add up, so only a lone closing "Total" is known for one.
        lone = hints[-1] == Hint.TOTAL and np.count_nonzero(hints == Hint.TOTAL) == 1
        if len(grid.header.names) == 1:
            return None
        key, labels = next(iter(grid.columns.items()))
        for at in np.flatnonzero((hints == Hint.TOTAL) & chosen & ~lone):
            if labels[at] != grid.captions[int(grid.rows[at])]:
                raise _refuse(grid, key, int(at), "that summarises others, and is not a closing total")
        return len(hints) - 1 if lone else None
    filled = np.logical_or.reduce([~np.isnan(column) for column in numbers.values()])
    hints[~filled] = Hint.NONE
    if not hints.any():
        return None
    columns = [column for key, column in numbers.items() if key not in _NOT_SUMMED]
    last = int(np.flatnonzero(filled)[-1])
    for word in _ALSO_GROUPS:
        places = np.searchsorted(grid.rows, [r for r, text in grid.captions.items() if text.lower() == word])
        if len(places) and _is_group(next(iter(numbers.values())), places):
            hints[places] = Hint.NONE

    def refuse(at: int, why: str) -> InputError:
        return _refuse(grid, next(k for k, column in numbers.items() if not np.isnan(column[at])), at, why)

    for at in np.flatnonzero((hints[:last] >= Hint.TOTAL) & chosen[:last])[:1]:
        raise refuse(int(at), "that summarises others, and is not a closing total")
    for hint in (Hint.MAYBE, Hint.NO_ID):
        # Subtotals under a vague label or none: each is the sum of the rows since the one before.
        places = np.flatnonzero(hints[:last] == hint)
        runs = _runs(places)
        if (
            chosen[places].any()
            and any(run.stop - run.start > 1 for run in runs)
            and all(_sums(columns, run.stop, run, len(runs) > 1) for run in runs)
        ):
            raise refuse(int(places[0]), "that adds up the rows above it, like a subtotal")

    hint = Hint(int(hints[last]))
    if hint == Hint.NONE:
        return None
    above = (np.arange(len(hints)) < last) & (hints < Hint.TOTAL)
    alone = hint not in hints[:last]
    labelled = hint == Hint.TOTAL or (hint == Hint.MAYBE and alone)
    if hint != Hint.STATISTIC and any(_sums(columns, last, p, labelled) for p in (above, above & chosen)):
        # A lone 1 in a column of flags is the sum of the rows above, and also an ordinary row.
        stands_out = any(
            abs(column[last]) > np.nanmax(np.abs(column[above]), initial=0) for column in columns
        )
        if labelled or not chosen[last] or (alone and stands_out):
            return last
        raise refuse(last, "that adds up the rows above it, so it may be a total")
    leads = re.match(rf"{TOTAL}\s", grid.captions.get(int(grid.rows[last]), ""), re.IGNORECASE)
    if chosen[last] and hint == Hint.STATISTIC:
        raise refuse(last, "that summarises others, and is not a closing total")
    if chosen[last] and (hint == Hint.TOTAL or (alone and leads)):
        for key, column in numbers.items():
            if (
                key not in _NOT_SUMMED
                and not np.isnan(column[last])
                and not _sums([column], last, above, True)
            ):
                raise _refuse(
                    grid, key, last, f"but the rows above add up to {np.nansum(column[above]):.12g}"
                )
        raise refuse(last, "that summarises others")
    return None
