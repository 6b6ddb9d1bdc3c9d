"""What the report says of a system: its finding in the summary, and its section."""

import numpy as np

from luckreport.analysis.plant.systems import RARE, TRIAL_BETA
from luckreport.figures.common import figure_name
from luckreport.figures.plant.systems import TOLD_MISSIONS
from luckreport.inference.verdict import Verdict, verdict_at_most
from luckreport.numerics.arrays import thinned
from luckreport.report.blocks import Blocks, Bullets, Finding, Inline, Text, joined, paragraph, plain, section
from luckreport.report.context import graded, worst_tone
from luckreport.report.language import label, listing
from luckreport.report.plant.context import PlantContext
from luckreport.wording import plant as words
from luckreport.wording import rounding
from luckreport.wording.phrases import capital

_TABLE_MISSIONS = 11
_TOLD_COMPONENTS = 8


def event(ctx: PlantContext, name: str, at: int = -1, subject: Inline = "it") -> Text:
    """Such as "it fails within 24 hours"."""
    if not (missions := ctx.scenario.systems[name].missions):
        return ctx.say("systems.event.on_demand", subject=subject)
    return ctx.say("systems.event.within", subject=subject, mission=words.mission(ctx.scenario, missions[at]))


def chance(ctx: PlantContext, name: str, at: int = -1) -> str:
    return words.chance(ctx.outcomes[name].missions.failure[:, at], ctx.scenario.systems[name].at_most)


def _has_range(ctx: PlantContext, name: str) -> bool:
    return not np.isnan(ctx.outcomes[name].drivers.prior_share).all()


def _headline(ctx: PlantContext, name: str) -> Text:
    """At the longest mission, where the chance is greatest."""
    outcome, most = ctx.outcomes[name], ctx.scenario.systems[name].at_most
    slots: dict[str, Inline] = {"event": event(ctx, name), "chance": chance(ctx, name)}
    interval = words.chance(outcome.missions.central[:, -1])
    said = [ctx.say("systems.chance.plain", **slots)]
    if most:
        has_priors = outcome.drivers.prior_share.sum() > 0
        has_betas = outcome.drivers.beta_share.sum() > 0
        cause = "both" if has_priors and has_betas else "beta" if has_betas else "prior"
        key = cause if _has_range(ctx, name) else "single"
        times = outcome.missions.times
        is_mixed = len(set(outcome.verdicts)) > 1
        scope = (
            ctx.say("systems.verdict.scope", mission=words.mission(ctx.scenario, times[-1]))
            if is_mixed
            else ""
        )
        said = [
            ctx.say(f"systems.verdict.{outcome.verdicts[-1]}.{key}", scope=scope),
            ctx.say("systems.chance.required", most=rounding.exact(most), **slots),
        ]
    exceeds = most and outcome.verdicts[-1] == Verdict.MET and outcome.missions.central[1, -1] > most
    return joined([*said, ctx.say(f"systems.interval.{'beyond' if exceeds else 'plain'}", interval=interval)])


def _other_missions(ctx: PlantContext, name: str) -> Text:
    outcome = ctx.outcomes[name]
    times, verdicts = outcome.missions.times, outcome.verdicts
    if len(times) <= TOLD_MISSIONS:
        key = "judged" if verdicts[0] else "plain"
        return joined(
            ctx.say(
                f"systems.shorter.{key}",
                mission=words.mission(ctx.scenario, times[at]),
                chance=chance(ctx, name, at),
                verdict=graded(verdicts[at], of_system=True),
            )
            for at in reversed(range(len(times) - 1))
        )
    if verdicts[-1] in (Verdict.MET, Verdict.NONE):
        return []
    met = times[(verdicts == Verdict.MET) & (times > 0)]
    key = "met_until" if len(met) else "never_met"
    return ctx.say(f"systems.shorter.{key}", mission=words.mission(ctx.scenario, met.max(initial=0)))


def _drivers(ctx: PlantContext, name: str) -> Text:
    components, risk, priors, betas, is_necessary = ctx.outcomes[name].drivers
    said = []
    if len(components) > 1 and risk.max() > 0:
        named = is_necessary if is_necessary.any() else risk > risk.max() - 0.005
        alike = [components[place] for place in np.flatnonzero(named)]
        key = "one" if len(alike) == 1 else "several"
        if is_necessary.any():
            key += "_never"
        elif _has_range(ctx, name):
            key += "_at_worst"
        said.append(ctx.say(f"systems.risk.{key}", names=ctx.names(alike), share=words.share(risk.max())))
    if _has_range(ctx, name) and (len(components) > 1 or betas.any()):
        key, shares = ("prior", priors) if priors.max() >= betas.max() else ("beta", betas)
        largest = ctx.names([components[shares.argmax()]])
        said.append(ctx.say(f"systems.range.{key}", name=largest, share=words.share(shares.max())))
    return joined(said)


def trial_verdict(ctx: PlantContext, name: str) -> str:
    """With the beta factor that is tried out; empty if there is no such trial, or no requirement."""
    if not (trial := ctx.outcomes[name].trial):
        return ""
    return str(verdict_at_most(trial.failure[0], trial.failure[1], ctx.scenario.systems[name].at_most))


def _trial(ctx: PlantContext, name: str) -> Text:
    trial, frequent = ctx.outcomes[name].trial, ctx.outcomes[name].frequent_unguarded
    too_often: dict[str, Inline] = {"names": ctx.names(frequent), "rare": rounding.exact(RARE)}
    if not trial:
        return ctx.say("systems.trial.none", **too_often) if frequent else []
    verdict = trial_verdict(ctx, name)
    said = ctx.say(
        f"systems.trial.{'plain' if verdict in ('', ctx.outcomes[name].verdicts[-1]) else 'changes'}",
        names=ctx.names(trial.components),
        share=rounding.percent(TRIAL_BETA),
        beta=rounding.exact(TRIAL_BETA),
        event=event(ctx, name),
        chance=words.chance(trial.failure, ctx.scenario.systems[name].at_most),
        verdict=graded(verdict, of_system=True),
    )
    return joined([said, ctx.say("systems.trial.errs_low", **too_often) if frequent else ""])


def system_finding(ctx: PlantContext, name: str) -> Finding:
    paragraphs = [
        joined([_headline(ctx, name), _other_missions(ctx, name)]),
        _drivers(ctx, name),
        _trial(ctx, name),
    ]
    return Finding(
        ctx.scenario.label("systems", name),
        [text for text in paragraphs if text],
        worst_tone(ctx.outcomes[name].verdicts),
        ctx.pictures.get(figure_name("chance", name)),
        plain(ctx.say("systems.gauge")),
    )


def _assumptions(ctx: PlantContext, name: str) -> list[Text]:
    system = ctx.scenario.systems[name]
    units: dict[str, list[str]] = {}
    for unit, component in system.diagram.component_of.items():
        if unit != component:
            units.setdefault(component, []).append(unit)
    shared = [
        ctx.say(
            "systems.assumed.units", component=ctx.names([component]), units=listing(list(map(label, own)), 8)
        )
        for component, own in list(units.items())[:_TOLD_COMPONENTS]
    ]
    if len(units) > _TOLD_COMPONENTS:
        shared.append(ctx.say("systems.assumed.more", count=f"{len(units) - _TOLD_COMPONENTS:,}"))
    if max(system.diagram.unit_counts.values()) > 1:
        shared.append(ctx.say("systems.assumed.shared"))
    factors = [
        ctx.say("summary.named", name=ctx.names([component]), detail=rounding.stated(*beta))
        for component, beta in system.common_cause.items()
    ]
    causes = ctx.say("systems.assumed.common_cause", factors=listing(factors, _TOLD_COMPONENTS))
    timed = [own for own, failures in system.failures.items() if failures.needs_mission]
    key = "on_demand" if not timed else "over_time" if len(timed) == len(system.failures) else "mixed"
    on_demand = ctx.names(own for own in system.failures if own not in timed)
    said = [
        joined(shared),
        causes if factors else ctx.say("systems.assumed.no_common_cause"),
        ctx.say(f"systems.assumed.{key}", names=on_demand),
    ]
    return [text for text in said if text]


def _by_mission(ctx: PlantContext, name: str) -> Blocks:
    outcome = ctx.outcomes[name]
    times, central = outcome.missions.times, outcome.missions.central
    if len(times) <= 1:
        return
    rows: list[list[Inline]] = [
        [
            rounding.exact(times[at], 7),
            chance(ctx, name, at),
            words.chance(central[:, at]),
            graded(outcome.verdicts[at], of_system=True),
        ]
        for at in thinned(len(times), _TABLE_MISSIONS)
    ]
    caption = ctx.say(
        f"systems.table.{'all' if len(rows) == len(times) else 'some'}", count=f"{len(times):,}"
    )
    unit = words.time_unit(ctx.scenario).plural
    header = [
        capital(f"mission ({unit})" if unit else "mission"),
        "Chance of failure",
        f"{ctx.level} interval",
        "Verdict",
    ]
    yield ctx.table(caption, header, rows, "systems", 1)


def _blocks(ctx: PlantContext, name: str, is_in_summary: bool) -> Blocks:
    system = ctx.scenario.systems[name]
    yield from ctx.note("systems", name)
    if not is_in_summary:
        yield from (paragraph(text) for text in system_finding(ctx, name).paragraphs)
    if drawn := list(ctx.figure(figure_name("system", name), f"system_{system.form}")):
        yield from drawn
    elif ctx.pictures:
        yield paragraph(ctx.say("systems.not_drawn"), small=True)
    yield paragraph(ctx.say("systems.assumed.opening"))
    yield Bullets(_assumptions(ctx, name))
    yield from _by_mission(ctx, name)
    yield from ctx.figure(figure_name("failure", name), "failure", "system_curves")
    yield from ctx.figure(
        figure_name("drivers", name),
        "drivers",
        "system_drivers",
        event=event(ctx, name, subject="the system"),
    )


def system_section(ctx: PlantContext, name: str, is_in_summary: bool) -> Blocks:
    title = ctx.scenario.label("systems", name)
    yield from section(title, figure_name("about", name), _blocks(ctx, name, is_in_summary))
