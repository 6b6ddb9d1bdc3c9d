"""Which priors would reverse a verdict. Questions and contrasts share this."""

import numpy as np

from luckreport.analysis import tipping
from luckreport.analysis.tipping import Decision, Map
from luckreport.figures.common import figure_name
from luckreport.report.blocks import Bullets, Run, runs
from luckreport.report.material import Material, Section
from luckreport.wording import phrases, rounding


def _sentence(m: Material, decision: Decision, found: Map) -> str:
    if decision.verdict == "undecided":
        return (
            "The tipping curve runs through the set."
            if len(found.n0)
            else "No one prior in the plotted range settles it."
        )
    box = found.flips(decision.verdict == "met")
    if box is None:
        return "No prior in the plotted range reverses the conclusion."
    (n0, y0), (n0_frame, y0_frame) = box, (found.n0_range, found.y0_range)
    width, expects, worth = y0_frame.upper - y0_frame.lower, [], []
    for span, frame, words, scale in ((y0, y0_frame, expects, width), (n0, n0_frame, worth, np.inf)):
        if span.lower > frame.lower + 1e-9 * abs(frame.lower):
            words.append(f"more than {rounding.down(span.lower, scale)}")
        if span.upper < frame.upper - 1e-9 * abs(frame.upper):
            words.append(f"less than {rounding.up(span.upper, scale)}")
    clauses = (
        [f"expects a {m.family.y_words} of {' but '.join(expects)}".replace("a event", "an event")]
        if expects
        else []
    )
    clauses += [f"is worth {' but '.join(worth)} {m.family.n_words}"] if worth else []
    if not clauses:
        return "Priors on the other side of the tipping curve reverse the conclusion."
    return f"In the plotted range, the conclusion holds unless the prior {' and '.join(clauses)}."


def tipping_blocks(m: Material, name: str) -> Section:
    study, said = m.study, dict[tuple[str, str], list[str]]()
    for decision, found in study.get(tipping.maps):
        if decision.name == name and (decision.arm or not study.group[decision.row]):
            place = f"Prior of arm {decision.arm}" if decision.arm else phrases.row_name(study, decision.row)
            outcome = phrases.VERDICTS[decision.verdict]
            said.setdefault((f"{place} ({outcome})", _sentence(m, decision, found)), []).append(
                decision.prior
            )
    caption = (
        "Each point is a prior that might have been chosen. On the curve the probability equals the threshold; "
        "in the shaded area it falls short. The sets that were used are drawn in colour (tipping.csv)."
    )
    if name in m.scenario.contrasts:
        caption += " The other arm keeps its whole set."
    if said:
        yield Bullets([runs(Run(f"{place}.", bold=True), f" {text}") for place, text in list(said)[:12]])
    yield from m.figure(
        figure_name("tipping", name), "The curve of priors at which the verdict flips", caption
    )
    caption = "The probability against the degree of borrowing. The shaded range is the discount that was used; a dashed line is the threshold (borrowing.csv)."
    yield from m.figure(
        figure_name("borrowing", name), "Probability against the degree of borrowing", caption
    )
