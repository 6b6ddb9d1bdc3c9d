"""What to say about a dataset with many groups."""

import unicodedata
from typing import NamedTuple

import numpy as np

from luckreport.analysis import verdicts
from luckreport.analysis.study import Study
from luckreport.inference.conflict import Grade
from luckreport.numerics.arrays import Array

SHOWN_GROUPS = 36


class ConflictTally(NamedTuple):
    """The groups that conflict with one prior, as rows, the most surprising first."""

    graded: int  # how many groups could have
    strong: Array
    partial: Array


class Overview(NamedTuple):
    component: str
    shown: Array  # rows, sorted by the posterior under their primary prior
    tallies: dict[tuple[str, str], ConflictTally]  # by (prior, component), where the prior is graded


def lookalikes(study: Study) -> dict[str, list[str]]:
    """By dataset, the first names that differ only in case, spacing or a final stop: probably one group."""
    by_dataset = {
        name: lookalike_names(study.scenario.datasets[name].group_names) for name in study.rows.groups
    }
    return {name: names for name, names in by_dataset.items() if names}


def lookalike_names(groups: list[str]) -> list[str]:
    alike: dict[str, list[str]] = {}
    for group in groups:
        key = "".join(unicodedata.normalize("NFKC", group).casefold().split()).rstrip(".")
        alike.setdefault(key, []).append(group)
    return next((names for names in alike.values() if len(names) > 1), [])


def _tallies(study: Study, groups: Array) -> dict[tuple[str, str], ConflictTally]:
    tallies = {}
    for prior, component, fit, rows in study.fits_at(groups):
        rows = rows[np.argsort(fit.surprise[rows], kind="stable")]
        grades = fit.grade[rows]
        if graded := int(np.count_nonzero(grades != Grade.UNGRADED)):
            strong, partial = rows[grades == Grade.STRONG], rows[grades == Grade.PARTIAL]
            tallies[prior, component] = ConflictTally(graded, strong, partial)
    return tallies


def _notable(order: Array, singled_out: list[Array]) -> Array:
    """At most half from the lists that are singled out, taking turns; then the lowest and the highest."""
    half = SHOWN_GROUPS // 2
    in_turn = [int(rows[place]) for place in range(half) for rows in singled_out if place < len(rows)]
    chosen = list(dict.fromkeys(in_turn))[:half]
    others = order[~np.isin(order, chosen)]
    ends = (SHOWN_GROUPS - len(chosen)) // 2
    return np.asarray(order[np.isin(order, [*chosen, *others[:ends], *others[-ends:]])])


def overviews(study: Study) -> dict[str, Overview]:
    """By dataset. Of many groups, those shown fail a question, conflict, or are the lowest or highest."""
    by_dataset, component = {}, study.components[0]
    middle = np.empty(len(study.rows))
    for name, rows in study.rows.groups.items():
        for prior in study.scenario.priors:
            led = study.rows.led_by(prior, rows)
            median = study.fit(prior, component).estimates["median"].take(led)
            middle[led] = median.lower + median.upper
        order, tallies = rows[np.argsort(middle[rows], kind="stable")], _tallies(study, rows)
        if len(order) > SHOWN_GROUPS:
            failing = [
                np.concatenate([shortfall.not_met, shortfall.undecided, shortfall.unanswered])
                for (_, dataset), shortfall in study.get(verdicts.shortfalls).items()
                if dataset == name and shortfall.hidden
            ]
            order = _notable(order, failing + [tally.strong for tally in tallies.values()])
        by_dataset[name] = Overview(component, order, tallies)
    return by_dataset
