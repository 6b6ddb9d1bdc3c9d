"""A sentence, a figure and a table for each question."""

import numpy as np

from luckreport.analysis.study import Case
from luckreport.figures.common import figure_name
from luckreport.inference.bounds import verdict
from luckreport.report.blocks import Heading, paragraph
from luckreport.report.material import Material, Section, graded, member_words, table
from luckreport.report.sections.tipping import tipping_blocks
from luckreport.wording import phrases, rounding


def threshold_words(outcome: str, threshold: float | None, below: str, above: str) -> str:
    """Completes a sentence. `below` and `above` name a prior on each side."""
    if not outcome or threshold is None:
        return ""
    needed = rounding.exact(threshold)
    return {
        "met": f", so the threshold of {needed} is met",
        "not_met": f", so the threshold of {needed} is not met",
        "undecided": f". The answer depends on the prior: it reaches {needed} under {above}, but not under {below}",
    }[outcome]


def overall(m: Material, name: str, row: int) -> tuple[float, float, str, str]:
    """Across all priors: the lower and upper probability, and the priors that attain them."""
    found = {p: b for p in m.scenario.priors if not np.isnan((b := m.study.answers[p, name].take(row)).lower)}
    if not found:
        return np.nan, np.nan, "", ""
    low, high = (
        min(found, key=lambda p: float(found[p].lower)),
        max(found, key=lambda p: float(found[p].upper)),
    )
    below, above = (
        m.prior_name(p) + ("" if m.scenario.priors[p].is_single else f" at {member_words(member)}")
        for p, member in ((low, found[low].lower_at), (high, found[high].upper_at))
    )
    return float(found[low].lower), float(found[high].upper), below, above


def question_sentence(m: Material, name: str, most: int) -> str:
    study, asked, parts = m.study, m.scenario.questions[name], list[str]()
    rows = list(study.pooled.values()) or [0]
    for row in rows[:most]:
        lower, upper, below, above = overall(m, name, row)
        subject = "it" if parts else f"the probability that {phrases.question_words(m.scenario, asked)}"
        place = (
            f"for {phrases.row_name(study, row)}, "
            if len(rows) > 1 or study.groups
            else ""
            if row
            else "before any data, "
        )
        value = (
            "does not exist under an improper distribution"
            if np.isnan(lower)
            else f"is {rounding.probability(lower, upper, asked.threshold)}"
        )
        value += " across all priors" if not parts and len(m.scenario.priors) > 1 and lower == lower else ""
        outcome = threshold_words(str(verdict(lower, upper, asked.threshold)), asked.threshold, below, above)
        parts.append(phrases.capital(f"{place}{subject} {value}{outcome}."))
    return " ".join(parts) + (f" Its table has {len(rows) - most:,} more." if len(rows) > most else "")


def section(m: Material) -> Section:
    study = m.study
    if m.scenario.questions:
        yield Heading("Questions", "questions")
    for name, asked in m.scenario.questions.items():
        figure = figure_name("question", name)
        yield Heading(m.scenario.label("questions", name), figure, 2)
        about = (
            "This is about the parameter."
            if asked.size is None
            else "This is about future data, not the parameter."
        )
        yield paragraph(f"{about} {question_sentence(m, name, 3)}")
        yield from m.note("questions", name)
        if asked.size is None:
            caption = "Each bar runs from the lower to the upper probability; a marker is a single prior."
        else:
            caption = (
                "Predictive distributions, with the event shaded. For a set, the two members that give its lower "
                "and upper probability are drawn (predictive.csv)."
            )
        yield from m.figure(
            figure, f"The probability that {phrases.question_words(m.scenario, asked)}", caption
        )
        rows = []
        for names, _, case, prior in m.pairs(
            [Case(row, "", study.components[0]) for row in study.pooled.values() or [0]]
        ):
            bounds, single = study.answers[prior, name], m.scenario.priors[prior].is_single
            before, found = bounds.take(0), bounds.take(case.row)
            rows.append([
                names[0] and phrases.row_name(study, case.row), names[1],
                rounding.probability(*before[:2]) if case.row else "", rounding.probability(*found[:2], asked.threshold),
                *("" if single else member_words(member) for member in found[2:]), graded(str(verdict(*found[:2], asked.threshold))),
            ])  # fmt: skip
        verdicts = f"Verdict at {rounding.exact(asked.threshold or 0)}"
        header = ["Data", "Prior", "Before data", "Probability", "Lowest at", "Highest at", verdicts]
        yield table(
            f"Lower and upper probability that {phrases.question_words(m.scenario, asked)}.", header, rows
        )
        yield from tipping_blocks(m, name)
