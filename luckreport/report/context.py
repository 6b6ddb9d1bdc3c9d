"""What the parts of a scenario's report are written from, and the names and numbers that they share."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import SupportsFloat

import numpy as np

from luckreport.analysis.fit import Fit, Interval
from luckreport.analysis.plane import Plane
from luckreport.analysis.shown import Case
from luckreport.analysis.study import Study
from luckreport.figures.picture import Picture
from luckreport.inference.conflict import Grade
from luckreport.inference.verdict import Verdict
from luckreport.report.blocks import Blocks, Figure, Inline, Run, Table, Text, joined, paragraph, plain
from luckreport.report.language import entry, filled, label, listing, say
from luckreport.scenario.items import Scenario
from luckreport.scenario.plant import Plant
from luckreport.search.bounds import Bounds
from luckreport.wording import amounts, phrases, rounding
from luckreport.wording.amounts import Amounts
from luckreport.wording.styles import style_of

MOST_ROWS = 100
CLASHES = (Grade.STRONG, Grade.PARTIAL)
TONES: dict[str, str] = {
    Verdict.MET: "good",
    Verdict.UNDECIDED: "warn",
    Verdict.NOT_MET: "bad",
    Grade.PARTIAL: "warn",
    Grade.STRONG: "bad",
}


class Context:
    """What is common to the report on an ordinary scenario and that on one of components."""

    def __init__(
        self, scenario: Scenario | Plant, pictures: dict[str, Picture], tables: dict[str, bytes]
    ) -> None:
        """`tables` are CSV text."""
        self.scenario, self.pictures, self.tables = scenario, pictures, tables
        self.level = rounding.percent(scenario.levels[0])
        self._vocabulary: dict[str, Inline] = {"level": self.level, "alpha": rounding.exact(scenario.alpha)}

    def say(self, key: str, /, **slots: Inline) -> Text:
        """Every sentence may use the scenario's own words, as `_vocabulary` lists them."""
        return filled(key, self._vocabulary | slots)

    def named(self, section: str, name: str) -> Run:
        """An item of the scenario, by its label."""
        return label(self.scenario.label(section, name))

    def figure(self, name: str, kind: str, source: str = "", **slots: Inline) -> Iterator[Figure]:
        """Nothing, if it was not drawn. `kind` is its table in `sentences/figures.toml`."""
        if name in self.pictures:
            yield figure(self.pictures[name], kind, self.source(source), **(self._vocabulary | slots))

    def table(
        self,
        caption: Text,
        header: Sequence[str],
        rows: Sequence[Sequence[Inline]],
        source: str,
        labels: int = 2,
    ) -> Table:
        return table(caption, header, rows, labels, self.source(source))

    def source(self, name: str) -> str:
        """The file that holds a table."""
        return f"{name}.csv" if name in self.tables else ""

    def note(self, section: str, name: str) -> Blocks:
        if note := self.scenario.notes.get((section, name)):
            yield paragraph(note, small=True)


class ReportContext(Context):
    scenario: Scenario

    def __init__(self, study: Study, pictures: dict[str, Picture], tables: dict[str, bytes]) -> None:
        super().__init__(study.scenario, pictures, tables)
        self.study, self.family = study, study.family
        self.amounts = study.get(amounts.of_parameter)
        self.guesses = study.get(amounts.guesses)
        self.interval: str = entry(f"common.interval.{study.interval}")
        self.has_data = bool(study.rows.pooled)
        self._order = {prior: i for i, prior in enumerate(self.scenario.priors)}
        self._vocabulary |= {
            "parameter": self.family.parameter.words,
            "guessed": self.guesses.words,
            "observed": phrases.observed_words(self.scenario),
            "observations": self.family.n_words,
            "event": self.family.event.singular,
            "events": self.family.event.plural,
            "family": self.family.name.replace("_", " "),
            "axis": phrases.parameter_axis(self.scenario),
            "interval": self.interval,
            "stage": "posterior" if self.has_data else "prior",
            "average": self.family.estimated_by,
        }

    def source(self, name: str) -> str:
        """The leading rows of grouped data are in the table's pooled twin."""
        rows = self.study.rows
        is_pooled = any(rows.pooled[dataset] in rows.leading for dataset in rows.groups)
        return (is_pooled and super().source(f"pooled_{name}")) or super().source(name)

    # Names

    def prior_name(self, prior: str) -> Run:
        return label(self.scenario.label("priors", prior))

    def prior_names(self, priors: Iterable[str], word: str = "and") -> Text:
        return listing([self.prior_name(prior) for prior in dict.fromkeys(priors)], word=word)

    def row_name(self, row: int) -> Run:
        return label(phrases.row_name(self.study, row))

    def case_name(self, case: Case) -> Run:
        return label(phrases.case_name(self.study, case))

    def group_names(self, rows: Iterable[int]) -> Text:
        return listing([label(self.study.rows.group[row]) for row in rows])

    def size(self, number: str) -> str:
        """Such as "12 games": a size of data, or what a prior is worth."""
        return self.family.size_noun.after(number)

    # Cells of tables

    def prior_cell(self, prior: str) -> Run:
        return Run(self.scenario.label("priors", prior), swatch=style_of(self._order[prior]).colour)

    def _name_cells(
        self, name: str, is_only: bool, priors: Sequence[str]
    ) -> Iterator[tuple[list[Inline], str]]:
        """Data are named in their first row, and not at all if there are no others."""
        for place, prior in enumerate(priors):
            yield ["" if place or is_only else name, self.prior_cell(prior)], prior

    def pairs(
        self, cases: Sequence[Case] | None = None, where: Callable[[Fit], object] = bool
    ) -> Iterator[tuple[list[Inline], Fit, Case, str]]:
        """Each case under each of its priors whose fit passes `where`, with the two cells that name it."""
        for case in self.study.cases if cases is None else cases:
            fits = {
                prior: self.study.fit(prior, case.component) for prior in self.study.rows.priors_of(case.row)
            }
            name, priors = phrases.case_name(self.study, case), [p for p, fit in fits.items() if where(fit)]
            for names, prior in self._name_cells(name, self.is_only(case.row, case.component), priors):
                yield names, fits[prior], case, prior

    def planes(self) -> Iterator[tuple[list[Inline], Plane, Case, str]]:
        """The same, for the sets that lie in the (n, y) plane."""
        for names, fit, case, prior in self.pairs(where=lambda fit: fit.plane):
            if fit.plane:
                yield names, fit.plane, case, prior

    def by_dataset(self) -> Iterator[tuple[list[Inline], Case, str]]:
        """The same, for results that are about all categories together."""
        rows = self.study.rows
        for row in rows.reported:
            name = phrases.row_name(self.study, row)
            for names, prior in self._name_cells(name, self.is_only(row), rows.priors_of(row)):
                yield names, Case(row, rows.dataset[row], ""), prior

    def is_only(self, row: int, component: str = "") -> bool:
        """Whether a result for this row needs no name, since nothing else could be meant."""
        rows = self.study.rows
        return rows.reported == [row] and not rows.groups and not component

    def about(self, row: int, text: Text) -> Text:
        """A result, led by the name of its data and, if they meet only some, by their priors."""
        priors = self.study.rows.priors_of(row)
        if self.is_only(row) and len(priors) == len(self.scenario.priors):
            return text
        key = "common.about_under" if len(priors) < len(self.scenario.priors) else "common.about"
        return say(key, name=self.row_name(row), priors=self.prior_names(priors), text=text)

    def estimate_text(self, fit: Fit, row: int, quantity: str = "") -> str:
        bounds = (fit.estimates[quantity] if quantity else fit.estimate).take(row)
        return estimate_text(self.amounts.bare, bounds.lower, bounds.upper, width_of(fit, row))

    def interval_text(self, fit: Fit, row: int, kind: Interval | None = None, level: int = 0) -> str:
        """By default, of the kind by which the scenario's priors are compared."""
        bounds = fit.intervals[kind or fit.headline][level].take(row)
        if kind is Interval.PREDICTIVE:
            return self.prediction_text(bounds)
        return self.amounts.bare.span(bounds.lower, bounds.upper)

    def prediction_text(self, bounds: Bounds) -> str:
        whole = self.family.discrete and np.isfinite(bounds.upper)
        return (rounding.stated if whole else rounding.span)(bounds.lower, bounds.upper)


def figure(picture: Picture, kind: str, source: str = "", **slots: Inline) -> Figure:
    """Its caption explains just those features that the picture has."""
    features = [key for key in entry(f"figures.{kind}") if key == "caption" or key in picture.shows]
    caption = [say(f"figures.{kind}.{key}", **slots) for key in features]
    if "left_out" in picture.shows:
        caption.append(say("figures.left_out"))
    return Figure(picture, joined(caption), plain(say(f"figures.{kind}.alt", **slots)), source)


def table(
    caption: Text, header: Sequence[str], rows: Sequence[Sequence[Inline]], labels: int = 2, source: str = ""
) -> Table:
    """Cut to a readable length, and without columns that are empty throughout."""
    if len(rows) > MOST_ROWS:
        caption = joined([caption, say("common.first_rows", shown=str(MOST_ROWS), count=f"{len(rows):,}")])
    made = Table(caption, header, rows[:MOST_ROWS], labels, source).without_empty_columns()
    has_long_names = made.header[0] == "Data" and any(len(plain(row[0])) > 24 for row in made.rows)
    return made.banded() if has_long_names else made


def graded(word: str, of_system: bool = False) -> Run:
    """A verdict or a grade of conflict."""
    return Run(phrases.verdict(word, of_system), tone=TONES.get(word, ""))


def worst_tone(words: Iterable[str]) -> str:
    """Of some verdicts or grades."""
    tones = {TONES.get(word) for word in words}
    return next((tone for tone in ("bad", "warn", "good") if tone in tones), "")


def width_of(fit: Fit, row: int) -> float:
    """What digits are chosen against: the width of the union of intervals."""
    with np.errstate(invalid="ignore"):
        return float(np.nan_to_num(fit.union.upper[row] - fit.union.lower[row], nan=np.inf))


def y_width(fit: Fit, row: int) -> float:
    """The same for values of the statistic: some ten standard errors of the sample mean."""
    return float(np.nan_to_num(10 * fit.standard_error[row])) or np.inf


def estimate_text(written: Amounts, lower: SupportsFloat, upper: SupportsFloat, width: float) -> str:
    if math.isnan(lower):
        return "improper"
    return "not finite" if math.isinf(lower) and math.isinf(upper) else written.span(lower, upper, width)
