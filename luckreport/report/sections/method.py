"""The method and its terms, with this scenario's numbers."""

from functools import partial

import numpy as np

from luckreport.analysis import checks, decisions
from luckreport.analysis.updates import strength_of
from luckreport.priors.density import DensityPriors
from luckreport.priors.meta_analysis import MetaAnalyticPriors
from luckreport.priors.mixture import MixturePrior
from luckreport.priors.robust import RobustPriors
from luckreport.report.blocks import Blocks, Bullets, Formula, Fraction, Text, joined, paragraph, section
from luckreport.report.context import ReportContext, y_width
from luckreport.report.findings.lifetimes import has_inspections, has_unknown_shape
from luckreport.report.sections.model_check import needs
from luckreport.wording import rounding


def _worked(ctx: ReportContext) -> Blocks:
    case = ctx.study.cases[0]
    planes = {prior: plane for _, plane, own, prior in ctx.planes() if own == case}
    usable = [prior for prior, plane in planes.items() if not np.isnan(plane.prior.y0.lower)]
    if not (case.has_data and usable and ctx.family.y_is_readable):
        return
    prior = min(usable, key=lambda name: planes[name].prior.is_single)  # a set, if there is one
    fit = ctx.study.fit(prior, case.component)
    brief = partial(rounding.brief, width=y_width(fit, case.row))
    y, sample = planes[prior].y.take(case.row), fit.sample.take(case.row)
    yield paragraph(ctx.say("appendix.method.worked", data=ctx.case_name(case), prior=ctx.prior_name(prior)))
    ends = {"lowest yₙ": (y.lower_at, y.lower), "and highest yₙ": (y.upper_at, y.upper)}
    if fit.prior.is_single:
        ends = {"yₙ": (y.lower_at, y.lower)}
    terms: list[str | Fraction] = []
    for name, (member, value) in ends.items():
        n0 = brief(strength_of(member.n0, fit.prior))
        fraction = Fraction(f"{n0} × {brief(member.y0)} + {brief(sample.tau)}", f"{n0} + {brief(sample.n)}")
        terms += [f"{name} =", fraction, f"≈ {brief(value)}"]
    yield Formula(terms)


def _terms(ctx: ReportContext) -> list[Text]:
    scenario, study = ctx.scenario, ctx.study
    fades = any(region.knots[0] == 0 for prior in scenario.priors.values() for region in prior.regions)
    is_checked = any(check.result for check in study.get(checks.model_checks))
    applies = {
        "bounds": not all(fit.prior.is_single for *_, fit in study.fits()),
        "conflict": ctx.has_data,
        "verdict": any(decision.verdict for decision in study.get(decisions.decisions)),
        "exact": bool(scenario.contrasts or scenario.designs),
        "checks": is_checked,
        "groups": bool(study.rows.groups) and not is_checked,
    }
    terms = {key: ctx.say(f"appendix.terms.{key}") for key, is_used in applies.items() if is_used}
    if ctx.has_data and not any(fit.conjugate_plane for *_, fit in study.fits()):
        terms["conflict"] = ctx.say("appendix.terms.conflict_by_tails")
    if ctx.has_data and not ctx.family.has_statistic:
        parts = {"": True, "_of_shape": has_unknown_shape(ctx), "_of_inspections": has_inspections(ctx)}
        terms["conflict"] = joined(ctx.say(f"lifetimes.method.conflict{key}") for key in parts if parts[key])
    if ctx.has_data and fades:
        terms["conflict"] = joined([terms["conflict"], ctx.say("appendix.terms.fading")])
    if ctx.has_data and not is_checked and not ctx.family.missing_sd:
        terms["fit"] = joined([ctx.say("checks.none_made"), needs(ctx)])
    return list(terms.values())


def _other_priors(ctx: ReportContext) -> Blocks:
    priors = [(fit.borrowed or fit).prior for *_, fit in ctx.study.fits()]
    applies = {
        "estimates": bool(ctx.family.missing_sd),
        "mixture": any(
            isinstance(prior, MixturePrior | RobustPriors) for prior in ctx.scenario.priors.values()
        ),
        "meta_analysis": any(isinstance(prior, MetaAnalyticPriors) for prior in priors),
        "quadrature": any(isinstance(prior, DensityPriors) for prior in priors),
    }
    if said := [ctx.say(f"appendix.method.{key}") for key, is_used in applies.items() if is_used]:
        yield paragraph(*said)


def _blocks(ctx: ReportContext) -> Blocks:
    if has_unknown_shape(ctx):
        yield paragraph(ctx.say("lifetimes.method.unknown_shape"))
    if has_inspections(ctx):
        yield paragraph(ctx.say("lifetimes.method.inspections"))
    if any(fit.conjugate_plane for *_, fit in ctx.study.fits()):
        statistic, psi, b = ctx.family.canonical
        yield paragraph(ctx.say("appendix.method.model", statistic=statistic, psi=psi, b=b))
        yield Formula(["nₙ = n₀ + n   and   yₙ =", Fraction("n₀ y₀ + τ", "n₀ + n")])
    yield from _worked(ctx)
    if ctx.family.y_is_readable and any(
        plane.conflict_term[case.row] > 0 for _, plane, case, _ in ctx.planes()
    ):
        yield paragraph(ctx.say("appendix.method.rectangle"))
        yield Formula(["Δy =", Fraction("u w", "u + n"), "+", Fraction("d n (u − l)", "(l + n)(u + n)")])
    yield from _other_priors(ctx)
    if terms := _terms(ctx):
        yield Bullets(terms)
    yield paragraph(ctx.say("appendix.method.source"), small=True)


def blocks(ctx: ReportContext) -> Blocks:
    yield from section("Method", "method", _blocks(ctx), folded=True)
