"""The finding on a contrast of two arms."""

import numpy as np

from luckreport.analysis import contrasts
from luckreport.figures.common import figure_name
from luckreport.inference.contrast import ACCURACY
from luckreport.numerics.scales import ContrastScale
from luckreport.report.blocks import Finding, Text, joined
from luckreport.report.context import ReportContext, worst_tone
from luckreport.report.events import arm_names, contrast_event
from luckreport.report.findings import tipping
from luckreport.report.findings.verdicts import lead, probability_sentence, with_gauge
from luckreport.wording import phrases, rounding


def contrast_probability(ctx: ReportContext, name: str) -> str:
    lower, upper = ctx.study.get(contrasts.answers)[name].probability
    return rounding.probability(lower, upper, ctx.scenario.contrasts[name].threshold, ACCURACY)


def effect_sentence(ctx: ReportContext, name: str) -> Text:
    """The estimate with its interval. A difference is told in the direction in which it points."""
    contrast, answer = ctx.scenario.contrasts[name], ctx.study.get(contrasts.answers)[name]
    median, interval, key = answer.median, answer.central[0], contrast.scale.value
    if np.isnan(interval).any():
        return []
    if contrast.scale is ContrastScale.DIFFERENCE and median[0] > 0:
        key = "higher"
    elif contrast.scale is ContrastScale.DIFFERENCE and median[1] < 0:
        key, median, interval = "lower", -median[::-1], -interval[::-1]
    written = phrases.contrast_amounts(ctx.study, contrast)
    return ctx.say(
        f"contrasts.effect.{key}",
        estimate=written.span(median[0], median[1], np.ptp(interval)),
        range=written.bare.span(*interval),
        **arm_names(ctx, contrast),
    )


def contrast_finding(ctx: ReportContext, name: str) -> Finding:
    contrast, answer = ctx.scenario.contrasts[name], ctx.study.get(contrasts.answers)[name]
    title, event = ctx.scenario.label("contrasts", name), contrast_event(ctx, contrast)
    if np.isnan(answer.probability).any():
        return Finding(title, [ctx.say("contrasts.improper", **arm_names(ctx, contrast))])
    probability = contrast_probability(ctx, name)
    said = probability_sentence(ctx, probability, event, contrast.threshold, contrast.has_data)
    if not contrast.has_data:
        return Finding(title, [said])
    is_single = all(ctx.scenario.priors[arm.prior].is_single for arm in contrast.arms.values())
    parts = [
        lead(ctx, answer.verdict, is_single, [arm.prior for arm in contrast.arms.values()]),
        effect_sentence(ctx, name),
        said,
        tipping.of_contrast(ctx, name),
    ]
    finding = Finding(title, [joined(parts)], worst_tone([answer.verdict]))
    return with_gauge(ctx, finding, figure_name("verdict", name))
