"""A dataset's columns, from the scenario itself, a file or a simulation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from luckreport import limits
from luckreport.datafiles import Column, DataTable, Kind, Labels, read_table
from luckreport.datasets.spec import DatasetSpec, Simulation
from luckreport.errors import InputError
from luckreport.families import BaseFamily
from luckreport.families.rows import RowError
from luckreport.fields import as_list, parse_number, shown
from luckreport.numerics.arrays import array

Wanted = Mapping[str, tuple[Any, Kind]]  # role -> what the scenario gives, and the kind of its cells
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
        return InputError(f"{table.source}, row {row}, column '{self.columns[error.role]}': {message}", *key)


def from_file(spec: DatasetSpec, wanted: Wanted, folder: Path) -> Source:
    for role, (name, _) in wanted.items():
        if isinstance(name, list | tuple):
            raise InputError(
                f"Found {shown(name)}, but with a file this names one column.", *role.split(".", 1)
            )
    columns = {role: Column(str(name), kind) for role, (name, kind) in wanted.items()}
    if str(spec.count) == "1":
        del columns["count"]
    path = folder / str(spec.file)
    table = read_table(path, columns, where=spec.where, sheet=spec.sheet, decimal=spec.decimal)
    if table.unused_counts and spec.values is not None and spec.count is None:
        name = table.unused_counts[0]
        raise InputError(
            f"{table.source} has a column '{name}' of whole numbers that is not used. If it says how many "
            f"observations each row stands for, add count: {name}. If each row is one, add count: 1.",
            "file",
        )
    parts = [path.name, *([f"sheet {spec.sheet}"] if spec.sheet else [])]
    parts += [
        f"where {column} is {values[0] if len(values) == 1 else f'in {shown(values)}'}"
        for column, values in spec.where.items()
    ]
    names = {role: column.name for role, column in columns.items()}
    if len(marks := set(table.inferred_marks.values())) == 1:
        readings = [f"read with {_MARKS[marks.pop()]}"]
    else:
        readings = [f"{names[role]} read with {_MARKS[mark]}" for role, mark in table.inferred_marks.items()]
    return Source(", ".join(parts), table, names, readings)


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
        for index, cell in enumerate(cells):
            try:
                if cell is None or isinstance(cell, list | dict):
                    raise ValueError(f"Found {shown(cell)}, but each entry is one value.")
                if kind == "number":
                    numbers.append(parse_number(cell))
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
