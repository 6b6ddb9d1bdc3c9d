"""What the parts of this report are written from."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from luckreport.analysis.plant.components import Summary, estimates
from luckreport.analysis.plant.notable import examples
from luckreport.analysis.plant.study import PlantStudy
from luckreport.analysis.plant.systems import outcomes
from luckreport.figures.picture import Picture
from luckreport.report.blocks import Run, Text
from luckreport.report.context import Context, ReportContext, estimate_text
from luckreport.report.language import label, listing
from luckreport.scenario.plant import Plant
from luckreport.wording import plant as words
from luckreport.wording import rounding
from luckreport.wording.amounts import PLAIN, Amounts


class PlantContext(Context):
    scenario: Plant

    def __init__(self, study: PlantStudy, pictures: dict[str, Picture], tables: dict[str, bytes]) -> None:
        super().__init__(study.scenario, pictures, tables)
        self.study, self.components = study, study.scenario.components
        self.estimates, self.outcomes = study.get(estimates), study.get(outcomes)
        self.has_data = any(own.sample for own in self.components)
        part = "group" if study.scenario.priors else "component"
        self._vocabulary |= {"part": part, "parts": f"{part}s"}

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

    @cached_property
    def example(self) -> ReportContext:
        """Where there are questions, all groups have one family, so any has the words for them."""
        return self.of_example(self.components[0].prior_name)

    def section_of(self, kind: str) -> str:
        """The section of the scenario in which its priors, or its datasets, are named."""
        return kind if self.scenario.priors else "components"


def estimate_words(summary: Summary, place: int, written: Amounts = PLAIN) -> str:
    (lower, upper), width = summary.estimate[:, place], np.ptp(summary.central[:, place])
    if not np.isfinite(lower):
        return estimate_text(written, lower, upper, np.inf)
    return written.unit.after(rounding.small_span(lower, upper, width))
