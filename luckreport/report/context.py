"""What the sections of a scenario's report are written from, and the cells that they share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from luckreport.analysis.fit import Fit, Interval
from luckreport.analysis.plane import Plane
from luckreport.analysis.shown import Case
from luckreport.analysis.study import Study
from luckreport.inference.conflict import Grade
from luckreport.inference.verdict import Verdict
from luckreport.numerics.arrays import Array
from luckreport.priors.region import PriorSet
from luckreport.report.blocks import Block, Figure, Inline, Run, Table, paragraph
from luckreport.search.bounds import Bounds, Member
from luckreport.wording import phrases, rounding
from luckreport.wording.styles import style_of

Section = Iterator[Block]
MOST_ROWS = 100
_TONES: dict[str, str] = {
    Verdict.MET: "good",
    Verdict.UNDECIDED: "warn",
    Verdict.NOT_MET: "bad",
    Grade.PARTIAL: "warn",
    Grade.STRONG: "bad",
}


@dataclass
class ReportContext:
    study: Study
    figures: dict[str, bytes]
    tables: dict[str, bytes]  # as CSV

    def __post_init__(self) -> None:
        self.scenario, self.family = self.study.scenario, self.study.family
        self.level = rounding.percent(self.scenario.levels[0])
        self.interval = phrases.INTERVALS[self.study.interval]
        self._order = {prior: i for i, prior in enumerate(self.scenario.priors)}

    def figure(self, name: str, alt: str, caption: str) -> Section:
        if name in self.figures:
            yield Figure(self.figures[name], caption, alt)

    def prior_name(self, prior: str) -> str:
        return self.scenario.label("priors", prior)

    def prior_cell(self, prior: str) -> Run:
        return Run(self.prior_name(prior), swatch=style_of(self._order[prior]).colour)

    def pairs(self, cases: Sequence[Case] | None = None) -> Iterator[tuple[list[Inline], Fit, Case, str]]:
        """Each case under each of its priors, with the two cells that name it."""
        for case in self.study.cases if cases is None else cases:
            for i, prior in enumerate(self.study.rows.priors_of(case.row)):
                names: list[Inline] = [
                    "" if i else phrases.case_name(self.study, case),
                    self.prior_cell(prior),
                ]
                yield names, self.study.fit(prior, case.component), case, prior

    def planes(self) -> Iterator[tuple[list[Inline], Plane, Case, str]]:
        """The same, for the sets that lie in the (n, y) plane. The first of each case names it."""
        named = set()
        for (_, prior_cell), fit, case, prior in self.pairs():
            if fit.plane:
                yield (
                    ["" if case in named else phrases.case_name(self.study, case), prior_cell],
                    fit.plane,
                    case,
                    prior,
                )
                named.add(case)

    def by_dataset(self) -> Iterator[tuple[list[Inline], Case, str]]:
        """The same, for results that are about all categories together."""
        for row in self.study.rows.reported:
            for i, prior in enumerate(self.study.rows.priors_of(row)):
                yield (
                    ["" if i else phrases.row_name(self.study, row), self.prior_cell(prior)],
                    Case(row, self.study.rows.dataset[row], ""),
                    prior,
                )

    def note(self, section: str, name: str) -> Section:
        if note := self.scenario.notes.get((section, name)):
            yield paragraph(note, small=True)


def table(caption: str, header: Sequence[str], rows: Sequence[Sequence[Inline]], labels: int = 2) -> Table:
    """Cut to a readable length, and without columns that are empty throughout."""
    if len(rows) > MOST_ROWS:
        caption += f" The first {MOST_ROWS} of {len(rows):,} rows are shown; the CSV tables have all."
    made = Table(caption, header, rows[:MOST_ROWS], labels).without_empty_columns()
    return (
        made.banded() if header[0] == "Data" and any(len(row[0].text) > 24 for row in made.cells()) else made
    )


def graded(word: str) -> Run:
    """A verdict or a grade of conflict."""
    return Run(phrases.VERDICTS.get(word, word), tone=_TONES.get(word, ""))


def width_of(fit: Fit, row: int) -> float:
    """What digits are chosen against: the width of the union of intervals."""
    with np.errstate(invalid="ignore"):
        return float(np.nan_to_num(fit.union.upper[row] - fit.union.lower[row], nan=np.inf))


def y_width(fit: Fit, row: int) -> float:
    """The same for values of the statistic: some ten standard errors of the sample mean."""
    return float(np.nan_to_num(10 * fit.standard_error[row])) or np.inf


def estimate_text(fit: Fit, row: int, quantity: str = "mean") -> str:
    bounds = fit.estimates[quantity].take(row)
    if np.isnan(bounds.lower):
        return "improper"
    if np.isinf(bounds.lower):
        return "not finite"
    return rounding.span(bounds.lower, bounds.upper, width_of(fit, row))


def interval_text(fit: Fit, row: int, kind: Interval | None = None, level: int = 0) -> str:
    """By default, of the kind by which the scenario's priors are compared."""
    counts = kind is Interval.PREDICTIVE and fit.family.discrete
    return span_text(fit.intervals[kind or fit.headline][level].take(row), counts)


def span_text(bounds: Bounds, counts: bool) -> str:
    whole = counts and np.isfinite(bounds.upper)
    return rounding.stated(bounds.lower, bounds.upper) if whole else rounding.span(bounds.lower, bounds.upper)


def strength_of(n0: float | Array, prior: PriorSet) -> float:
    """A member's n0, with 0 in place of the tiny one that stands in for that limit."""
    return 0.0 if prior.n0.lower == 0 and n0 < 1e-12 * prior.n0.upper else float(n0)


def member_words(member: Member, prior: PriorSet) -> str:
    if not prior.is_conjugate:
        stated = {name: value for name, value in member.items() if name != "tau0" and not np.isnan(value)}
        return ", ".join(
            f"{name.replace('_', ' ')} = {rounding.brief(value)}" for name, value in stated.items()
        )
    n0 = strength_of(member.n0, prior)
    parts = ["n₀ → 0" if n0 == 0 < member.n0 else f"n₀ = {rounding.brief(n0)}"]
    if np.isnan(member.y0):
        parts.append(f"τ₀ = {rounding.brief(member.tau0)}")
    else:
        parts.append(f"y₀ = {rounding.brief(member.y0, 10 * np.nan_to_num(np.ptp(prior.y0)))}")
    if "sd0" in member:
        parts.append(f"sd₀ = {rounding.brief(member.sd0)}")
    further = (name for name in member if name not in ("n0", "y0", "tau0", "sd0"))
    return ", ".join([*parts, *(f"{name} = {rounding.brief(member[name])}" for name in further)])
