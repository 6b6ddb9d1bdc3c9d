"""What the figures of a study share."""

import hashlib
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from luckreport.analysis.axes import parameter_ranges
from luckreport.analysis.records import Keys
from luckreport.analysis.shown import Case
from luckreport.analysis.study import Study
from luckreport.families import BaseFamily
from luckreport.figures.drawing import Drawing, Page
from luckreport.figures.scale import Scale
from luckreport.numerics.arrays import Array, array
from luckreport.wording import amounts, phrases
from luckreport.wording.styles import Style, style_of

MOST_PANELS = 16
Drawn = Iterator[tuple[str, Drawing]]  # figures with their names


class Keyed(Protocol):
    @property
    def keys(self) -> Keys: ...


KeyedRecord = TypeVar("KeyedRecord", bound=Keyed)


def figure_name(kind: str, *names: str) -> str:
    """A file name, and an anchor, that is safe everywhere and differs for different names."""
    parts = [kind]
    for name in filter(None, names):
        safe = re.sub(r"[^a-z0-9_]+", "_", name.lower())[:40]
        parts.append(safe if safe == name else f"{safe}_{hashlib.sha256(name.encode()).hexdigest()[:6]}")
    return "-".join(parts)


def styles(study: Study) -> dict[str, Style]:
    return {prior: style_of(i) for i, prior in enumerate(study.scenario.priors)}


def with_legend(
    study: Study, page: Page, priors: Iterable[str], *more: tuple[str, Style], marked: bool = False
) -> Drawing:
    drawing, looks = Drawing(page), styles(study)
    entries = [(study.scenario.label("priors", prior), looks[prior]) for prior in dict.fromkeys(priors)]
    if entries or more:
        drawing.legend([*entries, *more], marked)
    return drawing


def parameter_scale(study: Study, component: str) -> Scale:
    """The one axis on which all curves of this parameter are compared."""
    scale = Scale(phrases.parameter_axis(study.scenario), *study.get(parameter_ranges)[component])
    return scale.showing(study.get(amounts.of_parameter))


@dataclass(frozen=True)
class _GuessScale(Scale):
    """An axis of y that is laid out and labelled by the best guesses."""

    family: BaseFamily = field(kw_only=True)

    def _guesses(self, y: ArrayLike) -> Array:
        return self.family.guess_of(np.maximum(array(y), 0))

    @property
    def _even(self) -> Scale:
        return Scale("", float(self._guesses(self.lower)), float(self._guesses(self.upper)), self.log)

    def share(self, values: ArrayLike) -> Array:
        return self._even.share(self._guesses(values))

    def value(self, share: float) -> float:
        return float(self.family.y_of_guess(max(self._even.value(share), 0)))

    def _candidates(self, count: int) -> list[float]:
        guesses = self._even._candidates(count)
        return [float(self.family.y_of_guess(guess)) for guess in guesses if guess >= 0]

    def tick_label(self, value: float) -> str:
        return super().tick_label(float(f"{self.family.guess_of(value):.10g}"))


def y_scale(study: Study, scale: Scale) -> Scale:
    """An axis of y, written as the report writes it."""
    if (family := study.family).y_is_readable:
        return scale.showing(amounts.of_statistic(study))
    label = phrases.axis("best guess", family.unit.plural)
    return _GuessScale(label, scale.lower, scale.upper, scale.log, family=family)


def by_view(study: Study, curves: Iterable[KeyedRecord]) -> dict[tuple[Case, str], KeyedRecord]:
    """By the case and the prior that each is about."""
    return {
        (
            Case(curve.keys.row(study.rows), str(curve.keys.dataset), curve.keys.component),
            curve.keys.prior,
        ): curve
        for curve in curves
    }


def gathered(arrays: Iterable[Array | tuple[Array, ...]]) -> Array:
    """All their values in one run."""
    return np.concatenate([np.zeros(0), *map(np.ravel, arrays)])


def steps(start: Array, stop: Array, *heights: Array) -> list[Array]:
    """The corners of step functions that keep each height from `start` to `stop`."""
    return [np.column_stack([start, stop]).ravel(), *(np.repeat(height, 2) for height in heights)]


class View(NamedTuple):
    """What one panel compares."""

    case: Case
    priors: list[str]
    title: list[str]


class Views(NamedTuple):
    """The panels of one figure."""

    panels: list[View]
    columns: int  # 0 leaves it to the layout
    is_whole: bool  # no prior or dataset was left out for room

    @property
    def titles(self) -> list[list[str]]:
        return [view.title for view in self.panels]

    def drawing(self, study: Study, page: Page, *more: tuple[str, Style], marked: bool = False) -> Drawing:
        """With a legend of the priors that no title names."""
        unnamed = (prior for view in self.panels if len(view.title) == 1 for prior in view.priors)
        drawing = with_legend(study, page, unnamed, *more, marked=marked)
        drawing.record(left_out=not self.is_whole)
        return drawing


def views(
    study: Study,
    cases: Sequence[Case],
    drawable: Container[tuple[Case, str]],
    most_together: int = 3,
    most_panels: int = MOST_PANELS,
) -> Views:
    """A panel for each case, or for each of its priors if they are too many to tell apart in one.

    Only the `drawable` pairs of a case and a prior count.
    """
    priors = {case: [p for p in study.shown.priors_of(case.row) if (case, p) in drawable] for case in cases}
    cases = [case for case in cases if priors[case]]
    widest = max(map(len, priors.values()), default=0)
    apart = widest > most_together
    kept = study.shown.foremost(cases, max(most_panels // (widest if apart else 1), 1))
    panels = []
    for case in kept:
        name = phrases.case_name(study, case)
        if apart:
            panels += [View(case, [p], [study.scenario.label("priors", p), name]) for p in priors[case]]
        else:
            panels.append(View(case, priors[case], [name]))
    all_shown = len(study.shown.cases) == len(study.cases) and len(study.shown.priors) == len(
        study.scenario.priors
    )
    return Views(panels, min(widest, 4) if apart and widest > 1 else 0, all_shown and kept == cases)


def has_set(study: Study) -> bool:
    """Whether any prior that is shown has more than one member."""
    return not all(study.fit(prior, study.components[0]).prior.is_single for prior in study.shown.priors)
