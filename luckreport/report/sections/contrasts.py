"""A sentence, a figure and a table for each contrast of two arms."""

import numpy as np

from luckreport.analysis import contrasts
from luckreport.figures.common import figure_name
from luckreport.inference.contrast import ACCURACY
from luckreport.report.blocks import Heading, paragraph
from luckreport.report.context import ReportContext, Section, graded, member_words, table
from luckreport.report.sections.questions import probability_words, threshold_words
from luckreport.report.sections.tipping import discount_sentences, tipping_blocks
from luckreport.wording import phrases, rounding


def contrast_probability(ctx: ReportContext, name: str) -> str:
    lower, upper = ctx.study.get(contrasts.answers)[name].probability
    return rounding.probability(lower, upper, ctx.scenario.contrasts[name].threshold, ACCURACY)


def contrast_sentence(ctx: ReportContext, name: str) -> str:
    contrast, answer = ctx.scenario.contrasts[name], ctx.study.get(contrasts.answers)[name]
    arms = (
        f"Arm a is {phrases.arm_words(ctx.scenario, contrast.a)}; arm b is "
        f"{phrases.arm_words(ctx.scenario, contrast.b)}."
    )
    if np.isnan(answer.probability).any():
        return f"{arms} One of them is improper, so they cannot be compared yet."
    event = phrases.contrast_words(ctx.scenario, contrast)
    value = probability_words(contrast_probability(ctx, name))
    if not contrast.has_data:
        rule = (
            f" Once there are data, the rule asks for {rounding.exact(contrast.threshold)}."
            if contrast.threshold
            else ""
        )
        return f"{arms} Before any data, under the priors alone, the probability that {event} {value}.{rule}"
    (a, b), (prior_a, prior_b) = (
        answer.members,
        (ctx.scenario.priors[arm.prior] for arm in (contrast.a, contrast.b)),
    )
    below, above = (
        f"(a: {member_words(a.take(i), prior_a)}; b: {member_words(b.take(i), prior_b)})" for i in (0, 1)
    )
    outcome = threshold_words(answer.verdict, contrast.threshold, below, above)
    return f"{arms} The probability that {event} {value}{outcome}.{discount_sentences(ctx, name)}"


def section(ctx: ReportContext) -> Section:
    if ctx.scenario.contrasts:
        yield Heading("Contrasts", "contrasts")
    for name, answer in ctx.study.get(contrasts.answers).items():
        contrast, figure = ctx.scenario.contrasts[name], figure_name("contrast", name)
        yield Heading(ctx.scenario.label("contrasts", name), figure, 2)
        yield paragraph(contrast_sentence(ctx, name))
        yield from ctx.note("contrasts", name)
        caption = (
            "Lower and upper probability that the contrast is at most each value. The event is shaded "
            "(contrast_cdf.csv)."
        )
        yield from ctx.figure(figure, "The band of the contrast's distribution function", caption)
        levels = [f"Central {rounding.percent(level)} intervals" for level in ctx.scenario.levels[:3]]
        row = [
            contrast_probability(ctx, name),
            rounding.span(
                answer.mean[0], answer.mean[1], np.nan_to_num(np.ptp(answer.central[0]), nan=np.inf)
            ),
            *(rounding.span(*ends) for ends in answer.central[:3]),
        ]
        header = [
            "Probability",
            "Range of means",
            *levels,
            f"Verdict at {rounding.exact(contrast.threshold or 0)}",
        ]
        caption = f"{phrases.contrast_axis(ctx.scenario, contrast)}, over all pairs of priors."
        if not contrast.has_data:
            caption += " All of this is before any data."
        yield table(caption, header, [[*row, graded(answer.verdict)]], 0)
        yield from tipping_blocks(ctx, name)
