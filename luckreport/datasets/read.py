"""Match a dataset's roles to its family, and reduce its rows."""

from difflib import get_close_matches
from pathlib import Path

import numpy as np

from luckreport import limits
from luckreport.datafiles import Labels
from luckreport.datasets import sources
from luckreport.datasets.observations import kept_for_checks
from luckreport.datasets.sample import PATH_POINTS, Dataset, Grouping, accumulate, grow, reduce
from luckreport.datasets.sources import Source
from luckreport.datasets.spec import DatasetSpec
from luckreport.errors import InputError, suggest
from luckreport.families import Family
from luckreport.families.rows import Layout, RowError, Rows, counts, require
from luckreport.numerics.arrays import Array, array, quiet, thinned


@quiet
def read_dataset(spec: DatasetSpec, family: Family, folder: Path) -> Dataset:
    layout = _layout(spec, family)
    source = _source(spec, family, folder)
    by = source.labels.get("by")
    if by and len(by.names) > limits.GROUPS:
        raise InputError(f"Found {len(by.names):,} groups; the limit is {limits.GROUPS:,}.", "by")
    try:
        for role, column in source.numbers.items():
            require(np.abs(column) <= 1e140, role, "the limit is 1e140. Use another unit")
        rows, category = _rows(spec, layout, source)
    except RowError as error:
        raise source.fault(error) from None
    if category and len(category.names) > limits.CATEGORIES:
        raise InputError(f"Found {len(category.names):,} categories; the limit is {limits.CATEGORIES}.")
    if rows.n.sum() > 1e15 and family.whole_n:
        raise InputError(f"Found {rows.n.sum():g} {family.n_words}; the limit is 1e15.")
    codes = category.codes if category else None
    count = len(rows.n)
    used = count // len(spec.counts or [0])
    pooled = reduce(family, rows, Grouping(np.zeros(count, dtype=int), 1), codes)
    groups = pooled.take([])
    if by:
        groups = reduce(family, rows, Grouping(np.resize(by.codes, count), len(by.names)), codes)
    in_order = layout.observed and count > 1
    if in_order:
        ends = thinned(count, PATH_POINTS)
        path = accumulate(
            reduce(family, rows, Grouping(np.searchsorted(ends, np.arange(count)), len(ends)), codes)
        )
    else:
        path = grow(pooled, family.whole_n)
    observations = []
    if layout.observed and not category:
        observations = kept_for_checks(rows, source.numbers.get("values"), by)
    return Dataset(
        *(pooled, groups, by.names if by else [], path, observations, in_order),
        categories=category.names if category else [],
        source=source.description,
        from_file=bool(source.file),
        used=used,
        skipped=source.skipped,
    )


def _layout(spec: DatasetSpec, family: Family) -> Layout:
    given = set(spec.roles())
    if spec.simulate:
        if extra := sorted(spec.model_fields_set - {"simulate", "label", "note", "priors"}):
            raise InputError(f"A simulated dataset takes no {extra[0]}. Remove one of the two.", extra[0])
        given = {"values"}
    for layout in family.layouts():
        if set(layout.roles) == given:
            return layout
    choices = "; or ".join(" and ".join(layout.roles) for layout in family.layouts())
    found = " and ".join(spec.roles()) or "no data"
    raise InputError(f"Found {found}, but the {family.name} family takes {choices}.")


def _source(spec: DatasetSpec, family: Family, folder: Path) -> Source:
    if spec.simulate:
        return sources.simulated(spec.simulate, family)
    if spec.success is not None and (spec.values is None or family.value_kind != "number_or_flag"):
        raise InputError(
            "success names a label in the values of a binomial dataset. Remove it here.", "success"
        )
    kinds = {
        "values": family.value_kind if spec.success is None else "label",
        "censored": "flag",
        "failed": "flag",
    }
    wanted = {
        role: (cells, kinds.get(role, "number")) for role, cells in spec.roles().items() if role != "counts"
    }
    wanted |= {f"counts.{name}": (cells, "number") for name, cells in (spec.counts or {}).items()}
    if not wanted:
        raise InputError("Give the count of at least one category.", "counts")
    if spec.count is not None:
        wanted["count"] = (spec.count, "number")
    if spec.by is not None:
        wanted["by"] = (spec.by, "label")
    if spec.file is not None:
        return sources.from_file(spec, wanted, folder)
    for key in ("sheet", "where", "decimal"):
        if getattr(spec, key):
            raise InputError(f"{key} applies to a file. Add file, or remove {key}.", key)
    return sources.inline(wanted)


def _rows(spec: DatasetSpec, layout: Layout, source: Source) -> tuple[Rows, Labels | None]:
    """The rows, and their categories if they have any."""
    if spec.counts:
        parts = []
        for name in spec.counts:
            try:
                parts.append(layout.read({"counts": source.numbers[f"counts.{name}"]}).n)
            except RowError as error:
                raise RowError(str(error), f"counts.{name}", error.index) from None
        n = np.concatenate(parts)
        return Rows(n, n), Labels(np.repeat(np.arange(len(parts)), len(parts[0])), list(spec.counts))
    category = source.labels.get("values")
    if category:
        is_success = spec.success is not None
        source.numbers["values"] = (
            _successes(category, str(spec.success)) if is_success else array(category.codes)
        )
        category = None if is_success else category
    rows = layout.read(source.numbers)
    if "count" in source.numbers:
        rows = rows._replace(repeats=counts(source.numbers, "count"))
    return rows, category


def _successes(labels: Labels, success: str) -> Array:
    names, wanted = [name.casefold() for name in labels.names], success.strip().casefold()
    others = set(names) - {wanted}
    if wanted not in names and (len(others) > 1 or get_close_matches(wanted, others, cutoff=0.75)):
        raise InputError(f"No value is '{success}'. {suggest(success, labels.names)}", "success")
    if len(others) > 1:
        found = ", ".join(labels.names[:10])
        raise InputError(
            f"Found the labels {found}, but a binomial has two. Use where, or categorical.", "values"
        )
    return array([name == wanted for name in names])[labels.codes]
