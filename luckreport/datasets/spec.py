"""A dataset as a scenario describes it."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator

from luckreport.fields import Named, Number, Spec, Text, Texts, Whole, parse_number, shown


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


Blank = Literal["yes", "no", "skip"]
OutcomeLabels = Annotated[Texts, Field(min_length=1)]
RoleValue = Annotated[Any, PlainValidator(_cells, json_schema_input_type=Text | list[Text])]
Interval = Annotated[
    Any, PlainValidator(_interval, json_schema_input_type=tuple[Text, Text] | list[tuple[Text, Text]])
]
TruthSpec = Annotated[
    float | dict[str, float], PlainValidator(_truth, json_schema_input_type=Number | dict[str, Number])
]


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
    counts: dict[Text, RoleValue] | None = None
    """The count of each category."""


class DatasetSpec(Named, Roles):
    """Observations: typed in, summarised, read from a file or simulated."""

    file: Text | None = None
    """Text, a workbook or a SAS file, relative to the scenario file."""
    sheet: Text | None = None
    where: dict[Text, Texts] = {}
    """Keep the rows whose column holds this value, or one of these."""
    decimal: Literal[",", "."] | None = None
    """Settles a file whose numbers could be read either way."""
    by: RoleValue = None
    """Analyse each group on its own."""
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
