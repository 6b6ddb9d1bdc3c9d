"""The little that the index and the comparisons need to know about a scenario."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from luckreport.analysis import groups, overall
from luckreport.analysis.plant.components import Summary
from luckreport.figures.bars import Bar
from luckreport.figures.ranges import posterior_bar
from luckreport.inference.conflict import Grade
from luckreport.numerics.arrays import Array
from luckreport.report.answers import Answer, answers
from luckreport.report.blocks import Finding, Run, Text, joined, plain, runs
from luckreport.report.context import CLASHES, MOST_ROWS, ReportContext, estimate_text, graded
from luckreport.report.events import contrast_event, question_event
from luckreport.report.findings.basis import data_words
from luckreport.report.findings.cautions import cautions
from luckreport.report.findings.conflict import groups_in_conflict, meetings
from luckreport.report.findings.contrasts import effect_sentence
from luckreport.report.findings.designs import design_finding
from luckreport.report.findings.estimates import subject
from luckreport.report.findings.quantiles import future_words, quantile_headline
from luckreport.report.language import listing
from luckreport.report.prior_words import prior_words
from luckreport.report.sections.inputs import model_sentence
from luckreport.report.sections.provenance import in_one_line
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases, rounding
from luckreport.wording.amounts import PLAIN, Amounts
from luckreport.wording.styles import style_of

IN_GROUPS = "in groups"  # in place of a grade, where only single groups conflict


class Line(NamedTuple):
    """One prior with one dataset."""

    data: tuple[str, str]  # the dataset and the group
    component: str
    prior: str
    case: str
    bar: Bar
    means: tuple[float, float]
    mean: str
    union: str
    grade: str


class Input(NamedTuple):
    """Something that a scenario states."""

    label: str
    words: str
    exact: object = None  # what else must be equal for two to be the same, since words are rounded


class ComponentLines(NamedTuple):
    """Of a scenario in which each component has its own prior. All but `places` go by component."""

    places: dict[str, int]  # by the key under which two scenarios' components match
    names: list[str]
    quantities: list[str]
    after: Summary
    grades: Array


@dataclass
class Abstract:
    id: str
    title: str
    error: str = ""
    parameter: str = ""
    axis: str = ""
    amounts: Amounts = PLAIN
    level: str = ""
    interval: str = ""
    estimate: Text = field(default_factory=list)
    grade: str = ""  # the worst
    conflict: Text = field(default_factory=list)  # that grade, and where it is
    cautions: list[Text] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    headlines: list[Finding] = field(default_factory=list)  # of quantiles and designs
    inputs: dict[tuple[str, str], Input] = field(default_factory=dict)  # by kind and name
    components: ComponentLines | None = None  # in place of `lines`


def told_apart(abstracts: Sequence[Abstract]) -> list[Abstract]:
    """A copied scenario keeps its title, so equal titles gain their files' names."""
    counts = Counter(each.title for each in abstracts)
    return [
        replace(each, title=f"{each.title} ({each.id})") if counts[each.title] > 1 else each
        for each in abstracts
    ]


def _estimate(ctx: ReportContext) -> Text:
    for name, contrast in ctx.scenario.contrasts.items():
        if contrast.has_data and (said := effect_sentence(ctx, name)):
            return said
    (case,) = ctx.study.shown.foremost(ctx.study.cases, 1)
    hull, what = ctx.study.get(overall.hulls)[case], subject(ctx, ctx.study.categories_of(case.component))
    if not hull:
        return ctx.say("overviews.index.estimate.improper", what=what)
    return ctx.say(
        f"overviews.index.estimate.{'plain' if case.has_data and ctx.is_only(case.row) else 'of_data'}",
        what=what,
        data=ctx.row_name(case.row),
        estimate=estimate_text(ctx.amounts, *hull.means, hull.least_width),
        range=ctx.amounts.bare.span(*hull.union),
    )


def _conflict(ctx: ReportContext) -> tuple[str, Text]:
    every = meetings(ctx)
    for grade in CLASHES:
        if own := [meeting for meeting in every if meeting.grade == grade]:
            key = "conflict" if len(ctx.study.cases) == 1 else "conflict_in"
            priors = ctx.prior_names(meeting.prior for meeting in own)
            data = listing([ctx.case_name(case) for case in dict.fromkeys(meeting.case for meeting in own)])
            return grade, ctx.say(f"overviews.index.{key}", grade=graded(grade), priors=priors, data=data)
    overviews = ctx.study.get(groups.overviews).values()
    if rows := [row for overview in overviews for row in groups_in_conflict(ctx, overview)]:
        return IN_GROUPS, ctx.say(
            "overviews.index.in_groups", grade=Run(IN_GROUPS, tone="warn"), groups=ctx.group_names(rows)
        )
    grade = Grade.NONE if any(meeting.grade for meeting in every) else Grade.UNGRADED
    return grade, runs(str(grade) or ("not graded" if every else ""))


def _lines(ctx: ReportContext) -> list[Line]:
    study, order, lines = ctx.study, list(ctx.scenario.priors), []
    for _, fit, case, prior in ctx.pairs(study.cases[:MOST_ROWS]):
        means = fit.estimate.take(case.row)
        lines.append(
            Line(
                data=(case.dataset, study.rows.group[case.row]),
                component=case.component,
                prior=prior,
                case=phrases.case_name(study, case),
                bar=posterior_bar(
                    ctx.scenario.label("priors", prior), style_of(order.index(prior)), fit, case.row
                ),
                means=(float(means.lower), float(means.upper)),
                mean=ctx.estimate_text(fit, case.row),
                union=ctx.interval_text(fit, case.row),
                grade=str(fit.grade[case.row]) if case.has_data else "",
            )
        )
    return lines


def _inputs(ctx: ReportContext) -> dict[tuple[str, str], Input]:
    scenario, rows, inputs = ctx.scenario, ctx.study.rows, {}
    inputs["model", ""] = Input("", plain(model_sentence(ctx)))
    for name in list(scenario.priors)[:MOST_ROWS]:
        # Its results before any data tell two priors apart, however they were stated.
        before = [
            ctx.study.fit(name, part).estimates[key].take(BEFORE_DATA).ends
            for part in ctx.study.components
            for key in ("median", "sd")
        ]
        inputs["prior", name] = Input(
            scenario.label("priors", name), plain(prior_words(ctx, name)), digits(before)
        )
    for name, data in list(scenario.datasets.items())[:MOST_ROWS]:
        words = joined([data_words(ctx, name), data.source if data.from_file else ""], "; ")
        totals = [np.ravel(total) for total in data.pooled.sufficient.values()]
        if not ctx.family.has_statistic:  # then one of those is only the number of a record
            totals = [data.pooled.n, data.pooled.tau]
        inputs["dataset", name] = Input(
            scenario.label("datasets", name), plain(words), (digits(totals), len(data.group_names))
        )
        if len(priors := rows.priors_of(rows.pooled[name])) < len(scenario.priors):
            inputs["pairing", name] = Input(
                scenario.label("datasets", name), plain(ctx.prior_names(priors)), set(priors)
            )
    return inputs | inputs_of_rules(ctx)


def inputs_of_rules(ctx: ReportContext) -> dict[tuple[str, str], Input]:
    """What is asked of the priors and the data."""
    scenario, inputs = ctx.scenario, {}
    events = {("questions", name): question_event(ctx, asked) for name, asked in scenario.questions.items()}
    events |= {("contrasts", name): contrast_event(ctx, own) for name, own in scenario.contrasts.items()}
    for (section, name), event in events.items():
        rule = getattr(scenario, section)[name]
        key = "overviews.comparison.with_rule" if rule.threshold else "overviews.comparison.without_rule"
        words = ctx.say(key, event=event, threshold=rounding.exact(rule.threshold or 0))
        inputs["rule", name] = Input(scenario.label(section, name), plain(words), rule)
    for name, asked in scenario.quantiles.items():
        words = ctx.say(
            "overviews.comparison.quantile",
            share=rounding.percent(asked.share),
            future=future_words(ctx, name),
        )
        inputs["rule", name] = Input(scenario.label("questions", name), plain(words), asked)
    for name, design in scenario.designs.items():
        stated = in_one_line(scenario.source["designs"][name])
        settings = {key: value for key, value in design._asdict().items() if key != "family"}
        inputs["design", name] = Input(scenario.label("designs", name), stated, settings)
    for name in scenario.hopes:
        inputs["assurance", name] = Input(
            scenario.label("priors", name), in_one_line(scenario.source["priors"][name])
        )
    inputs["intervals", ""] = Input("", f"{ctx.level} {ctx.interval}")
    inputs["alpha", ""] = Input("", rounding.exact(scenario.alpha))
    return inputs


def digits(arrays: list[Array]) -> tuple[str, ...]:
    return tuple(f"{float(value):.9g}" for values in arrays for value in values)


@np.errstate(all="ignore")
def abstract_of(ctx: ReportContext) -> Abstract:
    grade, conflict = _conflict(ctx)
    return Abstract(
        ctx.scenario.id,
        ctx.scenario.title,
        parameter=ctx.family.parameter.words,
        axis=phrases.parameter_axis(ctx.scenario),
        amounts=ctx.amounts,
        level=ctx.level,
        interval=ctx.interval,
        estimate=_estimate(ctx),
        grade=str(grade),
        conflict=conflict,
        cautions=[caution.brief for caution in cautions(ctx)],
        lines=_lines(ctx),
        answers=answers(ctx),
        headlines=[
            *(quantile_headline(ctx, name) for name in ctx.scenario.quantiles),
            *(replace(design_finding(ctx, name), gauge=None) for name in ctx.scenario.designs),
        ],
        inputs=_inputs(ctx),
    )
