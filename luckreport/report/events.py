"""The events of questions and contrasts, as clauses that follow "the probability that"."""

import math

from luckreport.numerics.events import Event
from luckreport.numerics.scales import ContrastScale
from luckreport.report.blocks import Run, Text
from luckreport.report.context import ReportContext
from luckreport.report.language import label, listing, say
from luckreport.scenario.items import Contrast, Question
from luckreport.wording import amounts, phrases
from luckreport.wording.amounts import Amounts


def range_words(event: Event, written: Amounts, counts: bool = False) -> Text:
    """Such as "above 30 days". Whether an end belongs to a range only matters for counts."""
    if event.lower == event.upper:
        return say("events.range.exactly", value=written.exact(event.lower))
    if event.side > 0:
        key = "at_least" if event.includes_lower else "above"
        return say(f"events.range.{key}", value=written.exact(event.lower))
    if event.side < 0:
        key = "at_most" if event.includes_upper else "below"
        return say(f"events.range.{key}", value=written.exact(event.upper))
    lower, upper = event.counts() if counts else event.ends
    key = "from_to" if counts else "between"
    return say(f"events.range.{key}", lower=written.bare.exact(lower), upper=written.exact(upper))


def category_names(ctx: ReportContext, categories: tuple[int, ...]) -> Text:
    return listing([label(ctx.scenario.categories[i]) for i in categories], 6, "or")


def question_event(ctx: ReportContext, asked: Question) -> Text:
    family, categories = ctx.family, category_names(ctx, asked.categories)
    if asked.size is None:
        key = "category" if categories else "parameter"
        return ctx.say(f"events.{key}", range=range_words(asked.event, ctx.amounts), categories=categories)
    written = amounts.PLAIN if family.discrete else Amounts(amounts.unit_of(family, 1))
    if categories:
        key = "future_once" if asked.event.counts() == (1, math.inf) else "future_category"
    elif family.discrete and family.size_key and asked.event.counts()[1] == 0:
        key = "future_none"
    else:
        key = "future"
    return ctx.say(
        f"events.{key}",
        range=range_words(asked.event, written, family.discrete),
        categories=categories,
        future=phrases.future(ctx.scenario, asked.size),
        sample=phrases.next_sample(ctx.scenario, asked.size),
    )


def arm_names(ctx: ReportContext, contrast: Contrast) -> dict[str, Run]:
    return {arm: label(name) for arm, name in phrases.arm_names(ctx.scenario, contrast).items()}


def contrast_event(ctx: ReportContext, contrast: Contrast) -> Text:
    event, written = contrast.event, phrases.contrast_amounts(ctx.study, contrast)
    end = event.lower if math.isfinite(event.lower) else event.upper
    direction = "higher" if event.side * contrast.scale.direction > 0 else "lower"
    if event.side and end == (1 if contrast.scale.is_ratio else 0):
        key = direction
    elif event.side and contrast.scale is ContrastScale.RATIO:
        key = "ratio_above" if event.side > 0 else "ratio_below"
    elif contrast.scale is not ContrastScale.DIFFERENCE:
        key = contrast.scale.value
    elif event.side:
        key = f"{direction}_by" if end * event.side > 0 else f"{direction}_or_close"
    else:
        key = "close" if event.lower == -event.upper else "difference"
    return ctx.say(
        f"events.contrast.{key}",
        range=range_words(event, written),
        margin=written.exact(abs(end)),
        **arm_names(ctx, contrast),
    )
