"""Which components a report tells of, when it has no room for all."""

import numpy as np

from luckreport.analysis import overall
from luckreport.analysis.plant.components import estimates
from luckreport.analysis.plant.study import Batch, PlantStudy
from luckreport.inference.conflict import Grade
from luckreport.numerics.arrays import Array, array

_TOLD_PRIORS = 12


def middles(ends: Array) -> Array:
    return array(ends.mean(axis=0))


def changes(study: PlantStudy) -> Array:
    """By component, the log of the factor by which the data moved its estimate; 0 if that has no meaning.

    A parameter that may be negative moves by a difference instead.
    """
    found = study.get(estimates)
    before, after = middles(found.before.estimate), middles(found.after.estimate)
    is_signed = np.array([own.family.parameter.domain[0] < 0 for own in study.scenario.components])
    moves = np.where(is_signed, after - before, np.log(after / before))
    return np.where(np.isfinite(moves) & ~np.isclose(after, before, rtol=1e-9, atol=0), moves, 0.0)


def ranked(study: PlantStudy) -> Array:
    """The components: first those in conflict, then those in a system, then by how far they moved."""
    found, plant = study.get(estimates), study.scenario
    in_systems = {name for system in plant.systems.values() for name in system.failures}
    is_apart = np.array([own.name not in in_systems for own in plant.components])
    surprise = np.where(np.isin(found.grade, [Grade.STRONG, Grade.PARTIAL]), found.surprise, np.inf)
    return np.lexsort([-np.abs(study.get(changes)), is_apart, surprise, found.grade != Grade.STRONG])


def examples(study: PlantStudy) -> dict[str, Batch]:
    """For each of the first few priors, its first component as a batch of its own, to put that in words."""
    first: dict[str, int] = {}
    for place, own in enumerate(study.scenario.components):
        first.setdefault(own.prior_name, place)
    batches = {name: Batch(study.scenario, [place]) for name, place in list(first.items())[:_TOLD_PRIORS]}
    for batch in batches.values():
        batch.study.get(overall.hulls)
    return batches
