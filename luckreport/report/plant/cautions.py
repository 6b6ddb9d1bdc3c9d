"""What could make the headline mislead."""

from collections.abc import Iterator

import numpy as np

from luckreport.analysis.groups import lookalike_names
from luckreport.analysis.plant.components import trends
from luckreport.analysis.plant.systems import RARE
from luckreport.analysis.reliability import asked_ages
from luckreport.datafiles.table import EMPTY, OTHER_CASE
from luckreport.families.lifetimes import RecordedLifetimes
from luckreport.inference.checks.misfit import LEVEL
from luckreport.inference.verdict import Verdict
from luckreport.report.findings.cautions import (
    Caution,
    caution,
    first_few,
    of_extrapolation,
    of_skipped,
    of_trend,
)
from luckreport.report.language import label, listing
from luckreport.report.plant.context import PlantContext
from luckreport.report.plant.systems import trial_verdict
from luckreport.wording import plant as words
from luckreport.wording import rounding

_MOST = 3  # of each kind
_AS_GOOD_AS_ZERO = 1e-3  # a lower end, beside the upper


def _rests_on_independence(ctx: PlantContext) -> Iterator[Caution]:
    for name, outcome in ctx.outcomes.items():
        if outcome.verdicts[-1] == Verdict.MET and trial_verdict(ctx, name) not in ("", Verdict.MET):
            yield caution(ctx, "systems.caution.independence", system=ctx.named("systems", name))


def _too_frequent_for_beta(ctx: PlantContext) -> Iterator[Caution]:
    for name, outcome in ctx.outcomes.items():
        if outcome.frequent:
            system, names = ctx.named("systems", name), ctx.names(outcome.frequent)
            yield caution(
                ctx, "systems.caution.frequent", system=system, names=names, rare=rounding.exact(RARE)
            )


def _extrapolation(ctx: PlantContext) -> Iterator[Caution]:
    """For each component with an unknown shape, the greatest age that a mission or a question is about."""
    for batch in ctx.study.batches:
        family = batch.study.family
        if not (isinstance(family, RecordedLifetimes) and np.isnan(family.known_shape_value)):
            continue
        for place, own in zip(batch.places.tolist(), batch.components, strict=True):
            systems = [system for system in ctx.scenario.systems.values() if own.name in system.failures]
            ages = [*asked_ages(batch.study), *(system.missions[-1] for system in systems)]
            if own.sample and (record := int(own.sample.ss)) and ages:
                longest = float(np.exp(family.records.facts.log_reference[record]))
                yield from of_extrapolation(ctx, ctx.name(place), family, longest, max(ages))


def _errs_wide(ctx: PlantContext) -> Iterator[Caution]:
    for name, outcome in ctx.outcomes.items():
        (_, failure, attained, central), trial = outcome.missions, outcome.trial
        if len(wide := np.flatnonzero((failure != attained).any(axis=0))):
            excess = np.nanmax(np.abs(failure - attained)[:, wide] / attained[:, wide].clip(1e-300))
            yield caution(
                ctx,
                "systems.caution.wide",
                system=ctx.named("systems", name),
                share=words.share_at_most(excess),
            )
        elif trial and (trial.failure != trial.attained).any():
            yield caution(ctx, "systems.caution.wide_trial", system=ctx.named("systems", name))
        if (~outcome.is_central_accurate & (central > _AS_GOOD_AS_ZERO * central[1])).any():
            yield caution(ctx, "systems.caution.wide_interval", system=ctx.named("systems", name))


def _idle_units(ctx: PlantContext) -> Iterator[Caution]:
    for name, system in ctx.scenario.systems.items():
        if system.idle:
            units = listing([label(unit) for unit in system.idle])
            yield caution(ctx, "systems.caution.idle", system=ctx.named("systems", name), units=units)


def _about_data(ctx: PlantContext) -> Iterator[Caution]:
    plant = ctx.scenario
    if plant.from_successes:
        names = listing([ctx.named(ctx.section_of("datasets"), name) for name in plant.from_successes])
        yield caution(ctx, "components.caution.successes", names=names)
    if names_alike := lookalike_names([*dict.fromkeys(own.name for own in ctx.components)]):
        yield caution(ctx, "components.caution.similar", names=listing([f"“{name}”" for name in names_alike]))
    certain = [
        place for place, ends in enumerate(ctx.estimates.after.central.T) if ends[0] == ends[1] in (0, 1)
    ]
    if certain:
        yield caution(ctx, "components.caution.certain", names=listing([*map(ctx.name, certain)]))


def _trends(ctx: PlantContext) -> Iterator[Caution]:
    """At a level that allows for the number of components that are tested together."""
    families = {own.dataset: own.family for own in ctx.components}
    for name, groups, z, p in ctx.study.get(trends):
        for place in np.flatnonzero(p < LEVEL / len(p)):
            data = label(groups[place]) if groups[place] else ctx.named(ctx.section_of("datasets"), name)
            yield of_trend(ctx, data, families[name], z[place], p[place])


def _skipped_rows(ctx: PlantContext) -> Iterator[Caution]:
    """Each row may be all that is known of a component, so none is too few to mention."""
    tolerated = dict.fromkeys((EMPTY, "empty group", OTHER_CASE), 0)
    for name, data in ctx.scenario.datasets.items():
        yield from of_skipped(ctx, ctx.named(ctx.section_of("datasets"), name), data, tolerated)


def cautions(ctx: PlantContext) -> list[Caution]:
    kinds = (
        _too_frequent_for_beta,
        _rests_on_independence,
        _extrapolation,
        _errs_wide,
        _idle_units,
        _trends,
        _about_data,
        _skipped_rows,
    )
    return first_few(ctx, (kind(ctx) for kind in kinds), _MOST)
