"""Priors in words: a whole set, one member of it, and a member's textbook form."""

from functools import singledispatch
from itertools import product

import numpy as np

from luckreport.analysis.fit import Fit
from luckreport.analysis.updates import strength_of
from luckreport.families.base import State
from luckreport.numerics.links import IDENTITY, LOG, LOGIT, link_of
from luckreport.priors.lognormal import LogNormalPriors
from luckreport.priors.meta_analysis import MetaAnalyticPriors
from luckreport.priors.mixture import MixturePrior
from luckreport.priors.robust import RobustPriors
from luckreport.priors.sets import PriorSet
from luckreport.priors.shape import ShapePriors
from luckreport.report.blocks import Text, joined, plain
from luckreport.report.context import ReportContext
from luckreport.report.findings.lifetimes import shape_prior_words
from luckreport.report.language import entry
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.search.bounds import Member
from luckreport.wording import amounts, rounding
from luckreport.wording.textbook import textbook_words


def member_words(ctx: ReportContext, member: Member, prior: PriorSet) -> str:
    """Such as "worth 2 games, best guess 70%"."""
    known = {name: float(value) for name, value in member.items() if not np.isnan(value)}
    parts = []
    if "y0" in known and ctx.family.missing_sd:
        state = State(known["n0"], known["tau0"])
        parts.append(
            ctx.say("priors.member.textbook", form=textbook_words(ctx.family.component.as_textbook(state)))
        )
    elif "y0" in known:
        n0 = strength_of(known["n0"], prior)
        guessed = np.sort(ctx.guesses.of(np.array(prior.y0)))
        guess = ctx.guesses.amounts.brief(ctx.guesses.of(known["y0"]), 10 * np.nan_to_num(np.ptp(guessed)))
        key = "faint" if n0 == 0 < known["n0"] else "worth"
        parts.append(ctx.say(f"priors.member.{key}", worth=ctx.size(rounding.brief(n0)), guess=guess))
    elif "tau0" in known:
        parts.append(ctx.say("priors.member.tau0", **{k: rounding.brief(known[k]) for k in ("n0", "tau0")}))
    written = {"weight": amounts.PERCENT, "mean": ctx.amounts, "median": ctx.amounts}
    for name in (name for name in known if name not in ("n0", "y0", "tau0")):
        key = name if name in entry("priors.member") else "other"
        value = written.get(name, amounts.PLAIN).brief(known[name])
        parts.append(ctx.say(f"priors.member.{key}", name=name.replace("_", " "), value=value))
    return plain(joined(parts, ", "))


def _corners(prior: PriorSet) -> list[State]:
    """The members that a rectangle is spanned by. Ranges of each textbook parameter would suggest members
    that the set lacks.
    """
    if not prior.is_rectangle or prior.n0.lower == 0 or prior.sd0.lower < prior.sd0.upper:
        return []
    return [State(n0, n0 * y0, prior.sd0.lower) for n0, y0 in dict.fromkeys(product(prior.n0, prior.y0))]


def _in_the_plane(ctx: ReportContext, prior: PriorSet) -> list[Text]:
    if np.isnan(prior.y0.lower):
        return [ctx.say("priors.no_guess")]
    worth = ctx.size(rounding.stated(*prior.n0))
    if ctx.scenario.categories:  # the table has each one's best guess
        return [ctx.say("priors.of_categories", worth=worth)]
    key = "single" if prior.is_single else "rectangle" if prior.is_rectangle else "within"
    said = [ctx.say(f"priors.{key}", worth=worth, guess=ctx.guesses.between(prior.y0))]
    if prior.guessed_sd:
        said.append(ctx.say("priors.spread", sd=ctx.guesses.amounts.stated(*prior.guessed_sd)))
    corners = _corners(prior) if prior.is_conjugate else []
    named = [ctx.family.component.as_textbook(corner) for corner in corners]
    if len(named) in (1, 2):
        forms = {"first": textbook_words(named[0]), "last": textbook_words(named[-1])}
        key = "one_form" if len(named) == 1 else "two_forms"
        said.append(ctx.say(f"priors.{key}", variable=named[0].variable, **forms))
    return said


def _repeats_itself(ctx: ReportContext, prior: PriorSet) -> bool:
    """Whether the way in which it was stated adds nothing to the sentences that follow."""
    if prior.origin.startswith(("Stated", "A guess")):
        return prior.is_conjugate and not prior.discount
    if ctx.scenario.categories or not prior.is_single or prior.discount or np.isnan(prior.y0.lower):
        return False
    return prior.origin.startswith(ctx.family.component.as_textbook(_corners(prior)[0]).name)


def link_name(ctx: ReportContext) -> str:
    """The scale on which studies are taken to be normal."""
    return {IDENTITY: "natural", LOG: "log", LOGIT: "logit"}[link_of(ctx.family.parameter.domain)]


@singledispatch
def _kind_words(prior: PriorSet, ctx: ReportContext, fit: Fit) -> list[Text]:
    """For a conjugate set. Another kind of prior registers its own."""
    has_n0 = fit.plane or not ctx.family.has_statistic
    said = [] if has_n0 and _repeats_itself(ctx, prior) else [ctx.say("priors.origin", origin=prior.origin)]
    if np.isnan(fit.union.lower[BEFORE_DATA]):
        said.append(ctx.say("priors.improper"))
    elif has_n0:
        said += _in_the_plane(ctx, fit.prior)
    if has_n0 and any(data.pooled.timed.any() for data in ctx.scenario.datasets.values()):
        (complete, censored), _ = fit.prior.n0_for(np.array([False, True]))
        if complete != censored:
            said.append(ctx.say("priors.censored"))
    return said


@_kind_words.register
def _of_unknown_shape(prior: ShapePriors, ctx: ReportContext, fit: Fit) -> list[Text]:
    shape = shape_prior_words(ctx, prior.shape)
    if not fit.has_guess:
        return [ctx.say("lifetimes.prior.flat"), shape, ctx.say("priors.improper")]
    origin = [ctx.say("priors.origin", origin=prior.origin)] if prior.discount else []
    return [*origin, *_in_the_plane(ctx, prior), shape]


@_kind_words.register
def _of_mixture(prior: MixturePrior, ctx: ReportContext, fit: Fit) -> list[Text]:
    named = [fit.family.as_textbook(part) for part in prior.parts]
    parts = (
        f"{rounding.brief(w)} × {textbook_words(part)}" for w, part in zip(prior.weights, named, strict=True)
    )
    return [ctx.say("priors.mixture", variable=named[0].variable, parts=" + ".join(parts))]


@_kind_words.register
def _of_lognormal(prior: LogNormalPriors, ctx: ReportContext, fit: Fit) -> list[Text]:
    said = ctx.say(
        "priors.lognormal.single" if prior.is_single else "priors.lognormal.set",
        location=prior.location_name,
        value=ctx.amounts.stated(*prior.location),
        factor=rounding.stated(*prior.spread),
    )
    return [said, ctx.say("priors.lognormal.cut")] if prior.is_share else [said]


@_kind_words.register
def _of_meta_analysis(prior: MetaAnalyticPriors, ctx: ReportContext, fit: Fit) -> list[Text]:
    assert prior.studies
    centre = ctx.say("priors.meta_analysis.flat")
    if prior.centre:
        numbers = {key: rounding.exact(value, 7) for key, value in prior.centre}
        centre = ctx.say("priors.meta_analysis.centre", **numbers)
    return [
        ctx.say(
            "priors.meta_analysis.what", count=f"{len(prior.studies.names):,}", source=prior.studies.source
        ),
        ctx.say(
            "priors.meta_analysis.how",
            scale=link_name(ctx),
            spread=rounding.stated(*prior.spread),
            centre=centre,
        ),
    ]


@_kind_words.register
def _of_robust(prior: RobustPriors, ctx: ReportContext, fit: Fit) -> list[Text]:
    assert fit.borrowed
    vague = fit.family.as_textbook(prior.vague)
    opening = ctx.say(
        "priors.robust",
        weight=amounts.PERCENT.stated(*prior.weight),
        variable=vague.variable,
        vague=textbook_words(vague),
    )
    return [opening, *_kind_words(prior.borrowed, ctx, fit.borrowed)]


def _effective_size(ctx: ReportContext, fit: Fit) -> Text:
    """For a prior whose n0 does not say it. A long tail can make it negative, or exceed all the studies."""
    studies = fit.prior.studies
    has_tail = isinstance((fit.borrowed or fit).prior, LogNormalPriors)
    most = float(studies.sample.n.sum()) * (1 + 1e-6) if studies else np.inf
    if fit.prior.is_conjugate or has_tail or not 0 <= fit.ess.lower <= fit.ess.upper <= most:
        return []
    key = "priors.ess_of_whole" if fit.borrowed else "priors.ess"
    return ctx.say(key, size=ctx.size(rounding.span(fit.ess.lower, fit.ess.upper, np.inf)))


def prior_words(ctx: ReportContext, prior: str) -> Text:
    """How a prior or a set was stated, and what it claims."""
    whole, fit = ctx.scenario.priors[prior], ctx.study.fit(prior, ctx.study.components[0])
    return joined([*_kind_words(whole, ctx, fit), whole.remark, _effective_size(ctx, fit)])
