"""What the figures of a study share."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

import numpy as np

from luckreport.analysis.records import Keys
from luckreport.analysis.shown import Case
from luckreport.analysis.study import Study
from luckreport.figures.drawing import Drawing
from luckreport.numerics.arrays import Array
from luckreport.wording import phrases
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
    study: Study, *more: tuple[str, Style], priors: Iterable[str] | None = None, marked: bool = False
) -> Drawing:
    drawing, looks = Drawing(), styles(study)
    entries = [
        (study.scenario.label("priors", prior), looks[prior]) for prior in priors or study.shown.priors
    ]
    drawing.legend([*entries, *more], marked)
    return drawing


def of_row(study: Study, curves: Iterable[KeyedRecord], row: int, component: str = "") -> list[KeyedRecord]:
    """Those of the shown priors."""
    wanted = [Keys.of(study.rows, prior, row, component) for prior in study.shown.priors]
    return [curve for curve in curves if curve.keys in wanted]


def gathered(arrays: Iterable[Array | tuple[Array, ...]]) -> Array:
    """All their values in one run."""
    return np.concatenate([np.zeros(0), *map(np.ravel, arrays)])


def steps(start: Array, stop: Array, *heights: Array) -> list[Array]:
    """The corners of step functions that keep each height from `start` to `stop`."""
    return [np.column_stack([start, stop]).ravel(), *(np.repeat(height, 2) for height in heights)]


def small_multiples(study: Study) -> tuple[list[tuple[Case, str]], list[list[str]], int]:
    """One panel per case and prior, as many as fit on a page: those pairs, their titles, and the columns."""
    pairs: list[tuple[Case, str]] = []
    for case in study.shown.cases:
        own = [(case, prior) for prior in study.shown.priors_of(case.row)]
        if len(pairs) + len(own) > MOST_PANELS:
            break
        pairs += own
    several_priors, several_cases = len(study.scenario.priors) > 1, len(study.cases) > 1
    titles = []
    for case, prior in pairs:
        title = [study.scenario.label("priors", prior)] if several_priors or not several_cases else []
        titles.append([*title, phrases.case_name(study, case)] if several_cases else title)
    most_priors = max(len(study.shown.priors_of(case.row)) for case, _ in pairs)
    return pairs, titles, min(most_priors, 4) if most_priors > 1 else 0
