"""What could make the headline mislead."""

from collections.abc import Iterator

import numpy as np

from luckreport.analysis.groups import lookalike_names
from luckreport.analysis.plant.components import trends
from luckreport.datafiles.table import EMPTY, OTHER_CASE
from luckreport.inference.checks.misfit import LEVEL
from luckreport.inference.verdict import Verdict
from luckreport.report.blocks import Inline, Run
from luckreport.report.findings.cautions import Caution
from luckreport.report.language import label, listing
from luckreport.report.plant.context import PlantContext
from luckreport.report.plant.systems import trial_verdict
from luckreport.wording import plant as words
from luckreport.wording import rounding

_MOST = 3  # of each kind
_AS_GOOD_AS_ZERO = 1e-3  # a lower end, beside the upper


def _caution(ctx: PlantContext, key: str, **slots: Inline) -> Caution:
    return Caution(ctx.say(f"{key}.text", **slots), ctx.say(f"{key}.brief", **slots))


def _system(ctx: PlantContext, name: str) -> Run:
    return label(ctx.scenario.label("systems", name))


def _dataset(ctx: PlantContext, name: str) -> Run:
    return label(ctx.scenario.label("datasets" if ctx.scenario.priors else "components", name))


def _rests_on_independence(ctx: PlantContext) -> Iterator[Caution]:
    for name, outcome in ctx.outcomes.items():
        if outcome.verdicts[-1] == Verdict.MET and trial_verdict(ctx, name) not in ("", Verdict.MET):
            yield _caution(ctx, "systems.caution.independence", system=_system(ctx, name))


def _errs_wide(ctx: PlantContext) -> Iterator[Caution]:
    for name, outcome in ctx.outcomes.items():
        (_, failure, attained, central), trial = outcome.missions, outcome.trial
        if len(wide := np.flatnonzero((failure != attained).any(axis=0))):
            excess = np.nanmax(np.abs(failure - attained)[:, wide] / attained[:, wide].clip(1e-300))
            yield _caution(
                ctx, "systems.caution.wide", system=_system(ctx, name), share=words.share_at_most(excess)
            )
        elif trial and (trial.failure != trial.attained).any():
            yield _caution(ctx, "systems.caution.wide_trial", system=_system(ctx, name))
        if (~outcome.is_central_accurate & (central > _AS_GOOD_AS_ZERO * central[1])).any():
            yield _caution(ctx, "systems.caution.wide_interval", system=_system(ctx, name))


def _idle_units(ctx: PlantContext) -> Iterator[Caution]:
    for name, system in ctx.scenario.systems.items():
        if system.idle:
            units = listing([label(unit) for unit in system.idle])
            yield _caution(ctx, "systems.caution.idle", system=_system(ctx, name), units=units)


def _about_data(ctx: PlantContext) -> Iterator[Caution]:
    plant = ctx.scenario
    if plant.from_successes:
        names = listing([_dataset(ctx, name) for name in plant.from_successes])
        yield _caution(ctx, "components.caution.successes", names=names)
    if names_alike := lookalike_names([*dict.fromkeys(own.name for own in ctx.components)]):
        yield _caution(
            ctx, "components.caution.similar", names=listing([f"“{name}”" for name in names_alike])
        )
    certain = [
        place for place, ends in enumerate(ctx.estimates.after.central.T) if ends[0] == ends[1] in (0, 1)
    ]
    if certain:
        yield _caution(ctx, "components.caution.certain", names=listing([*map(ctx.name, certain)]))


def _trends(ctx: PlantContext) -> Iterator[Caution]:
    """At a level that allows for the number of components that are tested together."""
    families = {own.dataset: own.family for own in ctx.components}
    for name, groups, z, p in ctx.study.get(trends):
        for place in np.flatnonzero(p < LEVEL / len(p)):
            yield _caution(
                ctx,
                f"cautions.{'rising' if z[place] > 0 else 'falling'}",
                data=label(groups[place]) if groups[place] else _dataset(ctx, name),
                p=rounding.p_value(p[place], 0),
                events=families[name].event.plural,
                parameter=families[name].parameter.words,
            )


def _skipped_rows(ctx: PlantContext) -> Iterator[Caution]:
    """Each row may be all that is known of a component, so none is too few to mention."""
    for name, data in ctx.scenario.datasets.items():
        for reason in (EMPTY, "empty group", OTHER_CASE):
            if count := data.skipped.get(reason, 0):
                numbers = {"count": f"{count:,}", "used": f"{data.used:,}"}
                yield _caution(
                    ctx, "cautions.skipped_rows", data=_dataset(ctx, name), reason=reason, **numbers
                )


def cautions(ctx: PlantContext) -> list[Caution]:
    listed = []
    for kind in (_rests_on_independence, _errs_wide, _idle_units, _trends, _about_data, _skipped_rows):
        own = list(kind(ctx))
        listed += own[:_MOST]
        if more := own[_MOST:]:
            listed.append(_caution(ctx, "cautions.more", count=f"{len(more):,}"))
    return listed
