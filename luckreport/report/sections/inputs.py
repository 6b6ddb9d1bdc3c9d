"""The priors and the data, echoed back."""

from itertools import product

import numpy as np

from luckreport.analysis import predictions
from luckreport.families.base import State
from luckreport.priors.region import PriorSet
from luckreport.report.blocks import Bullets, Heading, Inline, Run, paragraph, runs
from luckreport.report.context import ReportContext, Section, interval_text, span_text, table, y_width
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases, rounding


def _textbook(ctx: ReportContext, member: State) -> str:
    named = ctx.family.component.as_textbook(member)
    values = ", ".join(
        f"{name} = {rounding.stated(value, value)}" for name, value in named.parameters.items()
    )
    return f"{named.name}({values})"


def _corners(prior: PriorSet) -> list[State]:
    """The members that a rectangle is spanned by, if they are few. Ranges of each textbook parameter would
    suggest members that the set lacks.
    """
    if not prior.is_rectangle or prior.n0.lower == 0 or prior.sd0.lower < prior.sd0.upper:
        return []
    return [State(n0, n0 * y0, prior.sd0.lower) for n0, y0 in dict.fromkeys(product(prior.n0, prior.y0))]


def _in_textbook_form(ctx: ReportContext, prior: PriorSet) -> str:
    corners = [_textbook(ctx, member) for member in _corners(prior)]
    named = ctx.family.component.as_textbook(State(1.0, 0.5, 1.0))
    if len(corners) == 1:
        return f"In textbook form, {named.variable} ~ {corners[0]}."
    if len(corners) == 2:
        return f"In textbook form, {named.variable} runs from {corners[0]} to {corners[1]}."
    return f"Each member is a {named.name} distribution for {named.variable}."


def _in_the_plane(ctx: ReportContext, prior: PriorSet) -> str:
    family, n0 = ctx.family, prior.n0
    if np.isnan(prior.y0.lower):
        return f"It has no finite expected {family.y_words} (y₀), and so no conflict flag."
    worth = f"{rounding.stated(*n0)} {family.n_words}"
    if n0.lower == n0.upper:
        worth = phrases.counted(float(f"{n0.lower:.4g}"), family.n_words)
    if ctx.scenario.categories:  # the table has each one's expectation
        return f"It is worth {worth}."
    expects = f"expects the {family.y_words} to be {rounding.stated(*prior.y0)}"
    if prior.guessed_sd:
        expects += f", with a standard deviation of {rounding.stated(*prior.guessed_sd)}"
    return f"It is worth {worth} and {expects}. {_in_textbook_form(ctx, prior)}"


def _in_words(ctx: ReportContext, prior: str) -> str:
    whole, fit = ctx.scenario.priors[prior], ctx.study.fit(prior, ctx.study.components[0])
    text = "" if whole.origin.startswith("Stated") else f"{whole.origin}. "
    if np.isnan(fit.union.lower[BEFORE_DATA]):
        text += "It is improper: it has no interval, prediction or marginal likelihood until data arrive."
    elif fit.plane:
        text += _in_the_plane(ctx, fit.prior)
    if any(data.pooled.timed.any() for data in ctx.scenario.datasets.values()):
        (complete, censored), _ = fit.prior.n0_for(np.array([False, True]))
        if complete != censored:
            text += " For a censored sample it is Gamma(1/2, 0) for the rate, as for a count of events."
    if fit.split_hdi[BEFORE_DATA]:
        text += (
            " Some of its densities are U-shaped, so their HDI is two pieces; tables give the hull, 0 to 1."
        )
    return " ".join(filter(None, [text, whole.remark, ctx.scenario.notes["priors", prior]]))


def _priors(ctx: ReportContext) -> Section:
    study, forecast, rows = ctx.study, ctx.study.get(predictions.typical), []
    yield Bullets(
        [
            runs(ctx.prior_cell(p)._replace(bold=True), f": {_in_words(ctx, p)}")
            for p in list(ctx.scenario.priors)[:50]
        ]
    )
    for prior, component, fit in study.fits():
        row: list[Inline] = [ctx.prior_cell(prior) if component == study.components[0] else "", component]
        row += [
            _textbook(ctx, _corners(fit.prior)[0]) if component and fit.prior.is_single else "",
            rounding.stated(*fit.prior.n0),
        ]
        row += [
            rounding.MISSING if np.isnan(fit.prior.y0.lower) else rounding.stated(*fit.prior.y0),
            interval_text(fit, BEFORE_DATA),
        ]
        predicted = forecast.intervals.get((prior, component))
        rows.append([*row, span_text(predicted, ctx.family.discrete) if predicted else ""])
    header = [
        "Prior",
        "Category",
        "Against the rest",
        "Strength n₀",
        "Expectation y₀",
        f"Union of {ctx.level} {ctx.interval}s",
        f"Predicts ({ctx.level})",
    ]
    caption = (
        f"The priors before any data. The prediction is for {phrases.future(ctx.scenario, forecast.size)}."
    )
    yield table(caption, header, rows, 3)


def _datasets(ctx: ReportContext) -> Section:
    study, rows = ctx.study, list[list[Inline]]()
    for name, data in ctx.scenario.datasets.items():
        sample, note = data.pooled.take(0), ctx.scenario.notes["datasets", name]
        source = data.source if data.from_file else phrases.capital(data.source)
        source += f", in {len(data.group_names):,} groups" if data.group_names else ""
        skipped = "; ".join(f"{count:,} {reason}" for reason, count in data.skipped.items())
        counts = ", ".join(
            f"{c} {rounding.exact(k)}" for c, k in zip(data.categories, np.ravel(sample.tau), strict=False)
        )
        row: list[Inline] = [
            ctx.scenario.label("datasets", name),
            f"{source}. {note}".strip(),
            counts,
            skipped,
        ]
        row += [f"{data.used:,}", rounding.exact(sample.n, 7)]
        totals = (
            []
            if counts
            else [
                rounding.exact(sample.tau, 7),
                rounding.brief(
                    sample.mean, y_width(study.fit(study.shown.priors[0]), study.rows.pooled[name])
                )
                if sample.n
                else "none yet",
            ]
        )
        rows.append(row + (totals or ["", ""]))
    header = [
        "Dataset",
        "Source",
        "Counts",
        "Rows skipped",
        "Rows used",
        f"n ({ctx.family.n_words})",
        "Total τ",
        phrases.capital(phrases.observed_words(ctx.scenario)),
    ]
    if study.rows.pooled:
        yield table("The data, and the sufficient statistics that they shrink to.", header, rows, 4)


def section(ctx: ReportContext) -> Section:
    known = ", ".join(f"{key} = {rounding.exact(value)}" for key, value in ctx.family.known.items())
    yield Heading("Inputs", "inputs")
    yield paragraph(
        "The model is ",
        Run(ctx.family.name, code=True),
        f": {ctx.family.model}{f' ({known})' if known else ''}.",
    )
    yield from _priors(ctx)
    yield from _datasets(ctx)
