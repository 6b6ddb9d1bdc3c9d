"""Datasets that are split into groups: one sorted plot and one table each."""

from luckreport.analysis import checks, groups
from luckreport.figures.common import figure_name
from luckreport.inference.bounds import verdict
from luckreport.inference.misfit import LEVEL, Spread
from luckreport.report.blocks import Heading, Inline, paragraph
from luckreport.report.material import (
    Material,
    Section,
    estimate_text,
    graded,
    interval_text,
    table,
    width_of,
)
from luckreport.report.sections.overview import FOREST
from luckreport.wording import phrases, rounding


def p_value(p: float, replicates: int) -> str:
    """A simulated p-value cannot be told from anything below its floor."""
    if replicates and p <= 2.01 / (replicates + 1):
        return f"p ≤ {rounding.up(max(p, 0.001))}".rstrip("0")
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def _shared(check: Spread | None) -> str:
    if check is None:
        return "There are too few groups with data to check whether they could share one parameter."
    text = (
        f"The variance between groups is {rounding.number(check.ratio, digits=2)} times what one shared "
        f"parameter would give ({p_value(check.p_more, check.replicates)})"
    )
    if check.p_more < LEVEL:
        return f"{text}, so they do not share one, and the pooled interval is too narrow for any one group."
    return f"{text}, so they could share one."


def section(m: Material) -> Section:
    study, scenario, prior = m.study, m.scenario, next(iter(m.scenario.priors))
    if study.groups:
        yield Heading("Groups", "groups")
    for name, overview in study.get(groups.overviews).items():
        fit, count = study.fit(prior, overview.component), len(study.groups[name])
        yield Heading(
            scenario.label("datasets", name) + (f": {overview.component}" if overview.component else ""),
            figure_name("groups", name),
            2,
        )
        tally = "; ".join(
            f"{m.prior_name(p)}, {strong:,} strong and {mild:,} mild"
            for p, (strong, mild) in list(overview.grades.items())[:8]
        )
        conflicts = (
            f"Conflicts among the {count:,} groups: {tally}. If a prior were right, chance alone would give "
            f"up to {rounding.exact(count * scenario.alpha, 2)} strong ones. "
        )
        yield paragraph(
            conflicts * bool(tally) + _shared(study.get(checks.group_checks)[name, overview.component])
        )
        which = "Each group"
        if len(overview.shown) < count:
            which = (
                f"The {len(overview.shown)} most notable of {count:,} groups (the most surprising, the "
                "lowest and the highest)"
            )
        caption = (
            f"{which} under {m.prior_name(prior)}, sorted. "
            f"{FOREST.format(level=m.level, stage='posterior')} The dashed line is the pooled estimate."
        )
        yield from m.figure(
            figure_name("groups", name), "Sorted HDI unions of the groups in the next table", caption
        )
        asked, rows = list(scenario.questions.items())[:2], []
        for row in [*overview.shown, study.pooled[name]]:
            cells: list[Inline] = [
                study.group[row] or "All, pooled",
                rounding.exact(fit.sample.n[row], 6),
                rounding.number(fit.mle[row], width_of(fit, row)),
            ]
            cells += [estimate_text(fit, row), interval_text(fit, row), graded(fit.conflict.grade[row])]
            for key, question in asked:
                ends = study.answers[prior, key].take(row)[:2]
                tone = graded(str(verdict(*ends, question.threshold))).tone
                word = f" ({str(verdict(*ends, question.threshold)).replace('_', ' ')})" if tone else ""
                cells.append(
                    graded("")._replace(
                        text=rounding.probability(*ends, question.threshold) + word, tone=tone
                    )
                )
            rows.append(cells)
        header = [
            "Group",
            "n",
            "Data alone",
            "Range of posterior means",
            f"Union of {m.level} HDIs",
            "Conflict",
        ]
        header += [f"Probability: {scenario.label('questions', key)}" for key, _ in asked]
        yield table(
            (
                f"{phrases.parameter_axis(scenario)} under {m.prior_name(prior)}. The CSV tables have every "
                "group under every prior."
            ),
            header,
            rows,
            1,
        )
