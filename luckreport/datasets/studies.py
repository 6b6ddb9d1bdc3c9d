"""Earlier data, study by study."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from luckreport.datasets.read import read_dataset
from luckreport.datasets.sample import Dataset, Sample
from luckreport.datasets.spec import DatasetSpec
from luckreport.families import BaseFamily


class Studies(NamedTuple):
    names: list[str]
    sample: Sample  # an entry for each
    source: str
    remark: str  # on the rows of a file that were used

    @classmethod
    def of(cls, data: Dataset, named: bool) -> "Studies":
        """The groups that hold any data. Unless they are `named`, they are rows, and get numbers."""
        groups = data.groups
        used = np.flatnonzero((groups.n > 0) | (groups.tau != 0))
        names = [data.group_names[index] if named else f"Study {index + 1}" for index in used]
        return cls(names, groups.take(used), data.source, rows_used(data))


def rows_used(data: Dataset) -> str:
    skipped = "".join(f"; skipped {count:,}: {reason}" for reason, count in data.skipped.items())
    return f"Rows used: {data.used:,}{skipped}." if data.from_file else ""


def read_studies(spec: DatasetSpec, family: BaseFamily, folder: Path) -> Studies | None:
    """None if the rows are too many to be studies."""
    data = read_dataset(spec, family, folder, by_row=True)
    return Studies.of(data, named=spec.by is not None) if data.group_names else None


def rows_are_studies(spec: DatasetSpec) -> bool:
    """Each is a summary of its own, and no single or repeated observation."""
    return spec.values is None and not spec.simulate and spec.count is None
