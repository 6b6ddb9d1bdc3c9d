"""What the summary rests on, for a reader who has not seen the scenario."""

import numpy as np

from luckreport.families.lifetimes import RecordedLifetimes
from luckreport.report.blocks import Blocks, Text, joined, paragraph
from luckreport.report.context import ReportContext, width_of
from luckreport.report.findings.lifetimes import record_words
from luckreport.report.language import listing
from luckreport.wording import rounding


def data_words(ctx: ReportContext, name: str) -> Text:
    """Such as "6 wins in 12 games"."""
    study, family, data = ctx.study, ctx.family, ctx.scenario.datasets[name]
    row, fit = study.rows.pooled[name], study.fit(study.shown.priors[0], study.components[0])
    sample, size = fit.sample.take(row), ctx.size(rounding.exact(fit.sample.n[row], 7))
    if family.missing_sd:
        lower, upper = fit.own_interval[:, row]
        estimate = ctx.amounts.number(fit.mle[row], upper - lower)
        said = ctx.say(
            "summary.data.only_estimate", estimate=estimate, range=ctx.amounts.bare.span(lower, upper)
        )
    elif isinstance(family, RecordedLifetimes) and data.observations:
        said = record_words(ctx, family, name)
    elif data.categories:
        said = ctx.say("summary.data.size", size=size)
    elif family.discrete and family.size_key:
        said = ctx.say("summary.data.count", count=family.event.after(rounding.exact(sample.tau)), size=size)
    elif sample.timed and family.y_unit_power == 1:
        time = family.unit.after(rounding.brief(sample.tau))
        said = ctx.say("summary.data.time", size=size, time=time)
    elif np.isfinite(fit.mle[row]):
        width = min(width_of(study.fit(prior), row) or np.inf for prior in study.shown.priors)
        key = "censored" if sample.timed else "estimate"
        said = ctx.say(f"summary.data.{key}", size=size, estimate=ctx.amounts.number(fit.mle[row], width))
    else:
        said = ctx.say("summary.data.size", size=size)
    if len(data.group_names) > 1:
        return ctx.say("summary.data.groups", data=said, count=f"{len(data.group_names):,}")
    return said


def basis(ctx: ReportContext) -> Blocks:
    scenario, first = ctx.scenario, ctx.study.components[0]
    datasets = [
        ctx.say("summary.named", name=ctx.named("datasets", name), detail=data_words(ctx, name))
        for name in scenario.datasets
    ]
    fits = {prior: ctx.study.fit(prior, first) for prior in scenario.priors}
    sets = {prior for prior, _, fit in ctx.study.fits() if not fit.prior.is_single}
    priors = [
        ctx.say("summary.set" if prior in sets else "summary.single", name=ctx.prior_name(prior))
        for prior in fits
    ]
    yield paragraph(
        ctx.say("summary.datasets", datasets=listing(datasets)) if datasets else ctx.say("summary.no_data"),
        ctx.say("summary.priors" if len(priors) > 1 else "summary.prior", priors=listing(priors, 5)),
    )
    has_guess = any(fit.has_guess for fit in fits.values())
    has_set = bool(sets)
    terms = ["prior_with_guess" if has_guess else "prior"]
    if ctx.has_data:
        terms.append("posterior")
    if any(fit.borrowed for fit in fits.values()):
        terms.append("robust")
    if has_set:
        terms.append("set")
    terms.append("ranges" if has_set or len(fits) > 1 else "one_result")
    if any(contrast.has_data for contrast in scenario.contrasts.values()):
        terms.append("of_arms")
    yield paragraph(joined(ctx.say(f"summary.terms.{term}") for term in terms), small=True)
