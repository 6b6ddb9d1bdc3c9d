"""The answer, whether it depends on the prior, and whether the data contradict the prior."""

from collections.abc import Callable

import numpy as np

from luckreport.analysis import overall
from luckreport.analysis.shown import Case
from luckreport.report.blocks import Bullets, Heading, led
from luckreport.report.cautions import cautions
from luckreport.report.conflict_words import conflict_sentence
from luckreport.report.context import ReportContext, Section
from luckreport.report.sections.contrasts import contrast_sentence
from luckreport.report.sections.designs import design_sentence
from luckreport.report.sections.questions import question_sentence
from luckreport.wording import phrases, rounding

_MOST = 3  # of each kind; the tables have the rest


def answer_sentence(ctx: ReportContext, case: Case) -> str:
    priors, hull = ctx.study.rows.priors_of(case.row), ctx.study.get(overall.hulls)[case]
    stage = "posterior" if case.has_data else "prior"
    if not hull:
        return f"Every {stage} is improper, so the {ctx.family.parameter.words} has no distribution yet."
    (low, high), width = hull.means, hull.least_width
    unit = phrases.unit_of(ctx.scenario, ctx.family.parameter.unit_power)
    subject = f"the {stage} mean of the {ctx.family.parameter.words}".removesuffix(" of the mean") + (
        f" ({unit})" if unit else ""
    )
    interval = rounding.span(*hull.union)
    scope = "Across all priors"
    if len(hull.priors) < len(priors):
        scope = "Across the priors with a proper posterior" if case.has_data else "Across the proper priors"
    elif len(priors) < len(ctx.scenario.priors):
        scope = f"Under {phrases.listing([ctx.prior_name(prior) for prior in priors])}"
    if hull.is_single:
        mean = rounding.number(low, width) if np.isfinite(low) else "not finite"
        subject = phrases.capital(subject) if len(ctx.scenario.priors) == 1 else f"{scope}, {subject}"
        return f"{subject} is {mean}, and its {ctx.level} {ctx.interval} is {interval}."
    value = f"is between {rounding.down(low, width)} and {rounding.up(high, width)}"
    if np.isfinite(high) and high - low <= 1e-12 * abs(high):
        value = f"is {rounding.number(low, width)}"
    elif not np.isfinite(high):
        value = (
            f"is at least {rounding.down(low, width)}, with no finite upper bound"
            if np.isfinite(low)
            else "is not finite"
        )
    return f"{scope}, {subject} {value}. The union of {ctx.level} {ctx.interval}s is {interval}."


def _dependence(ctx: ReportContext, cases: list[Case]) -> str:
    hulls = ctx.study.get(overall.hulls)
    shares = [
        (hull.dependence, phrases.case_name(ctx.study, case))
        for case in cases
        if (hull := hulls[case]) and not np.isnan(hull.dependence)
    ]
    if not shares:
        return ""
    (least, _), (most, name) = min(shares), max(shares)
    amount = "less than 1%" if most < 0.01 else f"{most:.0%}"
    if len(shares) == 1 < len(cases):
        return f"For {name}, the choice of prior moves the posterior mean by {amount} of the union's width."
    if round(100 * least) != round(100 * most):
        amount = f"{least:.0%} to {most:.0%}" if least >= 0.01 else f"up to {amount}"
        return (
            f"The choice of prior moves the posterior mean by {amount} of the union's width, most for {name}."
        )
    return f"The choice of prior moves the posterior mean by {amount} of the union's width."


def section(ctx: ReportContext) -> Section:
    study, scenario = ctx.study, ctx.scenario

    def leading(kind: str, sentence: Callable[[ReportContext, str], str]) -> list[tuple[str, str]]:
        return [
            (scenario.label(kind, name), sentence(ctx, name))
            for name in list(getattr(scenario, kind))[:_MOST]
        ]

    answers = [
        (phrases.case_name(study, case), answer_sentence(ctx, case)) for case in study.cases[: _MOST + 1]
    ]
    if len(study.cases) > _MOST + 1:
        answers[-1] = ("More", f"The overview has the other {len(study.cases) - _MOST:,} results.")
    items = leading("contrasts", contrast_sentence) + answers
    if study.rows.pooled:
        items.append(("Dependence on the prior", _dependence(ctx, study.cases)))
        items.append(("Prior-data conflict", conflict_sentence(ctx)))
    items += leading("questions", question_sentence) + leading("designs", design_sentence)
    items += [(caution.lead, caution.text) for caution in cautions(ctx)]
    yield Heading("Findings", "findings")
    yield Bullets([led(lead, text) for lead, text in items if text], boxed=True)
