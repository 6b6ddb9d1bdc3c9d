"""A sentence, a figure and a table for each question."""

import numpy as np

from luckreport.figures.common import figure_name
from luckreport.inference.bounds import verdict
from luckreport.report.blocks import Heading, Table, paragraph
from luckreport.report.material import Material, Section, graded, member_words, table
from luckreport.report.sections.tipping import tipping_blocks
from luckreport.wording import phrases, rounding


def threshold_words(outcome: str, threshold: float | None, below: str, above: str) -> str:
    """Completes a sentence. `below` and `above` name a prior on each side."""
    if not outcome or threshold is None:
        return ""
    needed = rounding.exact(threshold)
    if outcome == "undecided":
        return f". The answer depends on the prior: it reaches {needed} under {above}, but not under {below}"
    return f", so the threshold of {needed} is {phrases.VERDICTS[outcome]}"


def overall(m: Material, name: str, row: int) -> tuple[float, float, str, str]:
    """Across all priors: the lower and upper probability, and the priors that attain them."""
    found = {p: b for p in m.scenario.priors if not np.isnan((b := m.study.answers[p, name].take(row)).lower)}
    if not found:
        return np.nan, np.nan, "", ""
    low, high = (
        min(found, key=lambda p: float(found[p].lower)),
        max(found, key=lambda p: float(found[p].upper)),
    )
    categories = m.scenario.questions[name].categories
    below, above = (
        m.prior_name(p)
        + (
            ""
            if m.scenario.priors[p].is_single
            else f" at {member_words(member, m.study.fit(p, categories).prior)}"
        )
        for p, member in ((low, found[low].lower_at), (high, found[high].upper_at))
    )
    return float(found[low].lower), float(found[high].upper), below, above


def probability_words(lower: float, upper: float, threshold: float | None) -> str:
    value = rounding.probability(lower, upper, threshold)
    return f"ranges from {value}" if " to " in value else f"is {value}"


def question_sentence(m: Material, name: str, most: int = 2) -> str:
    study, asked, parts = m.study, m.scenario.questions[name], list[str]()
    rows = list(study.pooled.values()) or [0]
    found = {row: overall(m, name, row) for row in rows}
    # A dataset with another verdict is never among those left out.
    telling = {
        str(verdict(found[row][0], found[row][1], asked.threshold)): row for row in reversed(rows)
    }.values()
    shown = sorted([*dict.fromkeys([*telling, *rows])][: max(most, len(telling))])
    for row in shown:
        lower, upper, below, above = found[row]
        subject = "it" if parts else f"the probability that {phrases.question_words(m.scenario, asked)}"
        place = (
            f"for {phrases.row_name(study, row)}, " * (len(rows) > 1 or bool(study.groups))
            if row
            else "before any data, "
        )
        value = "does not exist, since the distribution is improper"
        if not np.isnan(lower):
            across = " across all priors" * (not parts and len(m.scenario.priors) > 1)
            if any(np.isnan(study.answers[prior, name].lower[row]) for prior in m.scenario.priors):
                across = " across the priors that give a proper distribution"
            value = probability_words(lower, upper, asked.threshold) + across
        outcome = threshold_words(str(verdict(lower, upper, asked.threshold)), asked.threshold, below, above)
        parts.append(phrases.capital(f"{place}{subject} {value}{outcome}."))
    return " ".join(parts) + (
        f" Its table has {len(rows) - len(shown):,} more." if len(rows) > len(shown) else ""
    )


def _table(m: Material, name: str) -> Table:
    study, asked, rows = m.study, m.scenario.questions[name], []
    for names, case, prior in m.by_dataset():
        bounds, own = study.answers[prior, name], study.fit(prior, asked.categories).prior
        before, found = bounds.take(0), bounds.take(case.row)
        cells = [*names, rounding.probability(before.lower, before.upper) if case.row else ""]
        cells += [rounding.probability(found.lower, found.upper, asked.threshold)]
        cells += [
            "" if own.is_single else member_words(member, own) for member in (found.lower_at, found.upper_at)
        ]
        rows.append([*cells, graded(str(verdict(found.lower, found.upper, asked.threshold)))])
    verdicts = f"Verdict at {rounding.exact(asked.threshold or 0)}"
    header = ["Data", "Prior", "Before data", "Probability", "Lowest at", "Highest at", verdicts]
    return table(
        f"Lower and upper probability that {phrases.question_words(m.scenario, asked)}.", header, rows
    )


def section(m: Material) -> Section:
    if m.scenario.questions:
        yield Heading("Questions", "questions")
    for name, asked in m.scenario.questions.items():
        figure = figure_name("question", name)
        about = "the parameter"
        caption = "Each bar runs from the lower to the upper probability; a marker is a single prior."
        if asked.size is not None:
            about = "future data, not the parameter"
            caption = (
                "Predictive distributions, with the event shaded. For a set, the two members that give its "
                "lower and upper probability are drawn (predictive.csv)."
            )
        yield Heading(m.scenario.label("questions", name), figure, 2)
        yield paragraph(f"This is about {about}. {question_sentence(m, name, 3)}")
        yield from m.note("questions", name)
        yield from m.figure(
            figure, f"The probability that {phrases.question_words(m.scenario, asked)}", caption
        )
        yield _table(m, name)
        yield from tipping_blocks(m, name)
