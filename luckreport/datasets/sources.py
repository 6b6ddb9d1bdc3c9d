"""A dataset's columns, from the scenario itself, a file or a simulation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import numpy as np

from luckreport import limits
from luckreport.datafiles import FLAGS, Column, Kind, Labels, read_table
from luckreport.datasets.spec import DatasetSpec, Simulation
from luckreport.errors import InputError
from luckreport.families import Family
from luckreport.families.rows import RowError
from luckreport.fields import as_list, parse_number, shown
from luckreport.numerics.arrays import Array, array

Wanted = Mapping[str, tuple[Any, str]]  # role -> what the scenario gives, and the kind of its cells


@dataclass
class Source:
    description: str
    numbers: dict[str, Array] = field(default_factory=dict)
    labels: dict[str, Labels] = field(default_factory=dict)
    skipped: dict[str, int] = field(default_factory=dict)
    file: str = ""
    file_rows: Array | None = None
    columns: dict[str, str] = field(default_factory=dict)

    def fault(self, error: RowError) -> InputError:
        """Say where a bad value stands."""
        key = error.role.split(".", 1)
        message = f"Found {shown(float(self.numbers[error.role][error.index]))}, but {error}."
        if self.file_rows is None:
            return InputError(message, *key, *([error.index] if len(self.numbers[error.role]) > 1 else []))
        place = f"{self.file}, row {self.file_rows[error.index]}, column '{self.columns[error.role]}'"
        return InputError(f"{place}: {message}", *key)


def from_file(spec: DatasetSpec, wanted: Wanted, folder: Path) -> Source:
    for role, (name, _) in wanted.items():
        if isinstance(name, list | tuple):
            raise InputError(
                f"Found {shown(name)}, but with a file this names one column.", *role.split(".", 1)
            )
    columns = {role: Column(str(name), cast(Kind, kind)) for role, (name, kind) in wanted.items()}
    path = folder / str(spec.file)
    table = read_table(path, columns, where=spec.where, sheet=spec.sheet, decimal=spec.decimal)
    parts = [path.name, *([f"sheet {spec.sheet}"] if spec.sheet else [])]
    parts += [
        f"where {column} is {values[0] if len(values) == 1 else f'in {shown(values)}'}"
        for column, values in spec.where.items()
    ]
    names = {role: column.name for role, column in columns.items()}
    return Source(
        ", ".join(parts), dict(table.numbers), dict(table.labels), table.skipped, path.name, table.rows, names
    )


def _labels(cells: Any) -> Labels:
    seen: dict[str, int] = {}
    codes = [seen.setdefault(str(cell).strip(), len(seen)) for cell in cells]
    return Labels(np.array(codes, dtype=np.intp), list(seen))


def _cell(cell: Any, kind: str) -> float:
    word = str(cell).strip().casefold()
    if kind != "number" and word in FLAGS:
        return FLAGS[word]
    if kind == "number_or_flag" and word.isalpha():
        raise ValueError(
            f"Found {shown(cell)}. Use 0/1, yes/no or true/false, or name the label with success."
        )
    number = parse_number(cell)
    if kind == "flag" and number not in (0, 1):
        raise ValueError(f"Found {shown(cell)}, but a flag is 0/1, yes/no or true/false.")
    return number


def inline(wanted: Wanted) -> Source:
    lists = {role: as_list(c.tolist() if hasattr(c, "tolist") else c) for role, (c, _) in wanted.items()}
    longest = max(lists, key=lambda role: len(lists[role]))
    source, count = Source("given in the scenario"), len(lists[longest])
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
                numbers.append(0.0 if kind == "label" else _cell(cell, kind))
            except ValueError as error:
                hint = (
                    " If it is a column name, add file." if cell is given and str(cell)[:1].isalpha() else ""
                )
                raise InputError(f"{error}{hint}", *key, *([] if cell is given else [index])) from None
        if kind == "label":
            source.labels[role] = _labels(cells * (count // len(cells)))
        else:
            source.numbers[role] = np.broadcast_to(array(numbers), count)
    return source


def simulated(spec: Simulation, family: Family) -> Source:
    if not 1 <= spec.n <= limits.SIMULATED:
        raise InputError(
            f"Found {spec.n:,}, but n must lie between 1 and {limits.SIMULATED:,}.", "simulate", "n"
        )
    try:
        values = family.simulate(np.random.default_rng(spec.seed), spec.truth, spec.n)["values"]
    except InputError as error:
        raise InputError(str(error), "simulate", "truth") from None
    truth = spec.truth.items() if isinstance(spec.truth, dict) else [(family.parameter.words, spec.truth)]
    source = Source(f"simulated with {', '.join(f'{k} {shown(v)}' for k, v in truth)}, seed {spec.seed}")
    if family.by_category:
        source.labels["values"] = _labels(values.tolist())
    else:
        source.numbers["values"] = values
    return source
