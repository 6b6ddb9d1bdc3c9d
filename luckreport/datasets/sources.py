"""A dataset's columns, from the scenario itself, a file or a simulation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from luckreport import limits
from luckreport.datafiles import MISSING, Column, DataTable, Kind, Labels, NoColumnError, read_table
from luckreport.datasets.spec import MAY_BE_EMPTY, DatasetSpec, Simulation
from luckreport.errors import InputError
from luckreport.families import BaseFamily
from luckreport.families.rows import RowError
from luckreport.fields import as_list, is_number, parse_number, shown
from luckreport.numerics.arrays import Array, array

Wanted = Mapping[str, tuple[Any, Kind]]  # role -> what the scenario gives, and the kind of its cells
_SIZES = ("exposure", "trials", "demands", "time")
_EMPTY = MISSING | {"None", "null", "NaT", "inf", ".inf"}  # as YAML and Python write it
_MARKS = {".": "a decimal point", ",": "a decimal comma"}


@dataclass
class Source:
    origin: str
    table: DataTable
    columns: dict[str, str] = field(default_factory=dict)  # their names by role, if there is a file
    readings: list[str] = field(default_factory=list)  # how cells were understood, for the report

    @property
    def description(self) -> str:
        return f"{self.origin} ({'; '.join(self.readings)})" if self.readings else self.origin

    def as_numbers(self, role: str, read: Callable[[str], float]) -> Array:
        """A column of labels, with nan where one is missing. `read` says in a `ValueError` what is wrong."""
        labels, numbers = self.table.labels[role], []
        for code, cell in enumerate(labels.names):
            try:
                numbers.append(np.nan if cell in MISSING else read(cell))
            except ValueError as error:
                raise RowError(str(error), role, int(np.argmax(labels.codes == code))) from None
        return array(array(numbers)[labels.codes])

    def fault(self, error: RowError) -> InputError:
        """Say where a bad value stands."""
        table, key = self.table, error.role.split(".", 1)
        if labels := table.labels.get(error.role):
            label = labels.names[labels.codes[error.index]]
            cell = f"'{shown(label)}'" if label else "an empty cell"
        else:
            number = float(table.numbers[error.role][error.index])
            cell = "no value" if np.isnan(number) else shown(number)
        message, row = f"Found {cell}, but {error}.", int(table.rows[error.index])
        if not self.columns:
            return InputError(message, *key, *([row] if len(table.rows) > 1 else []))
        column = f", column '{self.columns[error.role]}'" if error.role in self.columns else ""
        return InputError(f"{table.source}, row {row}{column}: {message}", *key)


def _choice_words(values: list[str] | dict[str, str]) -> str:
    if isinstance(values, dict):
        return " and ".join(f"{word.replace('_', ' ')} {end}" for word, end in values.items())
    return values[0] if len(values) == 1 else f"in {shown(values)}"


def _join_groups(table: DataTable, others: list[str]) -> None:
    """Makes one role `by` of it and these further ones, with a group for each combination."""
    for role in others:
        first, second = table.labels["by"], table.labels.pop(role)
        pairs, codes = np.unique(first.codes * len(second.names) + second.codes, return_inverse=True)
        places = zip(*np.divmod(pairs, len(second.names)), strict=True)
        names = [f"{first.names[i]} / {second.names[j]}" for i, j in places]
        if len(set(names)) < len(names):
            raise InputError("Two groups get the same name, since their labels hold ' / '. Rename one.", "by")
        table.labels["by"] = Labels(codes, names).take(np.ones(len(codes), bool))
        table.missing["by"] |= second.among({""})
        del table.missing[role], table.left_out[role]


def _table(spec: DatasetSpec, columns: dict[str, Column], path: Path) -> tuple[DataTable, list[str]]:
    """With how it was read. A size that is a number, and names no column, holds for every row."""
    try:
        return read_table(
            path, columns, where=spec.where, sheet=spec.sheet, decimal=spec.decimal, dates=spec.dates
        ), []
    except NoColumnError:
        role = next((role for role in _SIZES if role in columns and is_number(columns[role].name)), None)
        if role is None:
            raise
    size = parse_number(columns.pop(role).name)
    table, readings = _table(spec, columns, path)
    table.numbers[role], table.missing[role] = np.full(len(table.rows), size), np.zeros(len(table.rows), bool)
    return table, [*readings, f"{role} {shown(size)} in each row"]


def from_file(spec: DatasetSpec, wanted: Wanted, folder: Path) -> Source:
    further_groups = {}
    if isinstance(spec.by, list | tuple) and spec.by:
        further_groups = {f"by.{place}": (name, wanted["by"][1]) for place, name in enumerate(spec.by[1:], 1)}
        wanted = {**wanted, "by": (spec.by[0], "label"), **further_groups}
    for role, (name, _) in wanted.items():
        if isinstance(name, list | tuple):
            raise InputError(
                f"Found {shown(name)}, but with a file this names one column.", *role.split(".", 1)
            )
    columns = {role: Column(str(name), kind) for role, (name, kind) in wanted.items()}
    if str(spec.count) == "1":
        del columns["count"]
    path = folder / str(spec.file)
    table, constants = _table(spec, columns, path)
    _join_groups(table, list(further_groups))
    has_single_rows = any(role is not None for role in (spec.values, spec.after, spec.start))
    if table.unused_counts and has_single_rows and spec.count is None:
        name = table.unused_counts[0]
        raise InputError(
            f"{table.source} has a column '{name}' of whole numbers that is not used. If it says how many "
            f"observations each row stands for, add count: {name}. If each row is one, add count: 1.",
            "file",
        )
    parts = [path.name, *([f"sheet {spec.sheet}"] if spec.sheet else [])]
    parts += [f"where {column} is {_choice_words(values)}" for column, values in spec.where.items()]
    names = {role: column.name for role, column in columns.items()}
    if len(marks := set(table.inferred_marks.values())) == 1:
        readings = [f"read with {_MARKS[marks.pop()]}"]
    else:
        readings = [f"{names[role]} read with {_MARKS[mark]}" for role, mark in table.inferred_marks.items()]
    return Source(", ".join(parts), table, names, readings + constants)


def _labels(cells: Any) -> Labels:
    seen: dict[str, int] = {}
    codes = [seen.setdefault(str(cell).strip(), len(seen)) for cell in cells]
    return Labels(np.array(codes, dtype=np.intp), list(seen))


def inline(wanted: Wanted) -> Source:
    lists = {role: as_list(c.tolist() if hasattr(c, "tolist") else c) for role, (c, _) in wanted.items()}
    longest = max(lists, key=lambda role: len(lists[role]))
    count = len(lists[longest])
    table = DataTable("The dataset", np.arange(count))
    for role, cells in lists.items():
        key, (given, kind) = role.split(".", 1), wanted[role]
        if not cells:
            raise InputError("The list is empty. Give at least one value, or leave the dataset out.", *key)
        if len(cells) != count and np.ndim(given) > 0:
            raise InputError(
                f"Found {len(cells)} entries, but {longest} has {count}. Give one per row.", *key
            )
        numbers = []
        if role in MAY_BE_EMPTY:
            cells = ["" if str(cell) in _EMPTY else cell for cell in cells]
        for index, cell in enumerate(cells):
            try:
                if cell is None or isinstance(cell, list | dict):
                    raise ValueError(f"Found {shown(cell)}, but each entry is one value.")
                if kind == "number":
                    numbers.append(np.nan if role in MAY_BE_EMPTY and cell == "" else parse_number(cell))
            except ValueError as error:
                hint = (
                    " If it is a column name, add file." if cell is given and str(cell)[:1].isalpha() else ""
                )
                raise InputError(f"{error}{hint}", *key, *([] if cell is given else [index])) from None
        if kind == "number":
            table.numbers[role] = np.broadcast_to(array(numbers), count)
        else:
            table.labels[role] = _labels(cells * (count // len(cells)))
    return Source("given in the scenario", table)


def simulated(spec: Simulation, family: BaseFamily) -> Source:
    if not 1 <= spec.n <= limits.SIMULATED:
        raise InputError(
            f"Found {spec.n:,}, but n must lie between 1 and {limits.SIMULATED:,}.", "simulate", "n"
        )
    try:
        values = family.simulate(np.random.default_rng(spec.seed), spec.truth, spec.n)["values"]
    except InputError as error:
        raise InputError(str(error), "simulate", "truth") from None
    truth = spec.truth.items() if isinstance(spec.truth, dict) else [(family.parameter.words, spec.truth)]
    table = DataTable("The simulation", np.arange(spec.n))
    if values.dtype.kind == "U":
        table.labels["values"] = _labels(values.tolist())
    else:
        table.numbers["values"] = values
    return Source(f"simulated with {', '.join(f'{k} {shown(v)}' for k, v in truth)}, seed {spec.seed}", table)
