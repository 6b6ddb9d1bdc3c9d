"""Which priors would reverse a verdict. Questions and contrasts share this."""

import numpy as np

from luckreport.analysis import tipping
from luckreport.analysis.tipping import Decision, Map
from luckreport.fields import Span
from luckreport.figures.common import figure_name
from luckreport.report.blocks import Bullets, led
from luckreport.report.material import Material, Section
from luckreport.wording import phrases, rounding


def _limits(span: Span, frame: Span, width: float) -> str:
    """The ends of a range that lie inside the frame."""
    lower = [f"more than {rounding.down(span.lower, width)}"] * (
        not rounding.is_point(span.lower, frame.lower)
    )
    upper = [f"less than {rounding.up(span.upper, width)}"] * (not rounding.is_point(span.upper, frame.upper))
    return " but ".join(lower + upper)


def _sentence(m: Material, decision: Decision, found: Map) -> str:
    if decision.verdict == "undecided" and decision.arm:
        if found.reached.any():
            return "With a prior from the unshaded area in this arm, the threshold would be met."
        return "No prior in the plotted range for this arm alone makes the verdict met."
    if decision.verdict == "undecided":
        return "Some priors of the set reach the threshold, and some do not."
    width, mean = found.y0_range.upper - found.y0_range.lower, f"the {m.family.y_words} to be"
    if (flips := found.flips(decision.verdict == "met")) is None:
        frame = f"n₀ {rounding.span(*found.n0_range)}, y₀ {rounding.span(*found.y0_range)}"
        return f"No prior in the plotted range ({frame}) reverses the conclusion."
    worth, expects = _limits(flips.n0, found.n0_range, np.inf), _limits(flips.y0, found.y0_range, width)
    clauses = [f"expects {mean} {expects}"] * bool(expects) + [f"is worth {worth} {m.family.n_words}"] * bool(
        worth
    )
    example = f"n₀ = {rounding.number(flips.example[0])} with y₀ = {rounding.number(flips.example[1], width)}"
    if not clauses:
        return f"Other priors would reverse the conclusion, such as {example}."
    holds = f"In the plotted range, the conclusion holds unless the prior {' and '.join(clauses)}."
    return f"{holds} Even then it takes a prior across the curve, such as {example}."


def tipping_blocks(m: Material, name: str) -> Section:
    study, said = m.study, dict[tuple[str, str, str], list[str]]()
    for decision, found in study.get(tipping.maps):
        if decision.name == name and (decision.arm or not study.group[decision.row]):
            place = f"Arm {decision.arm}" if decision.arm else phrases.row_name(study, decision.row)
            key = (place, phrases.VERDICTS[decision.verdict], _sentence(m, decision, found))
            said.setdefault(key, []).append(m.prior_name(decision.prior))
    caption = (
        "Each point is a prior that might have been chosen. On the curve the probability equals the "
        "threshold; in the shaded area it falls short. The sets that were used are drawn in colour "
        "(tipping.csv)."
    )
    if name in m.scenario.contrasts:
        caption += " The other arm keeps its whole set."
    if said:
        items = [
            led(f"{place} under {phrases.listing(priors, 2)} ({outcome}):", text)
            for (place, outcome, text), priors in said.items()
        ]
        yield Bullets(items[:8])
    yield from m.figure(
        figure_name("tipping", name), "The curve of priors at which the verdict flips", caption
    )
    caption = (
        "The probability against the degree of borrowing. The shaded range is the discount that was used; "
        "a dashed line is the threshold (borrowing.csv)."
    )
    yield from m.figure(
        figure_name("borrowing", name), "Probability against the degree of borrowing", caption
    )
