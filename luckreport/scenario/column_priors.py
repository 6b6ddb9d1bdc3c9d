"""Priors whose numbers stand in columns of a data file, so that each group has its own."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from luckreport.datafiles import DataTable
from luckreport.datasets.read import source_of
from luckreport.datasets.spec import DatasetSpec
from luckreport.errors import InputError, Key
from luckreport.families import BaseFamily
from luckreport.fields import NotANumberError, printable, shown
from luckreport.priors import PriorSpec, choose_form
from luckreport.priors.form import Context, Form
from luckreport.priors.sets import PriorSet
from luckreport.scenario.problems import explain


class ColumnPrior(NamedTuple):
    stated: dict[str, Any]
    places: dict[Key, str]  # the column that stands at each place in `stated`

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(self.places.values()))

    @property
    def label(self) -> str:
        return printable(str(self.stated.get("label") or ""))

    @property
    def note(self) -> str:
        return printable(str(self.stated.get("note") or ""))

    def filled(self, numbers: Mapping[str, float]) -> Any:
        """As it would be written with these numbers in place of the columns' names."""

        def copied(value: Any, place: Key) -> Any:
            if isinstance(value, dict):
                return {key: copied(inner, (*place, key)) for key, inner in value.items()}
            if isinstance(value, list):
                return [copied(inner, (*place, index)) for index, inner in enumerate(value)]
            return numbers[self.places[place]] if place in self.places else value

        return copied(self.stated, ())


def _places_of(value: Any, name: str, location: Key, place: Key = ()) -> Iterator[Key]:
    """Where `name` stands at a fault's location, or in the range that is there."""
    inner = dict(enumerate(value)) if isinstance(value, list) else value
    if not isinstance(inner, dict):
        yield from [place] if value == name else []
        return
    for key in [location[0]] if location and location[0] in inner else inner:
        yield from _places_of(inner[key], name, location[1:], (*place, key))


def columns_in(stated: Any) -> ColumnPrior | None:
    """A word where the prior's form wants a number is a column. Only the form knows those places."""
    prior = ColumnPrior(stated, {})
    while True:
        known = len(prior.places)
        try:
            choose_form(prior.filled(dict.fromkeys(prior.columns, 0.5)))
        except ValidationError as failure:
            for fault in failure.errors():
                error = fault.get("ctx", {}).get("error")
                if isinstance(error, NotANumberError) and error.may_be_a_name:
                    prior.places.update(
                        dict.fromkeys(_places_of(stated, error.value, fault["loc"]), error.value)
                    )
        except ValueError:
            pass  # the fault is reported when the prior is read
        if len(prior.places) == known:
            return prior if known else None


def _or_columns(stated: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(stated)
    except ValidationError:
        if prior := columns_in(stated):
            return prior
        raise


# Its value is a `Form` or a `ColumnPrior`.
PriorOrColumns = Annotated[PriorSpec, WrapValidator(_or_columns)]


class Stated(NamedTuple):
    """One group's prior."""

    form: Form
    prior: PriorSet


def priors_by_group(
    prior: Form | ColumnPrior, spec: DatasetSpec, context: Context, build: Callable[[Form], PriorSet]
) -> dict[str, Stated]:
    """For every group in the file, also one whose rows lack data. Equal numbers give one and the same prior.

    The key of a fault in the prior starts with "prior", as that of one from `build` must.
    """
    if isinstance(prior, Form):
        groups = _table(spec, context.family, context.folder, []).labels["by"].names
        return dict.fromkeys(filter(None, groups), Stated(prior, build(prior)))
    table = _table(spec, context.family, context.folder, prior.columns)
    built: dict[tuple[float, ...], Stated] = {}
    by_group = {}
    for group, row, numbers in _numbers(table, prior.columns):
        if numbers not in built:
            cells = dict(zip(prior.columns, numbers, strict=True))
            try:
                form = choose_form(prior.filled(cells))
                built[numbers] = Stated(form, build(form))
            except ValidationError as failure:
                fault = failure.errors()[0]
                raise _in_row(
                    prior, f"{table.source}, row {row}", cells, explain(fault), fault["loc"]
                ) from None
            except InputError as error:
                raise _in_row(prior, f"{table.source}, row {row}", cells, str(error), error.key[1:]) from None
        by_group[group] = built[numbers]
    return by_group


def _table(spec: DatasetSpec, family: BaseFamily, folder: Path, columns: list[str]) -> DataTable:
    """With the data's own columns, since those decide which rows are totals."""
    try:
        return source_of(spec, family, folder, columns).table
    except InputError as error:
        if not any(str(step).startswith("prior.") for step in error.key):
            raise
        raise InputError(str(error), "prior") from None


def _in_row(prior: ColumnPrior, row: str, cells: Mapping[str, float], message: str, key: Key) -> InputError:
    """A fault that no column has a part in is the prior's own, whatever the row."""
    places = [place for place in prior.places if place[: len(key)] == key[: len(place)]]
    columns = list(dict.fromkeys(prior.places[place] for place in places))
    if len(columns) == 1:
        message = f"{row}, column '{columns[0]}': {message}"
    elif columns:
        message = f"{row}, with {', '.join(f'{name} {shown(cells[name])}' for name in columns)}: {message}"
    return InputError(message, "prior", *key)


def _numbers(table: DataTable, columns: list[str]) -> Iterator[tuple[str, int, tuple[float, ...]]]:
    """Each group with its first row and its numbers. They may stand in any of its rows, but must agree."""
    groups = table.labels["by"]
    _, first_rows = np.unique(groups.codes, return_index=True)
    is_named = np.array([bool(name) for name in groups.names])
    by_column = []
    for column in columns:
        cells = table.numbers[f"prior.{column}"]
        filled = np.flatnonzero(~np.isnan(cells) & is_named[groups.codes])
        codes, first = np.unique(groups.codes[filled], return_index=True)
        source = np.full(len(groups.names), -1)
        source[codes] = filled[first]
        for code in np.flatnonzero((source < 0) & is_named)[:1]:
            raise InputError(
                f"{table.source}, row {table.rows[first_rows[code]]}, column '{column}': Found no value, but "
                f"the prior of '{groups.names[code]}' needs one. Fill it in, or leave the row out with "
                "where.",
                "prior",
            )
        for row in filled[cells[filled] != cells[source[groups.codes[filled]]]][:1]:
            code = groups.codes[row]
            raise InputError(
                f"{table.source}, row {table.rows[row]}, column '{column}': Found "
                f"{shown(float(cells[row]))}, but row {table.rows[source[code]]} has "
                f"{shown(float(cells[source[code]]))}. The rows of '{groups.names[code]}' share one prior.",
                "prior",
            )
        by_column.append(cells[source].tolist())
    rows = zip(groups.names, table.rows[first_rows].tolist(), zip(*by_column, strict=True), strict=True)
    return (row for row in rows if row[0])
