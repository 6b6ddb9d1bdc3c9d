"""The report: a summary that stands alone, the evidence, and an appendix."""

import numpy as np

from luckreport.analysis.shown import telling
from luckreport.figures.plant.systems import drawn_systems
from luckreport.report.blocks import Blocks, Bullets, Document, Inline, joined, paragraph, section
from luckreport.report.context import graded
from luckreport.report.findings.cautions import cautions_finding
from luckreport.report.markdown import from_markdown
from luckreport.report.plant import components, systems
from luckreport.report.plant.cautions import cautions
from luckreport.report.plant.context import PlantContext
from luckreport.report.plant.questions import Answers, quantile_finding, quantiles_section
from luckreport.report.sections import provenance
from luckreport.report.sections.summary import some_of
from luckreport.wording import plant as words
from luckreport.wording import rounding

_MOST = 3  # systems that the summary tells in full


def _told_systems(ctx: PlantContext) -> list[str]:
    names = drawn_systems(ctx.study)
    return [names[place] for place in telling([ctx.outcomes[name].verdicts[-1] for name in names], _MOST)]


def _basis(ctx: PlantContext) -> Blocks:
    has_record = {(own.dataset, own.group): bool(own.sample) for own in ctx.components}
    count, recorded = len(has_record), sum(has_record.values())
    key = "all" if recorded == count else "some" if recorded else "none"
    key = f"one_{key}" if count == 1 else key
    yield paragraph(ctx.say(f"components.basis.{key}", count=f"{count:,}", recorded=f"{recorded:,}"))
    terms = [ctx.say("summary.terms.prior")]
    if ctx.has_data:
        terms.append(ctx.say("summary.terms.posterior"))
    if any(ctx.is_set):
        terms.append(ctx.say("summary.terms.set"))
    averages = {own.family.estimated_by for own in ctx.components}
    average = ctx.say("components.either_average") if len(averages) > 1 else averages.pop()
    key = "ranges" if any(ctx.is_set) else "one_result"
    terms.append(
        ctx.say(f"summary.terms.{key}", stage="posterior" if ctx.has_data else "prior", average=average)
    )
    if any(system.common_cause for system in ctx.scenario.systems.values()):
        terms.append(ctx.say("systems.beta_factor"))
    yield paragraph(joined(terms), small=True)


def _at_a_glance(ctx: PlantContext) -> Blocks:
    rows: list[list[Inline]] = [
        [
            ctx.scenario.label("systems", name),
            words.mission(ctx.scenario, system.missions[-1]) if system.missions else "",
            systems.chance(ctx, name),
            rounding.exact(system.at_most) if system.at_most else "",
            graded(ctx.outcomes[name].verdicts[-1], of_system=True),
        ]
        for name, system in ctx.scenario.systems.items()
    ]
    header = ["System", "Mission", "Chance of failure", "At most", "Verdict"]
    yield ctx.table(ctx.say("systems.glance"), header, rows, "systems", 2)


def _summary(ctx: PlantContext, questions: list[Answers]) -> Blocks:
    yield from _basis(ctx)
    if len(told := _told_systems(ctx)) < len(ctx.outcomes):
        yield from _at_a_glance(ctx)
    yield from (systems.system_finding(ctx, name) for name in told)
    yield from some_of(ctx, [answers.finding() for answers in questions])
    yield from some_of(ctx, [quantile_finding(ctx, name) for name in ctx.scenario.quantiles])
    yield components.estimates_finding(ctx)
    if ctx.has_data:
        yield components.conflict_finding(ctx)
    yield from cautions_finding([caution.text for caution in cautions(ctx)])


def _evidence(ctx: PlantContext, questions: list[Answers]) -> Blocks:
    told, drawn = _told_systems(ctx), drawn_systems(ctx.study)
    for name in drawn:
        yield from systems.system_section(ctx, name, name in told)
    if more := len(ctx.outcomes) - len(drawn):
        yield paragraph(ctx.say("systems.more", count=f"{more:,}"), small=True)
    yield from components.components_section(ctx)
    for answers in questions:
        yield from answers.section()
    yield from quantiles_section(ctx)
    yield from components.inputs_section(ctx)


def _method(ctx: PlantContext) -> Blocks:
    every, has_sets = ctx.scenario.systems.values(), any(ctx.is_set)
    applies = {
        "components.method.update": ctx.has_data,
        "components.method.conflict": ctx.has_data,
        "appendix.terms.bounds": has_sets,
        "systems.method.chance": bool(every),
        "systems.method.search": bool(every) and has_sets,
        "systems.method.common_cause": any(system.common_cause for system in every)
        or any(outcome.trial for outcome in ctx.outcomes.values()),
        "systems.method.interval": bool(every),
        "systems.method.verdict": any(system.at_most for system in every),
        "appendix.terms.verdict": any(asked.threshold for asked in ctx.scenario.questions.values()),
    }
    if terms := [ctx.say(key) for key, is_used in applies.items() if is_used]:
        yield Bullets(terms)
    yield paragraph(
        ctx.say("appendix.method.source"), ctx.say("systems.method.source") if every else "", small=True
    )


@np.errstate(all="ignore")
def plant_report(ctx: PlantContext, author: str) -> Document:
    questions = [Answers(ctx, name) for name in ctx.scenario.questions]
    blocks = [
        *from_markdown(ctx.scenario.description),
        *section("Summary", "summary", _summary(ctx, questions)),
    ]
    if ctx.scenario.detail == "summary":
        blocks += [*components.inputs_section(ctx), *provenance.blocks(ctx)]
    else:
        method = section("Method", "method", _method(ctx), folded=True)
        blocks += section("Evidence", "evidence", _evidence(ctx, questions))
        blocks += section("Appendix", "appendix", [*method, *provenance.blocks(ctx)])
    return Document(ctx.scenario.title, "", author, blocks, provenance.attachments(ctx))
