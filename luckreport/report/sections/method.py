"""The method and its terms, with this scenario's numbers."""

from functools import partial

import numpy as np

from luckreport.analysis import decisions
from luckreport.analysis.fit import Interval
from luckreport.report.blocks import Bullets, Formula, Fraction, Heading, Run, paragraph, runs
from luckreport.report.context import ReportContext, Section, strength_of, y_width
from luckreport.wording import phrases, rounding


def _worked(ctx: ReportContext) -> Section:
    case = ctx.study.cases[0]
    planes = {prior: plane for _, plane, own, prior in ctx.planes() if own == case}
    usable = [prior for prior, plane in planes.items() if not np.isnan(plane.prior.y0.lower)]
    if not case.has_data or not usable:
        return
    prior = min(usable, key=lambda name: planes[name].prior.is_single)  # a set, if there is one
    fit = ctx.study.fit(prior, case.component)
    brief = partial(rounding.brief, width=y_width(fit, case.row))
    y, sample = planes[prior].y.take(case.row), fit.sample.take(case.row)
    yield paragraph(f"For {phrases.case_name(ctx.study, case)} under {ctx.prior_name(prior)}:")
    terms: list[str | Fraction] = []
    for name, member, value in (
        [("yₙ", y.lower_at, y.lower)]
        if fit.prior.is_single
        else [("lowest yₙ", y.lower_at, y.lower), ("highest yₙ", y.upper_at, y.upper)]
    ):
        n0 = brief(strength_of(member.n0, fit.prior))
        fraction = Fraction(
            f"{n0} × {brief(member.y0)} + {brief(sample.tau)}",
            f"{n0} + {brief(sample.n)}",
        )
        terms += [f"{'and ' if terms else ''}{name} =", fraction, f"≈ {brief(value)}"]
    yield Formula(terms)
    if sample.n > 0:
        mean = brief(sample.mean)
        yield paragraph(
            f"As n₀ → 0 the data decide, and yₙ → {mean}. As n₀ → ∞ the prior decides, and yₙ → y₀, here "
            f"{rounding.stated(*fit.prior.y0)}. As n → ∞ at the same sample mean, every prior gives {mean} "
            "and Δy → 0."
        )


def _terms(ctx: ReportContext) -> dict[str, str]:
    scenario, alpha = ctx.scenario, rounding.exact(ctx.scenario.alpha)
    terms = {
        "Bounds": "the lowest and highest value over the whole set, found by a global numerical search.",
    }
    if ctx.study.interval is Interval.HDI:
        terms["HDI"] = (
            f"the shortest region that holds {ctx.level} of one distribution. The union covers the HDI of "
            "every prior in the set."
        )
    if ctx.study.rows.pooled:
        terms["Conflict"] = (
            f"a prior is surprised if its two-sided prior predictive tail probability is below {alpha}. The "
            "conflict is strong if all priors of a set are, and partial if all priors of some strengths are. "
            "There is none otherwise, or if the sample mean lies in the range of y₀."
        )
        if any(region.knots[0] == 0 for prior in scenario.priors.values() for region in prior.regions):
            terms["Conflict"] += " Priors that are surprised only as their strength fades to 0 do not count."
    if any(decision.verdict for decision in ctx.study.get(decisions.decisions)):
        terms["Verdict"] = (
            "met if the lower probability reaches the threshold, not met if the upper one falls short, and "
            "otherwise it depends on the prior."
        )
    if scenario.contrasts or scenario.designs:
        terms["Contrasts and designs"] = (
            "computed by sums and quadrature, without simulation. Two arms' priors vary independently."
        )
    if ctx.study.rows.groups or "model_check" in ctx.tables:
        terms["Checks of the model"] = (
            "Pearson's dispersion statistic for counts and between groups; for measurements, their spread "
            "and the Anderson–Darling distance. They allow for censoring and rounding, and each works at the "
            "5% level, mostly by a seeded simulation."
        )
    return terms


def section(ctx: ReportContext) -> Section:
    statistic, psi, b = ctx.family.canonical
    yield Heading("Method", "method")
    yield paragraph(
        f"The likelihood is proportional to exp(ψτ − n b(ψ)), where τ is the sum of {statistic}, ψ = {psi} "
        f"and b(ψ) = {b}. A conjugate prior has the same form, with n₀ imagined {ctx.family.n_words} whose "
        "statistic averages y₀. The update adds the real ones:"
    )
    yield Formula(["nₙ = n₀ + n   and   yₙ =", Fraction("n₀ y₀ + τ", "n₀ + n")])
    yield from _worked(ctx)
    if ctx.study.rows.pooled and any(
        prior.is_rectangle and not prior.is_single for prior in ctx.scenario.priors.values()
    ):
        yield paragraph(
            "For a rectangle with n₀ from l to u, prior width w and distance d to the sample mean, the "
            "posterior width is"
        )
        yield Formula(["Δy =", Fraction("u w", "u + n"), "+", Fraction("d n (u − l)", "(l + n)(u + n)")])
    yield Bullets([runs(Run(f"{term}:", bold=True), f" {text}") for term, text in _terms(ctx).items()])
    yield paragraph(
        "The sets follow Walter and Augustin (2009), Journal of Statistical Theory and Practice 3, 255–271.",
        small=True,
    )
