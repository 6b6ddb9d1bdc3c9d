"""The Python interface: whole scenarios with `analyse`, and single sets with `model`."""

import html
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from luckreport import families
from luckreport.analysis.csv_text import csv_tables
from luckreport.analysis.tables import AnyStudy, columns, header, study_of, table_names
from luckreport.errors import LuckError, suggest
from luckreport.families import ConjugateFamily, Family
from luckreport.families.plugins import load_plugins
from luckreport.interactive.model import Model
from luckreport.interactive.stated import prior_alone, rectangles
from luckreport.numerics.arrays import array
from luckreport.scenario.load import load_config
from luckreport.scenario.load_plant import load_any
from luckreport.scenario.plant import Plant
from luckreport.scenario.spec import ConfigSpec

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from luckreport.report.kinds import AnyContext


class NoSuchName(LuckError, KeyError):
    """A mapping needs it to be a `KeyError`, which would print its advice in quotes."""

    __str__ = LuckError.__str__


class Figures(Mapping[str, "Figure"]):
    """A scenario's figures, named as their SVG files are. Each is made anew, of ordinary `Axes`."""

    def __init__(self, study: AnyStudy) -> None:
        from luckreport.figures import drawings

        self._drawings = drawings(study)

    def __getitem__(self, name: str) -> "Figure":
        if name not in self._drawings:
            raise NoSuchName(f"This scenario has no figure '{name}'. {suggest(str(name), self, 50)}")
        return self._drawings[name].figure()

    def __iter__(self) -> Iterator[str]:
        return iter(self._drawings)

    def __len__(self) -> int:
        return len(self._drawings)

    def __repr__(self) -> str:
        return f"Figures({', '.join(self)})"


class Tables(Mapping[str, "pd.DataFrame"]):
    """The tables that the workflow writes, by name. Each is computed when it is first used."""

    def __init__(self, study: AnyStudy) -> None:
        self._study = study

    def __getitem__(self, name: str) -> "pd.DataFrame":
        import pandas as pd  # slow to import, and the workflow does without it

        if name not in table_names(self._study) or not (table := columns(self._study, name)):
            raise NoSuchName(f"This scenario has no table '{name}'. {suggest(str(name), self, 50)}")
        return pd.DataFrame(table).infer_objects()

    def __iter__(self) -> Iterator[str]:
        return (name for name in table_names(self._study) if header(self._study, name))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"Tables({', '.join(self)})"


class Result:
    """An analysed scenario. A notebook shows it as its report, and `tables` holds its DataFrames."""

    def __init__(self, study: AnyStudy, author: str = "") -> None:
        self._study, self._author = study, author
        self.tables = Tables(study)

    def html(self) -> str:
        """The report, as one self-contained page."""
        return self._render("html").decode()

    def pdf(self) -> bytes:
        """The report, as a PDF."""
        return self._render("pdf")

    def docx(self) -> bytes:
        """The report, as a Word document."""
        return self._render("docx")

    @cached_property
    def figures(self) -> Figures:
        """By name, with those that the report leaves out for having little to show.

        >>> result = analyse({"family": "poisson", "priors": {"wide": {"n0": [1, 8], "y0": [2, 3]}}})
        >>> result.figures["cdf"].axes[0].get_xlabel()
        'Event rate'
        """
        return Figures(self._study)

    def figure(self, name: str) -> "Figure":
        return self.figures[name]

    @cached_property
    def _context(self) -> "AnyContext":
        from luckreport.figures import draw_all
        from luckreport.report.kinds import context_of

        return context_of(self._study, draw_all(self._study), csv_tables(self._study))

    def _render(self, kind: str) -> bytes:
        from luckreport.report.formats import render
        from luckreport.report.kinds import report_of

        return render(report_of(self._context, self._author, on_screen=kind == "html"), kind)

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe title="Report" style="{style}" srcdoc="{html.escape(self.html())}"></iframe>'

    def __repr__(self) -> str:
        scenario = self._study.scenario
        if isinstance(scenario, Plant):
            count = len({(own.dataset, own.group) for own in scenario.components})
            return f"Result({scenario.title!r}, components={count}, systems={list(scenario.systems)})"
        parts = f"priors={list(scenario.priors)}, datasets={list(scenario.datasets)}"
        return f"Result({scenario.title!r}, family={scenario.family.name!r}, {parts})"


def analyse(
    scenario: str | PathLike[str] | Mapping[str, Any],
    *,
    config: str | PathLike[str] | None = None,
    plugins: Iterable[str | PathLike[str]] = (),
) -> Result:
    """Analyse a scenario file, or a dict with the same keys.

    `config` is a project's `config.yaml`, for its defaults. A file in `config/scenarios/` takes those of
    its own project, so that the numbers equal the workflow's. `plugins` are Python files that define
    families; no other file is ever run. Raises `LuckError`, listing every fault, on bad input.

    >>> wide, games = {"n0": [1, 8], "y0": [0.7, 0.8]}, {"successes": 0, "trials": 16}
    >>> result = analyse({"family": "binomial", "priors": {"wide": wide}, "datasets": {"games": games}})
    >>> result.tables["conflict"][["prior", "distance", "grade"]]
      prior  distance    grade
    0  wide       0.7  partial
    """
    source = scenario if isinstance(scenario, Mapping) else Path(scenario)
    if (
        config is None
        and isinstance(source, Path)
        and source.absolute().parent.parts[-2:] == ("config", "scenarios")
    ):
        beside = source.absolute().parents[1] / "config.yaml"
        config = beside if beside.exists() else None
    settings = ConfigSpec() if config is None else load_config([Path(config)])
    return Result(study_of(load_any(source, settings, load_plugins(map(Path, plugins)))), settings.author)


def model(
    family: str | type[Family],
    *,
    parameter: str | None = None,
    known: Mapping[str, ArrayLike] | None = None,
    unit: str = "",
    **prior: Any,
) -> Model:
    """A prior or a set of priors, stated with the keys that it has in a scenario file.

    A range is a pair (lower, upper), or one value. In a plain rectangle, which has `n0`, `y0` and perhaps
    `sd0`, each value and each known constant may be a NumPy array. Data that are dates need a `unit` of time.

    >>> model("exponential", n0=(1, 8), y0=(15, 25)).update(n=2, mean=30).y()
    Bounds(lower=18., upper=28.333333)
    >>> model("exponential", inverse_gamma={"shape": 3, "scale": 40}).mean()
    Bounds(lower=20., upper=20.)
    """
    prior = {key: value for key, value in prior.items() if value is not None}
    kind = families.find(family) if isinstance(family, str) else family
    if {"n0", "y0"} <= prior.keys() <= {"n0", "y0", "sd0"} and issubclass(kind, ConjugateFamily):
        constants: dict[str, Any] = {key: array(value)[()] for key, value in (known or {}).items()}
        built = kind(parameter, constants)
        built.speak_of([], [], [], unit)
        return Model(built, rectangles(built, **prior))
    keys = {"family": kind.name, "parameter": parameter, "known": known or {}, "unit": unit}
    scenario = prior_alone(keys, prior, plugins={kind.name: kind})
    statement = ", ".join(f"{key}={reprlib.repr(value)}" for key, value in prior.items())
    return Model(
        scenario.family, scenario.priors["prior"], categories=tuple(scenario.categories), statement=statement
    )
