"""What the index and the comparisons need to know about a scenario of components."""

import numpy as np

from luckreport.analysis.shown import telling
from luckreport.figures.plant.systems import TOLD_MISSIONS
from luckreport.inference.conflict import Grade
from luckreport.report.abstract import Abstract, ComponentLines, Input, digits, inputs_of_rules
from luckreport.report.answers import Answer
from luckreport.report.blocks import Text, joined, plain, runs
from luckreport.report.context import CLASHES, graded
from luckreport.report.language import listing
from luckreport.report.plant import systems
from luckreport.report.plant.cautions import cautions
from luckreport.report.plant.components import in_conflict
from luckreport.report.plant.context import PlantContext
from luckreport.report.plant.questions import Answers
from luckreport.wording import plant as words
from luckreport.wording import rounding

_MOST_ANSWERS = 6  # of one question


def _estimate(ctx: PlantContext) -> Text:
    for name, outcome in ctx.outcomes.items():
        return ctx.say(
            "systems.index",
            event=systems.event(ctx, name, subject=ctx.named("systems", name)),
            chance=systems.chance(ctx, name),
            interval=words.chance(outcome.missions.central[:, -1]),
        )
    return ctx.say("components.index", count=f"{len({(own.dataset, own.group) for own in ctx.components}):,}")


def _conflict(ctx: PlantContext) -> tuple[str, Text]:
    for grade in CLASHES:
        if places := in_conflict(ctx, grade):
            where = listing([*map(ctx.name, places)])
            return str(grade), ctx.say("components.index_conflict", grade=graded(grade), where=where)
    grade = Grade.NONE if np.count_nonzero(ctx.estimates.grade) else Grade.UNGRADED
    return str(grade), runs(str(grade) or ("not graded" if ctx.has_data else ""))


def _of_system(ctx: PlantContext, name: str) -> list[Answer]:
    """The longest mission comes first."""
    plant, outcome = ctx.scenario, ctx.outcomes[name]
    missions, found = plant.systems[name].missions, []
    most = TOLD_MISSIONS if len(missions) <= TOLD_MISSIONS else 1
    for at in (-1 - place for place in telling(outcome.verdicts[::-1].tolist(), most)):
        found.append(
            Answer(
                label=plant.label("systems", name),
                event=systems.event(ctx, name, at, ctx.named("systems", name)),
                case=words.mission(plant, missions[at]) if missions else "",
                needs_case=bool(missions),
                probability=systems.chance(ctx, name, at),
                threshold=plant.systems[name].at_most,
                verdict=str(outcome.verdicts[at]),
                claim=(name, (missions[at], plant.unit) if missions else None),
                data=("", ""),
                by_prior={"": tuple(outcome.missions.failure[:, at])},
                is_of_failure=True,
            )
        )
    return found


def _system_input(ctx: PlantContext, name: str) -> Input:
    system = ctx.scenario.systems[name]
    said = [ctx.say(f"systems.input.{system.form}", count=f"{len(system.diagram.component_of):,}")]
    if system.missions:
        ends = rounding.stated(system.missions[0], system.missions[-1])
        said.append(ctx.say("systems.input.missions", missions=words.time_unit(ctx.scenario).after(ends)))
    if factors := [f"{own} {rounding.stated(*beta)}" for own, beta in system.common_cause.items()]:
        said.append(ctx.say("systems.input.common_cause", factors=listing(factors)))
    if system.at_most:
        said.append(ctx.say("systems.input.at_most", most=rounding.exact(system.at_most)))
    built = system.diagram.structure, system.diagram.component_of
    exact = built, system.missions, system.common_cause, system.at_most
    return Input(ctx.scenario.label("systems", name), plain(joined(said)), exact)


def _inputs(ctx: PlantContext, keys: list[str]) -> dict[tuple[str, str], Input]:
    inputs = {("system", name): _system_input(ctx, name) for name in ctx.outcomes}
    before = ctx.estimates.before
    for place, (key, own) in enumerate(zip(keys, ctx.components, strict=True)):
        name = ctx.name(place).text
        interval = rounding.small_span(*before.central[:, place])
        stated = f"{ctx.estimate(before, place, with_unit=True)} (interval: {interval})"
        # Its results before any data tell two priors apart, however they were stated.
        exact = own.family.name, own.family.known, digits([ends[:, place] for ends in before])
        inputs["own_prior", key] = Input(name, stated, exact)
        totals = digits([np.ravel([own.sample.n, own.sample.tau])]) if own.sample else ()
        inputs["record", key] = Input(name, words.record_of(own) or "none", totals)
    return inputs | inputs_of_rules(ctx.example)


@np.errstate(all="ignore")
def plant_abstract(ctx: PlantContext) -> Abstract:
    plant, (grade, conflict) = ctx.scenario, _conflict(ctx)
    names = [ctx.name(place).text for place in range(len(ctx.components))]
    keys = names if plant.priors else [own.name for own in ctx.components]
    quantities = {family: words.quantity_of(family) for family in {own.family for own in ctx.components}}
    of_questions = [Answers(ctx, name).answers(_MOST_ANSWERS) for name in plant.questions]
    return Abstract(
        plant.id,
        plant.title,
        axis=plain(ctx.say("components.axis")),
        level=ctx.level,
        interval="central interval",
        estimate=_estimate(ctx),
        grade=grade,
        conflict=conflict,
        cautions=[caution.brief for caution in cautions(ctx)],
        answers=[
            answer
            for own in (*(_of_system(ctx, name) for name in ctx.outcomes), *of_questions)
            for answer in own
        ],
        inputs=_inputs(ctx, keys),
        components=ComponentLines(
            {key: place for place, key in enumerate(keys)},
            names,
            [quantities[own.family] for own in ctx.components],
            ctx.estimates.after,
            ctx.estimates.grade,
        ),
    )
