"""What the parts of this report are written from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from luckreport.analysis.plant.components import Summary, estimates
from luckreport.analysis.plant.notable import examples
from luckreport.analysis.plant.study import PlantStudy
from luckreport.analysis.plant.systems import outcomes
from luckreport.figures.picture import Picture
from luckreport.report.blocks import Figure, Inline, Run, Table, Text
from luckreport.report.context import ReportContext, estimate_text, figure, table
from luckreport.report.language import label, listing, say
from luckreport.wording import plant as words
from luckreport.wording import rounding
from luckreport.wording.amounts import PLAIN, Amounts


@dataclass
class PlantContext:
    study: PlantStudy
    pictures: dict[str, Picture]
    tables: dict[str, bytes]  # as CSV

    def __post_init__(self) -> None:
        self.scenario = plant = self.study.scenario
        self.components = plant.components
        self.estimates, self.outcomes = self.study.get(estimates), self.study.get(outcomes)
        self.level = rounding.percent(plant.levels[0])
        self.has_data = any(own.sample for own in self.components)
        self._vocabulary: dict[str, Inline] = {
            "level": self.level,
            "alpha": rounding.exact(plant.alpha),
            "part": "group" if plant.priors else "component",
            "parts": "groups" if plant.priors else "components",
        }

    def say(self, key: str, /, **slots: Inline) -> Text:
        return say(key, **(self._vocabulary | slots))

    @cached_property
    def places(self) -> dict[str, int]:
        """By the name of a component."""
        return {own.name: place for place, own in enumerate(self.components)}

    @cached_property
    def is_set(self) -> list[bool]:
        return [not own.prior.is_single for own in self.components]

    def name(self, place: int) -> Run:
        return label(words.name_of(self.scenario, self.components[place]))

    def names(self, components: Iterable[str], most: int = 4) -> Text:
        return listing([self.name(self.places[name]) for name in components], most)

    def estimate(self, summary: Summary, place: int, with_unit: bool = False) -> str:
        written = words.amounts_of(self.components[place].family) if with_unit else PLAIN
        return estimate_words(summary, place, written)

    def of_example(self, prior: str) -> ReportContext:
        """For the sentences that an ordinary report has about the first component with this prior."""
        ctx = ReportContext(self.study.get(examples)[prior].study, {}, {})
        ctx.amounts = words.amounts_of(ctx.family)
        if ctx.guesses.amounts.is_percent:
            ctx.guesses = ctx.guesses._replace(amounts=ctx.amounts)
        return ctx

    def figure(self, name: str, kind: str, source: str = "", **slots: Inline) -> Iterator[Figure]:
        if name in self.pictures:
            yield figure(self.pictures[name], kind, self._source(source), **(self._vocabulary | slots))

    def table(
        self, caption: Text, header: Sequence[str], rows: Sequence[Sequence[Inline]], source: str, labels: int
    ) -> Table:
        return table(caption, header, rows, labels, self._source(source))

    def _source(self, name: str) -> str:
        return f"{name}.csv" if name in self.tables else ""


def estimate_words(summary: Summary, place: int, written: Amounts = PLAIN) -> str:
    (lower, upper), width = summary.estimate[:, place], np.ptp(summary.central[:, place])
    if not np.isfinite(lower):
        return estimate_text(written, lower, upper, np.inf)
    return written.unit.after(rounding.small_span(lower, upper, np.nan_to_num(width, nan=np.inf)))
