"""Match a dataset's roles to its family, and reduce its rows."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path

import numpy as np

from luckreport import limits
from luckreport.datafiles import Kind, Labels
from luckreport.datasets import sources
from luckreport.datasets.footprint import Footprint
from luckreport.datasets.observations import kept_for_checks
from luckreport.datasets.outcomes import outcome_role, read_outcomes
from luckreport.datasets.sample import Dataset, Grouping, grow, in_sequence, reduce
from luckreport.datasets.service import date_roles, read_service
from luckreport.datasets.sources import Source
from luckreport.datasets.spec import DatasetSpec
from luckreport.datasets.tallies import read_blank_tallies, tally_roles
from luckreport.datasets.trend import Trend, read_times
from luckreport.errors import InputError
from luckreport.families import BaseFamily
from luckreport.families.rows import FRACTIONAL_ROLES, Fractional, Layout, RowError, Rows, counts, require
from luckreport.numerics.arrays import array, distinct_rows, no_float_warnings

_SIZE_ROLES = ("n", "trials", "demands", "exposure", "time")


@no_float_warnings
def read_dataset(spec: DatasetSpec, family: BaseFamily, folder: Path, by_row: bool = False) -> Dataset:
    """With `by_row`, each row is a group of its own, unless `by` says otherwise or they are too many."""
    layout = _layout(spec, family)
    source = source_of(spec, family, folder)
    try:
        _interpret(source, spec, family)
        skipped_share = _drop_incomplete(source)
        rows, category = _rows(spec, layout, source)
    except RowError as error:
        raise source.fault(error) from None
    table = source.table
    by, count = table.labels.get("by"), len(rows.n)
    if by_row and not by and not category and count <= limits.STUDIES:
        by = Labels(np.arange(count), [str(number + 1) for number in range(count)])
    repeated = np.broadcast_to(rows.repeats, count).sum()
    _check_limits(family, rows, repeated, by, category)
    # Censoring belongs to the test as a whole, also where no unit of some group was censored.
    rows = rows._replace(timed=bool(np.any(rows.timed & (array(rows.repeats) > 0))))
    pooled = reduce(family, rows, Grouping(np.zeros(count, dtype=int), 1), category)
    groups = pooled.take([])
    if by:
        groups = reduce(family, rows, Grouping(np.resize(by.codes, count), len(by.names)), category)
    fractional = spec.fractional and any(
        (column % 1).any() for role, column in table.numbers.items() if role.split(".")[0] in FRACTIONAL_ROLES
    )
    in_order = layout.observed and bool(repeated > 1) and family.has_statistic
    path = in_sequence(family, rows, category) if in_order else grow(pooled, family.whole_n)
    observations = []
    if layout.observed and not category and not fractional:
        observations = kept_for_checks(rows, table.numbers.get("values"), by)
    trend = None
    if spec.trend is not None:
        trend = Trend.of(family, rows, table.numbers["trend"], table.labels.get("by"))
    return Dataset(
        pooled=pooled,
        groups=groups,
        group_names=by.names if by else [],
        path=path,
        observations=observations,
        in_order=in_order,
        categories=category.names if category else [],
        source=source.description,
        from_file=spec.file is not None,
        used=len(table.rows),
        skipped=dict(table.skipped),
        skipped_share=skipped_share,
        trend=trend,
        fractional=fractional,
        footprint=None if spec.file is None else Footprint.of(folder / spec.file, table),
    )


def _layout(spec: DatasetSpec, family: BaseFamily) -> Layout:
    given = set(spec.roles())
    if spec.simulate:
        if extra := sorted(spec.model_fields_set - {"simulate", "label", "note", "priors"}):
            raise InputError(f"A simulated dataset takes no {extra[0]}. Remove one of the two.", extra[0])
        given = {"values"}
    if date_roles(spec, family):
        given = given - {"start", "end"} | {"values"}
    if spec.fractional and given.isdisjoint(FRACTIONAL_ROLES):
        raise InputError(
            f"fractional applies to {', '.join(FRACTIONAL_ROLES[:-1])} and counts.", "fractional"
        )
    for layout in family.layouts():
        if set(layout.roles) == given:
            return layout
    choices = "; or ".join(" and ".join(layout.roles) for layout in family.layouts())
    given_roles = " and ".join(spec.roles()) or "no data"
    raise InputError(f"Found {given_roles}, but the {family.name} family takes {choices}.")


def source_of(spec: DatasetSpec, family: BaseFamily, folder: Path, also: Iterable[str] = ()) -> Source:
    """`also` names further columns of numbers, which get the roles "prior.<name>"."""
    if spec.simulate:
        return sources.simulated(spec.simulate, family)
    wanted: dict[str, tuple[object, Kind]] = {
        role: (cells, "number") for role, cells in spec.roles().items() if role not in ("counts", "interval")
    }
    wanted |= {
        f"interval.{end}": (cells, "number")
        for end, cells in zip(("lower", "upper"), spec.interval or (), strict=False)
    }
    if role := outcome_role(spec, family):
        wanted[role] = (getattr(spec, role), "label" if spec.success or spec.failure else "flag")
    elif family.value_kind == "label" and spec.values is not None:
        wanted["values"] = (spec.values, "label")
    wanted |= {f"counts.{name}": (cells, "number") for name, cells in (spec.counts or {}).items()}
    wanted |= {role: (cells, "label") for role, cells in date_roles(spec, family).items()}
    if spec.trend is not None:
        wanted["trend"] = (spec.trend, "label")
    wanted |= {f"prior.{name}": (name, "number") for name in also}
    if not wanted and spec.counts is not None:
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


def _interpret(source: Source, spec: DatasetSpec, family: BaseFamily) -> None:
    """Turns the source's outcomes, blanks and dates into numbers."""
    if role := outcome_role(spec, family):
        read_outcomes(source, spec, role)
    elif tallies := tally_roles(spec, family):
        read_blank_tallies(source, spec, tallies)
    if spec.start is not None:
        read_service(source, spec, family)
    if spec.before is not None:
        _read_survivors(source)
    if spec.trend is not None:
        read_times(source, spec, family)


def _drop_incomplete(source: Source) -> float:
    """Drops the rows that still miss a number, and gives their share of all units, trials or exposure."""
    _check_gaps(source)
    whole, source.table = _size(source), source.table.complete()
    for role, column in source.table.numbers.items():
        is_survivor = np.isinf(column) & (role == "before")
        require((np.abs(column) <= 1e140) | is_survivor, role, "the limit is 1e140. Use another unit")
    return 1 - _size(source) / whole if whole else 0.0


def _size(source: Source) -> float:
    numbers, rows = source.table.numbers, np.ones(len(source.table.rows))
    sizes = next((numbers[role] for role in _SIZE_ROLES if role in numbers), rows)
    return float(np.nansum(sizes * numbers.get("count", rows)))


def _read_survivors(source: Source) -> None:
    """An empty `before` is no gap: that unit has not failed."""
    table = source.table
    survives = np.isnan(table.numbers["before"])
    table.numbers["before"] = np.where(survives, np.inf, table.numbers["before"])
    table.missing.pop("before", None)
    advice = "this row has a failure, which skipping it would hide. If it passed no inspection, write 0"
    require(survives | ~np.isnan(table.numbers["after"]), "after", advice)


def _check_limits(
    family: BaseFamily, rows: Rows, repeated: float, by: Labels | None, category: Labels | None
) -> None:
    if by and len(by.names) > limits.GROUPS:
        raise InputError(f"Found {len(by.names):,} groups; the limit is {limits.GROUPS:,}.", "by")
    if not family.has_statistic:
        _check_size_of_records(rows, by)
    if category and len(category.names) > limits.CATEGORIES:
        raise InputError(f"Found {len(category.names):,} categories; the limit is {limits.CATEGORIES}.")
    if (size := np.sum(rows.n * rows.repeats)) > 1e15 and family.whole_n:
        raise InputError(f"Found {size:g} {family.n_words}; the limit is 1e15.")
    if repeated > 1e15:
        raise InputError(f"The counts add up to {repeated:g}; the limit is 1e15.", "count")


def _check_size_of_records(rows: Rows, by: Labels | None) -> None:
    if by and len(by.names) > limits.RECORDED_GROUPS:
        raise InputError(
            f"Found {len(by.names):,} groups; with an unknown shape or with inspections, the limit is "
            f"{limits.RECORDED_GROUPS:,}.",
            "by",
        )
    if np.ndim(rows.before):
        inspected = ~np.isnan(rows.before)
        _, back = distinct_rows(rows.tau[inspected], array(rows.before)[inspected])
        if (count := back.max(initial=-1) + 1) > limits.INTERVALS:
            raise InputError(
                f"Failures lie in {count:,} distinct intervals; the limit is {limits.INTERVALS:,}. Round "
                "after down and before up, or give a short interval's middle as both.",
                "before",
            )


def _check_gaps(source: Source) -> None:
    """Refuse the incomplete rows whose loss would bias the result. The others are skipped."""
    numbers, missing = source.table.numbers, source.table.missing
    failures = numbers.get("failed", numbers.get("failures"))
    if "censored" in numbers:
        failures = 1 - numbers["censored"]
    time = "time" if "time" in numbers else "values"
    if failures is not None and time in missing:
        lost = missing[time] & (failures * numbers.get("count", 1) > 0)
        require(~lost, time, "this row has a failure, which skipping it would hide. Fill in its time")
    for outcome, size in product(("events", "failures"), ("exposure", "demands", "trials")):
        if outcome in numbers and size in missing:
            lost = missing[size] & (numbers[outcome] * numbers.get("count", 1) > 0)
            require(~lost, size, f"this row has {outcome}, which skipping it would hide. Fill in its {size}")
    if "count" in missing:
        others = np.any([gaps for role, gaps in missing.items() if role != "count"], axis=0)
        advice = "the row has data. Write how many observations it stands for, or 0 for none"
        require(~missing["count"] | others, "count", advice)


def _rows(spec: DatasetSpec, layout: Layout, source: Source) -> tuple[Rows, Labels | None]:
    """The rows, and their categories if they have any."""
    numbers, columns = source.table.numbers, Fractional if spec.fractional else dict
    category = None if "values" in numbers else source.table.labels.get("values")
    if spec.counts:
        parts = []
        for name in spec.counts:
            try:
                parts.append(layout.read(columns(counts=numbers[f"counts.{name}"])).n)
            except RowError as error:
                raise RowError(str(error), f"counts.{name}", error.index) from None
        n = np.concatenate(parts)
        rows = Rows(n, n)
        category = Labels(np.repeat(np.arange(len(parts)), len(parts[0])), list(spec.counts))
    else:
        rows = layout.read({"values": array(category.codes)} if category else columns(numbers))
    if "count" in numbers:
        rows = rows._replace(repeats=np.resize(counts(numbers, "count"), len(rows.n)))
    return rows, category
