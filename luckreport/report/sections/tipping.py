"""Which priors would reverse a verdict. Questions and contrasts share this."""

import math

from luckreport.analysis import tipping_points
from luckreport.analysis.decisions import Decision
from luckreport.analysis.tipping_points import Expectations, Reversal, TippingPoints, Turns
from luckreport.figures.common import figure_name
from luckreport.inference.verdict import Verdict
from luckreport.priors.region import PriorSet
from luckreport.report.blocks import Bullets, led, paragraph
from luckreport.report.context import ReportContext, Section, strength_of
from luckreport.wording import phrases, rounding

_MOST = 8


def _claim(decision: Decision) -> str:
    """What is true on one side of a turn."""
    return "the threshold is met" if decision.verdict == Verdict.UNDECIDED else "it holds"


def _points(turns: Turns) -> list[str]:
    """Rounded towards the side on which the claim is true."""
    gaps = [abs(value - other) for value in turns.values for other in turns.values if other != value]
    width = 10 * min(gaps, default=math.inf)
    return [
        (rounding.down if turns.holds_before(i) else rounding.up)(value, width)
        for i, value in enumerate(turns.values)
    ]


def _stretches(turns: Turns) -> str:
    """Such as "below 2 and between 10 and 30"."""
    points, parts = _points(turns), []
    for i in range(0 if turns.holds_at_first else 1, len(points) + 1, 2):
        if i == 0:
            parts.append(f"below {points[0]}")
        elif i == len(points):
            parts.append(f"above {points[-1]}")
        else:
            parts.append(f"between {points[i - 1]} and {points[i]}")
    return phrases.listing(parts, len(parts))


def _discount_clause(decision: Decision, turns: Turns) -> str:
    if not turns.values:
        effect = "changes this verdict" if turns.holds_at_first else "makes the verdict met"
        return f"no degree of borrowing, from none to all, {effect}."
    if len(turns.values) > 1:
        where = f"only at discounts {_stretches(turns)}"
        return f"the verdict turns more than once as more is borrowed: {_claim(decision)} {where}."
    keeping, losing = ("less", "more") if turns.holds_at_first else ("more", "less")
    return (
        f"the verdict turns at a discount of {_points(turns)[0]}: {_claim(decision)} if {keeping} of the "
        f"prior's strength is borrowed, but not if {losing} is."
    )


def _strength_clause(ctx: ReportContext, decision: Decision, turns: Turns, several: bool) -> str:
    """`several` says that there is a range of expectations at each strength."""
    claim, n_words = _claim(decision), ctx.family.n_words
    if not turns.values and turns.holds_at_first:
        return "the verdict holds at every strength."
    if not turns.values:
        aim = "the threshold is met" if decision.verdict == Verdict.UNDECIDED else "the verdict holds"
        return f"there is no strength at which {aim} under all such priors."
    if len(turns.values) > 1:
        where = f"only at strengths {_stretches(turns)} {n_words}"
        return f"the verdict turns more than once: {claim} under all such priors {where}."
    keeping, losing = ("weaker", "firmer") if turns.holds_at_first else ("firmer", "weaker")
    sides = f"under {keeping} priors, but not under {losing} ones"
    if several:
        sides = f"under every {keeping} prior, but not under every {losing} one"
    return f"the verdict turns at a strength of {_points(turns)[0]} {n_words}: {claim} {sides}."


def _prior_words(reversal: Reversal, prior: PriorSet) -> str:
    distance = min(abs(reversal.y0 - end) for end in prior.y0)
    y0 = rounding.number(reversal.y0, 10 * distance)
    return f"n₀ = {rounding.number(strength_of(reversal.n0, prior))} and y₀ = {y0}"


def _expectation_sentence(ctx: ReportContext, reversals: Expectations, prior: PriorSet) -> str:
    if reversals.within:
        return (
            "Some priors that lie within the same ranges of strength and expectation, but outside the "
            f"set, reverse it. The furthest has {_prior_words(reversals.within, prior)}."
        )
    strengths = "At the same strength" + ("s" if prior.n0.lower < prior.n0.upper else "")
    limits = {}  # by the distance from the set
    if below := reversals.below:
        distance = prior.y0.lower - below.y0
        limits[distance, -1] = (rounding.up(below.y0, 10 * distance), "below", below)
    if above := reversals.above:
        distance = above.y0 - prior.y0.upper
        limits[distance, 1] = (rounding.down(above.y0, 10 * distance), "above", above)
    if not limits:
        return f"{strengths}, no expectation reverses it."
    ends = [y0 for y0, _, _ in limits.values()]
    held = f"from {ends[0]} to {ends[1]}" if below and above else f"{'down' if below else 'up'} to {ends[0]}"
    y0, side, nearest = limits[min(limits)]
    return (
        f"{strengths}, it holds for any expected {ctx.family.y_words} {held}. The nearest prior that "
        f"reverses it has n₀ = {rounding.brief(strength_of(nearest.n0, prior))} and y₀ just {side} {y0}."
    )


def _sentences(ctx: ReportContext, search: TippingPoints) -> str:
    decision, said = search.decision, []
    prior = ctx.study.fit(decision.prior, decision.categories).prior
    if search.discount:
        said.append(phrases.capital(_discount_clause(decision, search.discount)))
    if search.strength:
        several = prior.y0.lower < prior.y0.upper
        subject = "With the same range of expectations" if several else "With the same expectation"
        said.append(f"{subject}, {_strength_clause(ctx, decision, search.strength, several)}")
    if search.expectation:
        said.append(_expectation_sentence(ctx, search.expectation, prior))
    if search.any_expectation:
        said.append(
            f"Whatever a prior expects, {_strength_clause(ctx, decision, search.any_expectation, True)}"
        )
    if search.firmer:
        said.append(f"A firmer prior can reverse it, from about {_prior_words(search.firmer, prior)}.")
    return " ".join(said)


def discount_sentences(ctx: ReportContext, name: str, row: int | None = None) -> str:
    """How much borrowing would turn a contrast's verdict, or a question's for one row."""
    said = []
    for search in ctx.study.get(tipping_points.searches):
        decision = search.decision
        if search.discount and decision.name == name and row in (None, decision.row):
            place = f" in arm {decision.arm}" if decision.arm else ""
            clause = _discount_clause(decision, search.discount)
            said.append(f" Under {ctx.prior_name(decision.prior)}{place}, {clause}")
    return "".join(said[:3])


def tipping_blocks(ctx: ReportContext, name: str) -> Section:
    study, items = ctx.study, []
    for search in study.get(tipping_points.searches):
        decision = search.decision
        if decision.name == name and (text := _sentences(ctx, search)):
            place = f"Arm {decision.arm}" if decision.arm else phrases.row_name(study, decision.row)
            verdict = phrases.VERDICTS[decision.verdict]
            items.append(led(f"{place} under {ctx.prior_name(decision.prior)} ({verdict}):", text))
    if items:
        yield Bullets(items[:_MOST])
    if len(items) > _MOST:
        yield paragraph(f"tipping_points.csv has the other {len(items) - _MOST:,}.", small=True)
    caption = (
        "Each point is a prior that might have been chosen, and others lie beyond the frame. On the curve "
        "the probability equals the threshold; in the shaded area it falls short. The sets that were used "
        "are drawn in colour (tipping.csv)."
    )
    if name in ctx.scenario.contrasts:
        caption += " The other arm keeps its whole set."
    yield from ctx.figure(
        figure_name("tipping", name), "The curve of priors at which the verdict flips", caption
    )
    caption = "The probability against the degree of borrowing (borrowing.csv). The discount used is shaded."
    if (ctx.scenario.questions.get(name) or ctx.scenario.contrasts[name]).threshold:
        caption += " The thin horizontal line is the threshold."
    yield from ctx.figure(
        figure_name("borrowing", name), "Probability against the degree of borrowing", caption
    )
