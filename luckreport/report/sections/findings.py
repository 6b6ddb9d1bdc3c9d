"""The answer, whether it depends on the prior, and whether the data contradict the prior."""

from collections.abc import Callable

import numpy as np

from luckreport.analysis import checks, groups
from luckreport.analysis.study import Case
from luckreport.datafiles import EMPTY, OTHER_CASE
from luckreport.inference.misfit import LEVEL
from luckreport.report.blocks import Bullets, Heading, led
from luckreport.report.material import Material, Section, width_of
from luckreport.report.sections.contrasts import contrast_sentence
from luckreport.report.sections.designs import design_sentence
from luckreport.report.sections.questions import question_sentence
from luckreport.wording import phrases, rounding

_MOST = 3  # of each kind; the tables have the rest


def answer_sentence(m: Material, case: Case) -> str:
    fits = [m.study.fit(prior, case.component) for prior in m.scenario.priors]
    fits = [fit for fit in fits if not np.isnan(fit.hdi.lower[case.row])]
    stage = "posterior" if case.row else "prior"
    if not fits:
        return f"Every {stage} is improper, so the {m.family.parameter.words} has no distribution yet."
    means = np.array([fit.estimates["mean"].take(case.row)[:2] for fit in fits])
    unions = np.array([fit.hdi.take(case.row)[:2] for fit in fits])
    low, high, width = means.min(), means.max(), min(width_of(fit, case.row) for fit in fits)
    unit = phrases.unit_of(m.scenario, m.family.parameter.unit_power)
    subject = f"the {stage} mean of the {m.family.parameter.words}".removesuffix(" of the mean") + (
        f" ({unit})" if unit else ""
    )
    interval = rounding.span(unions.min(), unions.max())
    if len(fits) == 1 and fits[0].prior.is_single:
        mean = rounding.number(low, width) if np.isfinite(low) else "not finite"
        return f"{phrases.capital(subject)} is {mean}, and its {m.level} HDI is {interval}."
    value = f"is between {rounding.down(low, width)} and {rounding.up(high, width)}"
    if not np.isfinite(high):
        value = (
            f"is at least {rounding.down(low, width)}, with no finite upper bound"
            if np.isfinite(low)
            else "is not finite"
        )
    every = "all priors" if len(fits) == len(m.scenario.priors) else f"the priors with a proper {stage}"
    return f"Across {every}, {subject} {value}. The union of {m.level} HDIs is {interval}."


def _dependence(m: Material, cases: list[Case]) -> str:
    shares = []
    for case in cases:
        fits = [m.study.fit(prior, case.component) for prior in m.scenario.priors]
        means = np.array([fit.estimates["mean"].take(case.row)[:2] for fit in fits])
        unions = np.array([fit.hdi.take(case.row)[:2] for fit in fits])
        if np.isfinite(means).all() and 0 < np.ptp(unions) < np.inf:
            shares.append((float(np.ptp(means) / np.ptp(unions)), phrases.case_name(m.study, case)))
    if not shares:
        return ""
    (least, _), (most, name) = min(shares), max(shares)
    amount = "less than 1%" if most < 0.01 else f"{most:.0%}"
    if len(cases) > 1 and round(100 * least) != round(100 * most):
        amount = f"{least:.0%} to {most:.0%}" if least >= 0.01 else f"up to {amount}"
        return (
            f"The choice of prior moves the posterior mean by {amount} of the union's width, most for {name}."
        )
    return f"The choice of prior moves the posterior mean by {amount} of the union's width."


def conflict_sentence(m: Material) -> str:
    study, found = m.study, dict[str, list[tuple[float, Case, str]]]()
    for _, fit, case, prior in m.pairs():
        found.setdefault(str(fit.conflict.grade[case.row]), []).append(
            (float(fit.conflict.tail_upper[case.row]), case, prior)
        )
    if not (grade := next((grade for grade in ("strong", "mild") if grade in found), None)):
        if "none" not in found:
            return "Not graded: an improper prior makes no prediction to compare the data with."
        what = f"observed {m.family.y_words}" if m.family.free_spread else "data"
        return f"None: no prior is contradicted by the {'pooled ' * bool(study.groups)}{what}."
    _, case, _ = min(found[grade], key=lambda entry: entry[0])
    priors = [prior for _, other, prior in found[grade] if other == case]
    prior = min(priors, key=lambda name: study.fit(name, case.component).conflict.tail_upper[case.row])
    fit, names = study.fit(prior, case.component), phrases.listing([m.prior_name(name) for name in priors])
    mean, distance = fit.sample.mean[case.row], fit.conflict.distance[case.row]
    text = f"{grade.capitalize()} for {phrases.case_name(study, case)} under {names}."
    if distance > 0:
        side = (
            "below the lowest"
            if mean < fit.prior.y0.lower
            else "above the highest"
            if mean > fit.prior.y0.upper
            else "from the nearest"
        )
        whose = f"expectation of {m.prior_name(prior)}" if len(priors) > 1 else "prior expectation"
        side = (
            side.removesuffix(" lowest").removesuffix(" highest")
            if rounding.is_point(*fit.prior.y0)
            else side
        )
        text += (
            f" The observed {m.family.y_words}, {rounding.number(mean, 10 * distance)}, lies "
            f"{rounding.number(distance)} {side} {whose}"
        )
        text += (
            ": outside the expected range, but within sampling noise."
            if grade == "mild"
            else ", which is more than sampling noise explains."
        )
    else:
        text += " The data would be surprising under every one of these priors."
    others = list(
        dict.fromkeys(phrases.case_name(study, other) for _, other, _ in found[grade] if other != case)
    )
    return text + (f" It is also {grade} for {phrases.listing(others)}." if others else "")


def _input_cautions(m: Material) -> list[tuple[str, str]]:
    found = []
    for name, data in m.scenario.datasets.items():
        for reason, tolerated in ((EMPTY, data.used / 9), (OTHER_CASE, 0)):
            if (count := data.skipped.get(reason, 0)) > tolerated:
                text = (
                    f"{m.scenario.label('datasets', name)}: {count:,} ({reason}), against {data.used:,} used."
                )
                found.append(("Skipped rows", text))
    for name, names in m.study.get(groups.lookalikes).items():
        quoted = phrases.listing([f"“{group}”" for group in names])
        found.append(
            ("Similar groups", f"{m.scenario.label('datasets', name)} has {quoted} as separate groups.")
        )
    for prior, component, fit in m.study.fits():
        if fit.prior.y0.lower == fit.prior.y0.upper and fit.prior.y0.lower in m.family.y_domain:
            place = f"y₀ = {fit.prior.y0.lower:g}" + (f" for {component}" if component else "")
            text = f"{m.prior_name(prior)} has only {place}, which claims certainty before any data."
            found.append(("A prior at the edge", text))
        if fit.prior.discount and fit.prior.n0.lower < 0:
            text = (
                f"{m.prior_name(prior)} has a negative n₀, so its discount raises its shape and does not "
                "make it vaguer."
            )
            found.append(("An unusual discount", text))
    return found[: 2 * _MOST]


def _cautions(m: Material) -> list[tuple[str, str]]:
    study, found = m.study, []
    spread = [
        m.prior_name(p)
        for _, fit, case, p in m.pairs()
        if fit.spread_conflict and fit.spread_conflict.grade[case.row] == "strong"
    ]
    if spread:
        found.append(
            (
                "Conflict in spread",
                (
                    "The observed standard deviation contradicts "
                    f"{phrases.listing(list(dict.fromkeys(spread)))}."
                ),
            )
        )
    for name, overview in list(study.get(groups.overviews).items())[:_MOST]:
        count, text = len(study.groups[name]), ""
        for prior, (strong, _) in list(overview.grades.items())[:1]:
            text = f"{strong:,} of {count:,} groups conflict strongly with {m.prior_name(prior)}; "
            text += f"chance alone would give up to {rounding.exact(count * m.scenario.alpha, 2)}."
        check = study.get(checks.group_checks)[name, overview.component]
        if check and check.p_more < LEVEL:
            text += " The groups differ by more than sampling noise, so one pooled result can mislead."
        found.append((f"Groups in {m.scenario.label('datasets', name)}", text))
    poor = [
        phrases.row_name(study, row)
        for row, _, fit in study.get(checks.model_checks)
        if fit and fit.p < LEVEL
    ]
    if poor:
        found.append(
            (
                "Model fit",
                (
                    f"The {m.family.name} family fits {phrases.listing(poor)} badly, whatever the prior. "
                    "Read these bounds with caution."
                ),
            )
        )
    return found


def section(m: Material) -> Section:
    study, scenario = m.study, m.scenario

    def leading(kind: str, sentence: Callable[[Material, str], str]) -> list[tuple[str, str]]:
        return [
            (scenario.label(kind, name), sentence(m, name)) for name in list(getattr(scenario, kind))[:_MOST]
        ]

    answers = [
        (phrases.case_name(study, case), answer_sentence(m, case)) for case in study.cases[: _MOST + 1]
    ]
    if len(study.cases) > _MOST + 1:
        answers[-1] = ("More", f"The overview has the other {len(study.cases) - _MOST:,} results.")
    items = leading("contrasts", contrast_sentence) + answers
    if study.pooled:
        if len(scenario.priors) > 1 or not next(iter(scenario.priors.values())).is_single:
            items.append(("Dependence on the prior", _dependence(m, study.cases)))
        items += [("Prior-data conflict", conflict_sentence(m)), *_cautions(m)]
    items += (
        _input_cautions(m) + leading("questions", question_sentence) + leading("designs", design_sentence)
    )
    yield Heading("Findings", "findings")
    yield Bullets([led(lead, text) for lead, text in items if text], boxed=True)
