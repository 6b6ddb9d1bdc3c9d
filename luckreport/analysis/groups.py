"""What to say about a dataset with many groups."""

import unicodedata
from typing import NamedTuple

import numpy as np

from luckreport.analysis import checks, verdicts
from luckreport.analysis.study import Study
from luckreport.inference.checks.dispersion import Spread
from luckreport.inference.conflict import Grade
from luckreport.numerics.arrays import Array, array

SHOWN_GROUPS = 36


class ConflictTally(NamedTuple):
    """The groups that conflict with one prior, as rows, the most surprising first."""

    graded: int  # how many groups could have
    strong: Array
    partial: Array


class Overview(NamedTuple):
    component: str  # of categories, the one in which the groups differ most clearly
    check: Spread | None  # of whether they differ, allowing for that choice
    shown: Array  # rows, sorted by the posterior under their primary prior
    extremes: tuple[int, int] | None  # the rows with the lowest and the highest estimate, over all priors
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


def _clearest(study: Study, dataset: str) -> tuple[str, Spread | None]:
    """By Bonferroni's rule. A p-value at the floor of its simulation may be far smaller, and so stays."""
    every = {part: study.get(checks.group_checks)[dataset, part] for part in study.components}
    if not (tested := {part: check for part, check in every.items() if check}):
        return study.components[0], None
    part, check = min(tested.items(), key=lambda item: (item[1].p_more, -item[1].ratio))
    if len(tested) > 2 and check.p_more * (check.replicates + 1) > 1.5:  # two categories make one test
        check = check._replace(p_more=min(1.0, len(tested) * check.p_more))
    return part, check


def _extremes(study: Study, rows: Array, component: str) -> tuple[int, int] | None:
    """By the middle of each group's range. None unless two groups have finite estimates."""
    ends = array([study.fit(prior, component).estimate.ends[:, rows] for prior in study.scenario.priors])
    middle = np.fmin.reduce(ends[:, 0]) + np.fmax.reduce(ends[:, 1])
    in_order = rows[np.isfinite(middle)][np.argsort(middle[np.isfinite(middle)], kind="stable")]
    return (int(in_order[0]), int(in_order[-1])) if len(in_order) > 1 else None


def overviews(study: Study) -> dict[str, Overview]:
    """By dataset. Of many groups, those shown fail a question, conflict, or are the lowest or highest."""
    by_dataset, middle = {}, np.empty(len(study.rows))
    for name, rows in study.rows.groups.items():
        component, check = _clearest(study, name)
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
        by_dataset[name] = Overview(component, check, order, _extremes(study, rows, component), tallies)
    return by_dataset
