"""What to say about a dataset with many groups."""

import unicodedata
from typing import NamedTuple

import numpy as np

from luckreport.analysis.study import Study
from luckreport.numerics.arrays import Array

SHOWN_GROUPS = 36


class Overview(NamedTuple):
    component: str
    shown: Array  # rows, sorted by the primary prior's posterior
    grades: dict[str, tuple[int, int]]  # by prior: the numbers of strong and of mild conflicts


def lookalikes(study: Study) -> dict[str, list[str]]:
    """By dataset, the first names that differ only in case, spacing or a final stop: probably one group."""
    found = {}
    for name in study.groups:
        alike: dict[str, list[str]] = {}
        for group in study.scenario.datasets[name].group_names:
            key = "".join(unicodedata.normalize("NFKC", group).casefold().split()).rstrip(".")
            alike.setdefault(key, []).append(group)
        if names := next((names for names in alike.values() if len(names) > 1), None):
            found[name] = names
    return found


def overviews(study: Study) -> dict[str, Overview]:
    """By dataset. Of many groups, those shown are the most surprising, the lowest and the highest."""
    found, component = {}, study.components[0]
    fits = {prior: study.fit(prior, component) for prior in study.scenario.priors}
    primary = next(iter(fits.values()))
    for name, rows in study.groups.items():
        median = primary.estimates["median"].take(rows)
        order = rows[np.argsort(median.lower + median.upper, kind="stable")]
        if len(order) > SHOWN_GROUPS:
            strong = rows[primary.conflict.grade[rows] == "strong"]
            surprising = strong[np.argsort(primary.conflict.tail_upper[strong], kind="stable")][
                : SHOWN_GROUPS // 2
            ]
            others = order[~np.isin(order, surprising)]
            ends = (SHOWN_GROUPS - len(surprising)) // 2
            order = order[np.isin(order, [*surprising, *others[:ends], *others[-ends:]])]
        grades = {prior: fit.conflict.grade[rows] for prior, fit in fits.items()}
        counts = {
            prior: (int((g == "strong").sum()), int((g == "mild").sum()))
            for prior, g in grades.items()
            if g[0]
        }
        found[name] = Overview(component, order, counts)
    return found
