"""A dataset as a scenario describes it."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from luckreport.fields import Named, Number, Parsed, Spec, Text, Texts, Whole, adapter, parse_number, shown


def _truth(value: Any) -> float | dict[str, float]:
    if isinstance(value, dict):
        return {str(key): parse_number(entry) for key, entry in value.items()}
    return parse_number(value)


def _cells(value: Any) -> Any:
    if isinstance(value, dict):
        raise ValueError("Found a mapping, but a number, a list or a column name is needed.")
    return value


def _interval(value: Any) -> tuple[Any, Any]:
    """The lower ends and the upper ends."""

    def is_pair(entry: Any) -> bool:
        return isinstance(entry, list | tuple) and len(entry) == 2

    if isinstance(value, list | tuple) and value and all(map(is_pair, value)):
        return [pair[0] for pair in value], [pair[1] for pair in value]
    if not is_pair(value) or any(isinstance(end, list | tuple | dict) for end in value):
        raise ValueError(
            f"Found {shown(value)}, but an interval is [lower, upper], or a list with one per row."
        )
    return value[0], value[1]


def _yes_or_no(value: Any) -> Any:
    word = str(value).lower()
    return {"true": "yes", "1": "yes", "false": "no", "0": "no"}.get(word, word)


_ENDS = {"at_least": 0, "above": 0, "at_most": 1, "below": 1}
_TEXTS, _LIMITS = adapter(Texts), adapter(dict[Text, Text])


def _choice(value: Any) -> Any:
    if not isinstance(value, dict):
        return _TEXTS.validate_python(value)
    if list(value) == ["between"] and isinstance(ends := value["between"], list) and len(ends) == 2:
        value = {"at_least": ends[0], "at_most": ends[1]}
    if not value or value.keys() - _ENDS.keys() or len({_ENDS[key] for key in value}) < len(value):
        raise ValueError(
            "A range is {between: [lower, upper]}, or has at_least or above, at_most or below, or both."
        )
    return _LIMITS.validate_python(value)


Choice = Annotated[
    list[str] | dict[str, str],
    Parsed(_choice, written=Text | list[Text] | dict[str, Text | list[Text]]),
]
MAY_BE_EMPTY = ("before", "end", "as_of")  # an empty cell is no gap: the unit has not failed, or has an end
Blank = Literal["yes", "no", "skip"]
OutcomeLabels = Annotated[Texts, Field(min_length=1)]
RoleValue = Annotated[Any, Parsed(_cells, written=Text | list[Text])]
Interval = Annotated[Any, Parsed(_interval, written=tuple[Text, Text] | list[tuple[Text, Text]])]
TruthSpec = Annotated[float | dict[str, float], Parsed(_truth, written=Number | dict[str, Number])]


class Simulation(Spec):
    truth: TruthSpec
    """The reported parameter."""
    n: Whole
    seed: Whole = 0


class Roles(Spec):
    """Inline, a role holds a number or one entry per row. With `file`, it holds a column name."""

    values: RoleValue = None
    """Raw observations."""
    n: RoleValue = None
    mean: RoleValue = None
    """The mean of the family's statistic."""
    tau: RoleValue = None
    """Its sum, in place of the mean."""
    sd: RoleValue = None
    """The sample's standard deviation, with divisor n - 1."""
    estimate: RoleValue = None
    """An estimate of a normal mean or, for lognormal, of a ratio."""
    se: RoleValue = None
    """Its standard error; for a ratio, that of its logarithm."""
    interval: Interval = None
    """In place of se, its 95% interval: [lower, upper], a list of those, or two column names."""
    successes: RoleValue = None
    trials: RoleValue = None
    demands: RoleValue = None
    events: RoleValue = None
    exposure: RoleValue = None
    failures: RoleValue = None
    time: RoleValue = None
    """Total time on test."""
    censored: RoleValue = None
    """Flags: true where the unit had not failed yet."""
    failed: RoleValue = None
    """Flags: true where the unit failed."""
    after: RoleValue = None
    """The age at the last inspection that the unit passed; 0 if there was none."""
    before: RoleValue = None
    """The age at the inspection that found it failed; empty for a survivor."""
    start: RoleValue = None
    """The date, or date and time, at which the unit entered service."""
    end: RoleValue = None
    """When it failed or was removed; empty if it is still running."""
    counts: dict[Text, RoleValue] | None = None
    """The count of each category."""


class DatasetSpec(Named, Roles):
    """Observations: typed in, summarised, read from a file or simulated."""

    file: Text | None = None
    """Text, a workbook or a SAS file, relative to the scenario file."""
    sheet: Text | None = None
    where: dict[Text, Choice] = {}
    """Keep the rows whose column holds this value, one of these, or one in a range: {at_least: 2020}."""
    as_of: RoleValue = None
    """The date at which the units without an end were still running, or a column of such dates."""
    dates: Literal["dmy", "mdy"] | None = None
    """Settles whether the day or the month comes first."""
    trend: RoleValue = None
    """A time for each row of counts, along which a trend is tested."""
    fractional: bool = False
    """Allows counts that are not whole, such as estimated demands."""
    decimal: Literal[",", "."] | None = None
    """Settles a file whose numbers could be read either way."""
    by: RoleValue = None
    """Analyse each group on its own. With a file, it may list several columns."""
    count: RoleValue = None
    """How many identical observations each row stands for. Beside a file, 1 ignores a column of counts."""
    success: OutcomeLabels | None = None
    """The label or labels in `values` that are a success."""
    failure: OutcomeLabels | None = None
    """The label or labels in `failed`, `censored` or a binomial's `values` that are a failure."""
    blank: Annotated[Blank, BeforeValidator(_yes_or_no, json_schema_input_type=Blank | bool)] | None = None
    """What an empty outcome means."""
    simulate: Simulation | None = None

    def roles(self) -> dict[str, Any]:
        return {role: value for role in Roles.model_fields if (value := getattr(self, role)) is not None}
