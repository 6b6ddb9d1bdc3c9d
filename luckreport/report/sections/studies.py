"""The earlier studies behind each meta-analytic prior."""

import math

from luckreport.analysis import earlier_studies
from luckreport.analysis.earlier_studies import ProtocolMixture
from luckreport.figures.common import figure_name
from luckreport.report.blocks import Blocks, Code, paragraph, section
from luckreport.report.context import ReportContext
from luckreport.report.prior_words import link_name
from luckreport.wording import rounding

_FEW = 5  # studies


def _as_yaml(mixture: ProtocolMixture) -> str:
    fitted, lines = mixture.approximation, ["mixture:"]
    for weight, parameters in zip(fitted.weights, fitted.parameters, strict=True):
        numbers = ", ".join(f"{name}: {value:.15g}" for name, value in parameters.items())
        lines.append(f"  - {{weight: {weight:g}, {fitted.form}: {{{numbers}}}}}")
    return "\n".join(lines)


def _protocol(ctx: ReportContext, prior: str) -> Blocks:
    if mixture := ctx.study.get(earlier_studies.protocol_mixtures).get(prior):
        error = mixture.approximation.error
        said = [ctx.say("studies.protocol", error=rounding.exact(math.ceil(1e4 * error) / 1e4))]
        if mixture.ess > 0:
            said.append(ctx.say("studies.protocol_ess", size=ctx.size(rounding.number(mixture.ess))))
        if ctx.study.fit(prior).borrowed:
            said.append(ctx.say("studies.protocol_robust"))
        yield paragraph(*said, ctx.say("studies.protocol_unused"))
        yield Code(_as_yaml(mixture))


def _blocks(ctx: ReportContext, prior: str) -> Blocks:
    tau = next(row for row in ctx.study.get(earlier_studies.heterogeneity) if row.prior == prior)
    studies = ctx.scenario.priors[prior].studies
    yield from ctx.figure(figure_name("studies", prior), "studies", "studies")
    yield paragraph(
        ctx.say(
            "studies.heterogeneity",
            median=rounding.span(tau.median_lower, tau.median_upper, tau.central_upper - tau.central_lower),
            range=rounding.span(tau.central_lower, tau.central_upper),
            scale=link_name(ctx),
        ),
        ctx.say("studies.heterogeneity_of_set") if tau.median_lower < tau.median_upper else "",
        ctx.say("studies.few") if studies and len(studies.names) < _FEW else "",
    )
    yield from _protocol(ctx, prior)


def blocks(ctx: ReportContext) -> Blocks:
    distinct = ctx.study.get(earlier_studies.distinct)
    for prior in distinct[: earlier_studies.MOST_SHOWN]:
        title = f"The studies behind {ctx.scenario.label('priors', prior)}"
        yield from section(title, figure_name("studies", prior), _blocks(ctx, prior))
    if len(distinct) > earlier_studies.MOST_SHOWN:
        yield paragraph(ctx.say("studies.more"), small=True)
