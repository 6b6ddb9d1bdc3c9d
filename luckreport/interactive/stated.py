"""Priors and data that Python gives in a scenario's own words, read by the scenario's own reader."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from luckreport.datasets.read import read_dataset
from luckreport.datasets.sample import Dataset
from luckreport.datasets.spec import MAY_BE_EMPTY, DatasetSpec
from luckreport.errors import LuckError, suggest
from luckreport.families import BaseFamily, Registry
from luckreport.scenario.document import YamlFile
from luckreport.scenario.items import Scenario
from luckreport.scenario.load import as_plain, load_scenario
from luckreport.scenario.problems import Problems
from luckreport.scenario.spec import ConfigSpec

_NOT_COLUMNS = ("success", "failure", "blank", "label", "note", "dates", "as_of")


def prior_alone(keys: Mapping[str, Any], prior: Mapping[str, Any], plugins: Registry) -> Scenario:
    """The scenario with these top-level keys, and this as its one prior."""
    try:
        return load_scenario({**keys, "priors": {"prior": prior}}, ConfigSpec(), plugins)
    except LuckError as error:
        raise LuckError(re.sub(r"(?m)^scenario, (priors\.prior(: |\.))?", "", str(error))) from None


def _column(frame: Any, name: Any, may_be_empty: bool = False) -> Any:
    """A column, if a role names one. `counts` and `interval` name several."""
    if isinstance(name, Mapping):
        return {key: _column(frame, inner) for key, inner in name.items()}
    if isinstance(name, list | tuple) and all(isinstance(inner, str) for inner in name):
        return np.column_stack([_column(frame, inner) for inner in name])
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


def dataset(family: BaseFamily, frame: Any, roles: Mapping[str, Any]) -> Dataset:
    """With a DataFrame, a role that is text names one of its columns, as it does beside `file`."""
    if frame is not None:
        if not hasattr(frame, "columns"):
            raise LuckError(
                "Name the role of the data, as in update(values=data). Only a DataFrame comes first."
            )
        roles = {
            key: given if key in _NOT_COLUMNS else _column(frame, given, key in MAY_BE_EMPTY)
            for key, given in roles.items()
        }
    problems = Problems("update", YamlFile(as_plain(roles)))
    spec = problems.validate(DatasetSpec)
    problems.check()
    with problems.at():
        return read_dataset(spec, family, Path())
    raise problems.error()
