"""The sentences about a design: its risk, its power, and the size that it needs."""

import numpy as np

from luckreport.analysis import designs
from luckreport.analysis.designs import AtSize, Evaluation
from luckreport.inference.designs.drift import CONTROL_LEVEL
from luckreport.inference.designs.outcomes import Sizes
from luckreport.inference.designs.performance import Performance
from luckreport.inference.designs.recommend import Recommendation
from luckreport.inference.designs.sizes import Obstacle, Requirement, tolerant
from luckreport.inference.verdict import Verdict
from luckreport.report.context import ReportContext
from luckreport.report.sections.design_words import (
    chance,
    count_words,
    found_sizes,
    observed_mean,
    per_arm,
    region_words,
    searched_size,
    typed,
    with_unit,
)
from luckreport.scenario.design_spec import Design
from luckreport.wording import phrases, rounding

_TRUTHS_IN_FINDING = 4


def _rule_words(ctx: ReportContext, advice: Recommendation) -> str:
    if not advice.met or not advice.sizes[0]:
        return ""
    words = " or ".join(region_words(ctx, advice.sizes[0], region) for region in advice.met)
    if len(advice.sizes) == 1:
        return f"At that size the verdict is met {words}."
    tau_b = advice.met[0].tau_b
    if ctx.family.discrete:
        control = count_words(ctx, tau_b)
    else:
        control = f"an observed {ctx.family.y_words} of {observed_mean(ctx, advice.sizes[1], tau_b)}"
    return f"At that size, if arm b has {control}, the verdict is met {words} in arm a."


def _where(ctx: ReportContext, design: Design, operating: Performance) -> str:
    """The truth at which the largest type I error occurs."""
    parameter = ctx.family.parameter.words
    if operating.drift:
        scale = np.ptp(operating.drift.controls) or np.inf
        listed = any(truth[1] == operating.risk_at for truth in design.truths)
        value = typed(operating.risk_at) if listed else rounding.number(operating.risk_at, scale)
        return f"a true {parameter} of {value} in arm b"
    asked = ctx.scenario.questions[design.question]
    if asked.size is None:
        end = "the event's boundary" if asked.event.side else "the worse end of the event"
        return f"a true {parameter} of {typed(operating.risk_at)}, {end}"
    return (
        f"a true {parameter} of {rounding.number(operating.risk_at, digits=4)}, where the future event's own "
        "chance equals the threshold"
    )


def _controls(operating: Performance) -> str:
    """The control truths over which a two-arm type I error was taken."""
    span = operating.drift.range if operating.drift else None
    if span is None:
        return "the listed truths in arm b (its prior is improper, so it gives no range)"
    part = "part of its prior's" if span.cut else "its prior's"
    ends = rounding.span(span.lower, span.upper)
    return f"the listed truths in arm b and {part} central {rounding.percent(CONTROL_LEVEL)} ({ends})"


def _above_limit(ctx: ReportContext, design: Design, risk: float) -> bool:
    return risk > tolerant(Requirement(0.0, design.alpha), design.family).alpha


def _risk_sentence(ctx: ReportContext, design: Design, sized: list[tuple[Sizes, Performance]]) -> str:
    known = [(sizes, operating) for sizes, operating in sized if not np.isnan(operating.risk)]
    if not known:
        truths = (
            "no listed truth in arm b has a possible truth in arm a"
            if design.contrast
            else "no possible truth is"
        )
        return f"There is no type I error to give, because {truths} on the event's boundary."
    sizes, operating = max(known, key=lambda entry: entry[1].risk)
    size, risk = with_unit(ctx, per_arm(sizes)), chance(operating.risk, limit=design.alpha)
    can_be_met = any(region.verdict == Verdict.MET for _, other in known for region in other.regions)
    if operating.risk == 0 and not can_be_met:
        lead = "At every listed size" if len(known) > 1 else f"With {size}"
        return f"{lead}, the type I error is 0, but only because no likely outcome gives the verdict met."
    if _above_limit(ctx, design, operating.risk):
        risk += f", above the limit of {rounding.exact(design.alpha)}"
    where = _where(ctx, design, operating)
    if design.question and len(known) == 1:
        return f"With {size}, the type I error is {risk}. That is the chance of the verdict met at {where}."
    over = ["the listed sizes"] if len(known) > 1 else []
    if design.contrast:
        over.append(_controls(operating))
    return f"The largest type I error over {', '.join(over)} is {risk}. It occurs with {size}, at {where}."


def _power_sentence(ctx: ReportContext, evaluation: Evaluation, sizes: Sizes, operating: Performance) -> str:
    powers, truths = operating.verdicts.met[evaluation.event_true], evaluation.truths[evaluation.event_true]
    if not len(powers):
        return ""
    where = "over the listed truths that make the event true"
    if len(powers) == 1:
        where = f"at a true {ctx.family.parameter.words} of {per_arm(tuple(truths[0]))}"
    return (
        f"With {with_unit(ctx, per_arm(sizes))}, the power is {chance(powers.min(), powers.max())} {where}."
    )


def _power_alone(ctx: ReportContext, design: Design, advice: Recommendation) -> str:
    size = with_unit(ctx, found_sizes(ctx, advice, advice.for_power))
    if not advice.for_power[0]:
        size = "any exposure, however small"
    risk = chance(advice.search.risk_for_power, limit=design.alpha)
    return f"the power alone is first reached with {size}, where the type I error is {risk}"


def _larger_sizes(ctx: ReportContext, design: Design, advice: Recommendation) -> list[str]:
    """What rounding the size up does to the power, and to the risk."""
    search, limit = advice.search, rounding.exact(design.alpha)
    searched = f"(searched up to {searched_size(ctx, advice.largest)})"
    if search.n_stable == search.n:
        sentences = [f"No larger size falls short of the power {searched}."]
    elif np.isnan(search.n_stable):
        sentences = [
            f"Larger sizes can fall short of the power, and none was found from which it stays {searched}."
        ]
    else:
        stable = with_unit(ctx, found_sizes(ctx, advice, advice.stable))
        sentences = [f"Some larger sizes fall short of the power; from {stable} on, none does {searched}."]
    if not np.isnan(search.first_breach):
        about = "" if ctx.family.whole_n else "about "
        breach = about + with_unit(ctx, found_sizes(ctx, advice, advice.first_breach))
        sentences.append(f"Do not round up unchecked: with {breach}, the type I error exceeds {limit}.")
    elif search.searched_to < search.largest:
        sentences.append(
            f"Do not round up unchecked: the type I error was confirmed to stay within {limit} "
            f"only up to {searched_size(ctx, advice.searched_to)}."
        )
    return sentences


def size_sentences(
    ctx: ReportContext, design: Design, truth: tuple[float, ...], advice: Recommendation
) -> str:
    power = rounding.percent(design.power or 0)
    goal = f"{power} power at a true {ctx.family.parameter.words} of {per_arm(truth)}"
    search, limit = advice.search, rounding.exact(design.alpha)
    if search.obstacle is Obstacle.POWER:
        return (
            f"No size up to {searched_size(ctx, advice.searched_to)} gives {goal}, whatever its type I error."
        )
    if np.isnan(search.n):
        about_future = design.question and ctx.scenario.questions[design.question].size is not None
        reason = (
            " For a question about future data, that error tends to 0.5 as the size grows."
            if about_future
            else ""
        )
        return (
            f"No size up to {searched_size(ctx, advice.searched_to)} gives {goal} with a type I error of "
            f"at most {limit}. That limit is the obstacle: {_power_alone(ctx, design, advice)}.{reason}"
        )
    size = with_unit(ctx, found_sizes(ctx, advice, advice.sizes))
    if not advice.sizes[0]:
        size = "any exposure, however small"
    if np.isnan(advice.risk):
        sentences = [f"The least size with {goal} is {size}."]
    else:
        within = f" and a type I error of at most {limit}" if design.alpha < 1 else ""
        at = " with arm b at that truth" if design.contrast else ""
        sentences = [
            f"The least size with {goal}{within} is {size}; its type I error{at} is {chance(advice.risk)}."
        ]
    sentences.append(_rule_words(ctx, advice))
    operating = advice.performance
    if operating and operating.drift and _above_limit(ctx, design, operating.risk):
        risk = chance(operating.risk, limit=design.alpha)
        sentences.append(
            f"Its type I error rises to {risk}, above the limit, at {_where(ctx, design, operating)}."
        )
    if search.obstacle is Obstacle.ALPHA:
        sentences.append(f"The limit decided this size: {_power_alone(ctx, design, advice)}.")
    return " ".join(filter(None, [*sentences, *_larger_sizes(ctx, design, advice)]))


def _no_verdict_sentence(ctx: ReportContext, listed: list[AtSize]) -> str:
    sizes = [per_arm(entry.sizes) for entry in listed if entry.performance is None]
    if not sizes:
        return ""
    size = with_unit(ctx, phrases.listing(sizes, word="or"))
    return f"With {size}, some outcomes leave the posterior improper, so the rule has no verdict."


def listed_sentences(ctx: ReportContext, name: str) -> str:
    """The risk and the power at the listed sizes."""
    design, evaluation = ctx.scenario.designs[name], ctx.study.get(designs.evaluations)[name]
    sized = [(entry.sizes, entry.performance) for entry in evaluation.listed if entry.performance]
    sentences = [_no_verdict_sentence(ctx, evaluation.listed)]
    if sized:
        largest = max(sized, key=lambda entry: entry[0])
        sentences += [_risk_sentence(ctx, design, sized), _power_sentence(ctx, evaluation, *largest)]
    if len(criteria := design.questions + design.contrasts) > 1:
        sentences.append(f"The rule needs all of {phrases.listing(list(criteria))}.")
    if design.looks:
        sentences.append("These chances allow for the interim looks, which design_looks.csv gives.")
    if design.given:
        sentences.append("All chances here, the type I error too, are conditional on the data so far.")
    for sizes, operating in sized:
        if operating.assurance is not None:
            sentences.append(f"With {per_arm(sizes)}, the assurance is {chance(*operating.assurance)}.")
    if design.power and not evaluation.recommended:
        sentences.append("No listed truth makes the event true, so there is no size to give for the power.")
    return " ".join(filter(None, sentences))


def _in_brief(ctx: ReportContext, truth: tuple[float, ...], advice: Recommendation) -> str:
    if np.isnan(advice.search.n):
        return f"at {per_arm(truth)}, no size searched will do"
    details = [] if np.isnan(advice.risk) else [f"type I error {chance(advice.risk)}"]
    if advice.search.n_stable == advice.search.n:
        details.append("the power stays from there")
    elif not np.isnan(advice.search.n_stable):
        details.append(f"the power stays from {found_sizes(ctx, advice, advice.stable)}")
    if not np.isnan(advice.search.first_breach):
        details.append(f"{found_sizes(ctx, advice, advice.first_breach)} would break the limit")
    size = found_sizes(ctx, advice, advice.sizes) if advice.sizes[0] else "any exposure"
    return f"at {per_arm(truth)}, {size}" + (f" ({', '.join(details)})" if details else "")


def design_sentence(ctx: ReportContext, name: str) -> str:
    """The finding: the size needed for the first truth, those for the others in brief, the listed sizes."""
    design = ctx.scenario.designs[name]
    recommended = list(ctx.study.get(designs.evaluations)[name].recommended.items())
    sentences = [size_sentences(ctx, design, *recommended[0])] if recommended else []
    if others := [_in_brief(ctx, *entry) for entry in recommended[1:_TRUTHS_IN_FINDING]]:
        sentences.append(f"The least size at other truths: {'; '.join(others)}.")
    if len(recommended) > _TRUTHS_IN_FINDING:
        sentences.append("The section on designs has more.")
    return " ".join([*sentences, listed_sentences(ctx, name)])
