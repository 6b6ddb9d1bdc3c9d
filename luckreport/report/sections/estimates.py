"""From prior to posterior: each dataset under each of its priors."""

from luckreport.analysis.shown import Case
from luckreport.analysis.updates import updates
from luckreport.report.blocks import Blocks, Inline, joined, paragraph, section
from luckreport.report.context import MOST_ROWS, ReportContext
from luckreport.wording import rounding
from luckreport.wording.textbook import textbook_words


def _updates(ctx: ReportContext) -> Blocks:
    rows, variable, has_set, has_mixture = list[list[Inline]](), "", False, False
    unnamed: dict[Case, Inline] = {}  # a case's first prior may have no row to carry its name
    for (name, prior_cell), _, case, prior in ctx.pairs(ctx.study.cases[:MOST_ROWS]):
        if name:
            unnamed[case] = name
        for place, update in enumerate(updates(ctx.study, case, prior) if case.has_data else []):
            variable, has_set = update.posterior.variable, has_set or bool(update.bound)
            before = textbook_words(update.prior) if update.prior else ""
            after = textbook_words(update.posterior)
            if update.weights:
                has_mixture, (first, last) = True, update.weights
                before, after = (
                    f"{rounding.brief(first)} × {before}",
                    f"{rounding.probability(last)} × {after}",
                )
            said = ctx.say(
                "estimates.update.arrow" if before else "estimates.update.limit",
                prior=before,
                posterior=after,
            )
            rows.append([unnamed.pop(case, ""), "" if place else prior_cell, update.bound, said])
    if rows:
        caption = [ctx.say("estimates.update.caption", variable=variable)]
        if has_set:
            caption.append(ctx.say("estimates.update.of_sets"))
        if has_mixture:
            caption.append(ctx.say("estimates.update.of_mixtures"))
        header = ["Data", "Prior", "Member", "Prior → posterior"]
        yield ctx.table(joined(caption), header, rows, "estimates", labels=4)


def _estimates(ctx: ReportContext) -> Blocks:
    levels = ctx.scenario.levels[:3]
    rows = [
        [
            *names,
            ctx.estimate_text(fit, case.row),
            *(ctx.interval_text(fit, case.row, level=i) for i in range(len(levels))),
        ]
        for names, fit, case, _ in ctx.pairs()
    ]
    caption = [ctx.say("estimates.table"), ctx.say(f"estimates.interval.{ctx.study.interval}")]
    if not all(fit.prior.is_single for _, fit, _, _ in ctx.pairs()):
        caption.append(ctx.say("estimates.of_sets"))
    intervals = [f"{rounding.percent(level)} {ctx.interval}" for level in levels]
    yield ctx.table(joined(caption), ["Data", "Prior", "Estimate", *intervals], rows, "intervals")
    if split := [prior for _, fit, case, prior in ctx.pairs() if fit.split_hdi[case.row]]:
        yield paragraph(ctx.say("estimates.split", priors=ctx.prior_names(split)), small=True)


def blocks(ctx: ReportContext) -> Blocks:
    content = [
        *_updates(ctx),
        *_estimates(ctx),
        *ctx.figure("densities", "densities", "density"),
        *ctx.figure("cdf", "cdf", "cdf"),
    ]
    yield from section(
        "From prior to posterior" if ctx.has_data else "What the priors say", "estimates", content
    )
