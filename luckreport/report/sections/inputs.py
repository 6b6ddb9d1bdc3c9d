"""The model, the data and the priors, echoed back."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from luckreport.analysis import predictions
from luckreport.analysis.fit import Interval
from luckreport.datasets.sample import Dataset
from luckreport.report.blocks import Blocks, Bullets, Inline, Run, Text, joined, paragraph, section
from luckreport.report.context import Context, ReportContext
from luckreport.report.findings.basis import data_words
from luckreport.report.findings.lifetimes import has_unknown_shape
from luckreport.report.language import label, listing
from luckreport.report.prior_words import prior_words
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases, rounding

_MOST = 50  # priors, and datasets


def model_sentence(ctx: ReportContext) -> Text:
    known = ", ".join(f"{key} = {rounding.exact(value)}" for key, value in ctx.family.known.items())
    return ctx.say(
        "priors.model_with_constants" if known and not ctx.family.missing_sd else "priors.model",
        model=ctx.family.model,
        constants=known,
    )


def skipped_sentence(ctx: Context, data: Dataset) -> Text:
    skipped = "; ".join(f"{count:,} {reason}" for reason, count in data.skipped.items())
    return ctx.say("priors.data.skipped", skipped=skipped) if skipped else []


def _dataset(ctx: ReportContext, name: str) -> Text:
    data = ctx.scenario.datasets[name]
    counts = zip(data.categories, np.ravel(data.pooled.take(0).tau), strict=False)
    by_category = [joined([label(category), rounding.exact(count)]) for category, count in counts]
    observed = joined([data_words(ctx, name), listing(by_category, 12)], ": ")
    key = "priors.data.file" if data.from_file else "priors.data.other"
    said = ctx.say(key, data=observed, source=data.source, used=f"{data.used:,}")
    return joined([said, skipped_sentence(ctx, data), ctx.scenario.notes["datasets", name]])


def _listed(ctx: ReportContext, items: Iterable[tuple[Run, Text]], count: int) -> Blocks:
    shown = [ctx.say("priors.item", name=name, text=text) for name, text in islice(items, _MOST)]
    if shown:
        yield Bullets(shown)
    if count > len(shown):
        yield paragraph(ctx.say("priors.more", count=f"{count - len(shown):,}"), small=True)


def before_data(ctx: ReportContext) -> Blocks:
    """What the priors expected, which shows whether they say what was meant."""
    study, forecast, rows = ctx.study, ctx.study.get(predictions.typical), list[list[Inline]]()
    is_readable = ctx.family.y_is_readable
    for prior, component, fit in study.fits():
        predicted = forecast.intervals.get((prior, component))
        rows.append(
            [
                ctx.prior_cell(prior) if component == study.components[0] else "",
                component,
                rounding.stated(*fit.prior.n0) if fit.plane and is_readable else "",
                rounding.stated(*fit.prior.y0) if fit.plane and fit.has_guess and is_readable else "",
                ctx.interval_text(
                    fit, BEFORE_DATA, Interval.CENTRAL
                ),  # a weak prior's HDI may be in two pieces
                ctx.prediction_text(predicted) if predicted else "",
            ]
        )
    header = [
        "Prior",
        "Category",
        "Strength n₀",
        "Expectation y₀",
        f"{ctx.level} central interval",
        f"Prediction ({ctx.level})",
    ]
    key = "table" if is_readable and any(fit.plane for *_, fit in study.fits()) else "table_of_others"
    caption = ctx.say(
        f"priors.{key if forecast.intervals else 'table_of_intervals'}",
        statistic=ctx.family.y_words,
        future=phrases.future(ctx.scenario, forecast.size),
    )
    yield ctx.table(caption, header, rows, "intervals")


def _blocks(ctx: ReportContext) -> Blocks:
    scenario = ctx.scenario
    yield paragraph(model_sentence(ctx), ctx.say("priors.of_priors"))
    priors = (
        (ctx.prior_cell(name), joined([prior_words(ctx, name), scenario.notes["priors", name]]))
        for name in scenario.priors
    )
    yield from _listed(ctx, priors, len(scenario.priors))
    has_guess = any(fit.has_guess for *_, fit in ctx.study.fits())
    if has_guess and has_unknown_shape(ctx):
        yield paragraph(ctx.say("lifetimes.prior.guess"), small=True)
    elif has_guess and ctx.guesses.of(0.3) != 0.3:
        yield paragraph(ctx.say("priors.guess", statistic=ctx.family.y_words), small=True)
    if scenario.categories:  # the list does not give each category's best guess
        yield from before_data(ctx)
    if scenario.datasets:
        yield paragraph(ctx.say("priors.of_data"))
    datasets = ((Run(scenario.label("datasets", name)), _dataset(ctx, name)) for name in scenario.datasets)
    yield from _listed(ctx, datasets, len(scenario.datasets))


def blocks(ctx: ReportContext) -> Blocks:
    yield from section("Priors and data", "inputs", _blocks(ctx))
