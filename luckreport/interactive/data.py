"""Data that Python gives in the roles of a scenario's dataset."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from luckreport.datafiles.dates import is_date
from luckreport.datasets.arrays import ARRAY_ROLES, sample_from
from luckreport.datasets.read import read_dataset
from luckreport.datasets.sample import Dataset, Sample
from luckreport.datasets.spec import MAY_BE_EMPTY, DatasetSpec, Roles
from luckreport.errors import LuckError, suggest
from luckreport.families import BaseFamily
from luckreport.families.rows import RowError
from luckreport.scenario.document import YamlFile
from luckreport.scenario.opening import as_plain
from luckreport.scenario.problems import Problems

_NAME_COLUMNS = {*Roles.model_fields, "by", "count", "trend"}


class Data(NamedTuple):
    sample: Sample
    groups: tuple[str, ...] = ()


def read_data(family: BaseFamily, categories: Sequence[str], frame: Any, roles: Mapping[str, Any]) -> Data:
    """Plain numbers may be arrays of datasets. Anything else goes through the scenario's own reader."""
    if frame is not None:
        roles = _from_columns(frame, roles)
    elif family.has_statistic and not categories and _are_plain_numbers(roles):
        try:
            return Data(sample_from(family, **roles))
        except RowError as error:
            raise LuckError(f"Bad {error.role}: {error}.") from None
    if family.known_shape:
        raise LuckError(
            "With an array of known constants, give the data as numbers in values, or as n with mean or tau. "
            "For other data, make a model for each constant."
        )
    data = _dataset(family, roles)
    data.align(list(categories))
    return Data(data.groups, tuple(data.group_names)) if data.group_names else Data(data.pooled.take(0))


def in_order_of(groups: Sequence[str], more: Data) -> Sample:
    """Further data for groups that earlier data have named."""
    if not more.groups:
        if not np.ndim(more.sample.n):
            raise LuckError("The earlier data are in groups. Say with by which group each of these is in.")
        return more.sample
    if set(more.groups) != set(groups):
        raise LuckError("These data have other groups than the earlier ones. Give all rows in one update.")
    place = {name: place for place, name in enumerate(more.groups)}
    return more.sample.take([place[name] for name in groups])


def _are_plain_numbers(roles: Mapping[str, Any]) -> bool:
    """As opposed to labels, or numbers that are written as text."""
    is_text = (np.asarray(given).dtype.kind in "US" for given in roles.values())
    return roles.keys() <= ARRAY_ROLES and not any(is_text)


def _dataset(family: BaseFamily, roles: Mapping[str, Any]) -> Dataset:
    problems = Problems("update", YamlFile(as_plain(roles)))
    spec = problems.validate(DatasetSpec)
    problems.check()
    with problems.at():
        return read_dataset(spec, family, Path())
    raise problems.error()


def _from_columns(frame: Any, roles: Mapping[str, Any]) -> dict[str, Any]:
    """A role that is text names a column of the DataFrame, as it does beside `file`."""
    if not hasattr(frame, "columns"):
        raise LuckError("Name the role of the data, as in update(values=data). Only a DataFrame comes first.")
    cells = dict(roles)
    for role, given in roles.items():
        if role in _NAME_COLUMNS or (role == "as_of" and not is_date(str(given))):
            cells[role] = _column(frame, given, role in MAY_BE_EMPTY)
    if "by" in cells and np.ndim(cells["by"]) == 2:
        cells["by"] = [" / ".join(map(str, labels)) for labels in cells["by"]]
    return cells


def _column(frame: Any, name: Any, may_be_empty: bool = False) -> Any:
    """A column, if a role names one. `counts`, `interval` and `by` name several."""
    if isinstance(name, Mapping):
        return {key: _column(frame, inner) for key, inner in name.items()}
    if isinstance(name, list | tuple) and all(isinstance(inner, str) for inner in name):
        return np.column_stack([_column(frame, inner).astype(object) for inner in name])
    if not isinstance(name, str):
        return name
    if name not in frame.columns:
        raise LuckError(f"The DataFrame has no column '{name}'. {suggest(name, map(str, frame.columns))}")
    if may_be_empty:
        return frame[name].astype(object).where(frame[name].notna(), None)
    if frame[name].isna().any():
        row = frame.index[frame[name].isna()][0]
        raise LuckError(f"The column '{name}' is empty in the row {row}. Fill it in, or drop that row.")
    return frame[name]
