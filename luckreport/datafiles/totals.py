"""Decides which row is a closing total, and refuses other summaries rather than read them as data."""

import re
from collections.abc import Collection
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from luckreport.datafiles.cells import Floats, Mask, shown
from luckreport.datafiles.raw import RawTable
from luckreport.datafiles.summaries import TOTAL, Hint
from luckreport.errors import InputError, Key

_NOT_SUMMED = (("mean",), ("sd",))
_ALSO_GROUPS = ("average", "std", "count", "max")  # a rating, the standard arm, a name
_NOT_CLOSING = "that summarises others, and is not a closing total"


def _step(values: Floats) -> float:
    """The unit of the last decimal that the values were rounded to; 0 if they were not."""
    head = values[:1000]
    return next((10.0**-d for d in range(7) if (np.round(head, d) == head).all()), 0.0)


def _is_sum(total: float, parts: Floats, labelled: bool) -> bool:
    """Whether the total is the sum, as far as rounding lets one tell.

    A total that is not `labelled` as one may be rounded no more coarsely than its parts.
    """
    parts = parts[~np.isnan(parts)]
    part_step, total_step = _step(parts), _step(np.array([total]))
    if part_step and not labelled:
        total_step = min(total_step, part_step)
    slack = total_step / 2
    if part_step < 1:  # whole numbers are exact; other rounding errors add up like a random walk
        slack += part_step / 2 * min(len(parts), 3 * len(parts) ** 0.5)
    return bool(abs(total - parts.sum()) <= slack + 1e-9 * abs(total))


def _sums(columns: list[Floats], at: int, parts: Mask | slice, labelled: bool) -> bool:
    """Whether each number in a row is the sum of its column's parts."""
    filled = [column for column in columns if not np.isnan(column[at])]
    if not labelled and not any(column[at] and len(column[parts]) > 1 for column in filled):
        return False
    return bool(filled) and all(_is_sum(column[at], column[parts], labelled) for column in filled)


def _runs(positions: NDArray[np.intp]) -> list[slice]:
    """The rows before each place, back to the one before. A thousand are enough to judge by."""
    return [slice(previous + 1, at) for previous, at in pairwise([-1, *positions[:1000].tolist()])]


def _is_group(column: Floats, positions: NDArray[np.intp]) -> bool:
    """Whether rows under one label are data: they are no lone last row, and not the means of the others."""
    others = np.delete(column, positions)

    def is_mean(at: int, parts: Floats) -> bool:
        mean = np.nansum(parts) / np.isfinite(parts).sum()
        return bool(abs(column[at] - mean) <= _step(column[at : at + 1]) / 2 + 1e-9 * abs(mean))

    if len(positions) == 1 and (np.isnan(column[positions[0] + 1 :]).all() or is_mean(positions[0], others)):
        return False
    return not all(is_mean(run.stop, column[run]) for run in _runs(positions))


def _refuse(raw: RawTable, key: Key, at: int, why: str) -> InputError:
    caption = raw.captions.get(int(raw.rows[at]))
    row = f"labelled '{shown(caption)}'" if caption else "without a label"
    remedy = "give it another label, or name its label in `where`" if caption else "give it a label"
    return raw.fault(key, at, f"is in a row {row} {why}. Delete the row; if it is data, {remedy}.")


def _refuse_row(raw: RawTable, numbers: dict[Key, Floats], at: int, why: str) -> InputError:
    """The error points to the row's first number."""
    key = next(key for key, column in numbers.items() if not np.isnan(column[at]))
    return _refuse(raw, key, at, why)


def _summed(numbers: dict[Key, Floats]) -> dict[Key, Floats]:
    return {key: column for key, column in numbers.items() if key not in _NOT_SUMMED}


def totals_row(raw: RawTable, numbers: dict[Key, Floats], chosen: Mask, named: Collection[str]) -> int | None:
    """The position of the closing totals row. `named` are the labels that `where` declares to be data."""
    hints = raw.hints.copy()
    if declared := [row for row, caption in raw.captions.items() if caption in named]:
        hints[np.isin(raw.rows, declared)] = Hint.NONE
    if not numbers:
        return _total_among_labels(raw, hints, chosen)
    filled = np.logical_or.reduce([~np.isnan(column) for column in numbers.values()])
    hints[~filled] = Hint.NONE
    if not hints.any():
        return None
    for word in _ALSO_GROUPS:
        rows = [row for row, caption in raw.captions.items() if caption.lower() == word]
        positions = np.searchsorted(raw.rows, rows)
        if len(positions) and _is_group(next(iter(numbers.values())), positions):
            hints[positions] = Hint.NONE
    last = int(np.flatnonzero(filled)[-1])
    _refuse_subtotals(raw, numbers, hints[:last], chosen[:last])
    return last if _is_closing_total(raw, numbers, hints, chosen, last) else None


def _total_among_labels(raw: RawTable, hints: NDArray[np.int8], chosen: Mask) -> int | None:
    """Without numbers there is nothing to add up, so only a lone closing "Total" is known for one."""
    if len(raw.header.names) == 1:
        return None
    if hints[-1] == Hint.TOTAL and np.count_nonzero(hints == Hint.TOTAL) == 1:
        return len(hints) - 1
    key, labels = next(iter(raw.columns.items()))
    for at in np.flatnonzero((hints == Hint.TOTAL) & chosen):
        if labels[at] != raw.captions[int(raw.rows[at])]:
            raise _refuse(raw, key, int(at), _NOT_CLOSING)
    return None


def _refuse_subtotals(
    raw: RawTable, numbers: dict[Key, Floats], hints: NDArray[np.int8], chosen: Mask
) -> None:
    """`hints` and `chosen` cover the rows before the last."""
    labelled = (hints >= Hint.TOTAL) & chosen
    if labelled.any():
        raise _refuse_row(raw, numbers, int(labelled.argmax()), _NOT_CLOSING)
    columns = list(_summed(numbers).values())
    for hint in (Hint.MAYBE, Hint.NO_ID):
        # Subtotals under a vague label or none: each is the sum of the rows since the one before.
        positions = np.flatnonzero(hints == hint)
        runs = _runs(positions)
        if (
            chosen[positions].any()
            and any(run.stop - run.start > 1 for run in runs)
            and all(_sums(columns, run.stop, run, labelled=len(runs) > 1) for run in runs)
        ):
            why = "that adds up the rows above it, like a subtotal"
            raise _refuse_row(raw, numbers, int(positions[0]), why)


def _is_closing_total(
    raw: RawTable, numbers: dict[Key, Floats], hints: NDArray[np.int8], chosen: Mask, last: int
) -> bool:
    """Whether the `last` row with numbers is a total. If it is chosen and in doubt, it is refused."""
    hint = Hint(int(hints[last]))
    if hint == Hint.NONE:
        return False
    if hint == Hint.STATISTIC:
        if chosen[last]:
            raise _refuse_row(raw, numbers, last, _NOT_CLOSING)
        return False
    summed = _summed(numbers)
    above = (np.arange(len(hints)) < last) & (hints < Hint.TOTAL)
    alone = hint not in hints[:last]
    labelled = hint == Hint.TOTAL or (hint == Hint.MAYBE and alone)
    if any(_sums(list(summed.values()), last, parts, labelled) for parts in (above, above & chosen)):
        # A lone 1 in a column of flags is the sum of the rows above, and also an ordinary row.
        stands_out = any(
            abs(column[last]) > np.nanmax(np.abs(column[above]), initial=0) for column in summed.values()
        )
        if labelled or not chosen[last] or (alone and stands_out):
            return True
        raise _refuse_row(raw, numbers, last, "that adds up the rows above it, so it may be a total")
    starts_with_total = re.match(rf"{TOTAL}\s", raw.captions.get(int(raw.rows[last]), ""), re.IGNORECASE)
    if chosen[last] and (hint == Hint.TOTAL or (alone and starts_with_total)):
        for key, column in summed.items():
            if not np.isnan(column[last]) and not _sums([column], last, above, labelled=True):
                raise _refuse(raw, key, last, f"but the rows above add up to {np.nansum(column[above]):.12g}")
        raise _refuse_row(raw, numbers, last, "that summarises others")
    return False
