"""Whether the family fits the observations. This is apart from any conflict with a prior."""

from luckreport.analysis import checks
from luckreport.datasets.observations import CHECKED_GROUPS
from luckreport.inference.checks.misfit import FEWEST_ROWS, LEVEL, Misfit, Sign
from luckreport.report.blocks import Blocks, Bullets, Text, joined, paragraph, section
from luckreport.report.context import ReportContext
from luckreport.report.findings.lifetimes import has_inspections, has_unknown_shape
from luckreport.report.language import entry, label, listing
from luckreport.wording import phrases, rounding

_LISTED = 30


def needs(ctx: ReportContext) -> Text:
    if has_unknown_shape(ctx) and has_inspections(ctx):
        return ctx.say("lifetimes.method.unchecked")
    return ctx.say("checks.needs", fewest=str(FEWEST_ROWS), most=f"{CHECKED_GROUPS:,}")


def _cause(ctx: ReportContext, sign: Sign) -> Text:
    key, known = sign.name.lower(), " and ".join(ctx.family.known)
    causes = "cause_with_constant" if known and key in entry("checks.cause_with_constant") else "cause"
    return ctx.say(f"checks.{causes}.{key}", known=known)


def _sentences(ctx: ReportContext, check: checks.Check, result: Misfit) -> Text:
    said = []
    if (groups := check.rows.group_sizes) is not None:
        key = "checks.all_groups" if result.groups == len(groups) else "checks.some_groups"
        said.append(ctx.say(key, checked=f"{result.groups:,}", count=f"{len(groups):,}"))
    if ctx.family.discrete and result.groups == 1 and groups is None:
        ratio = rounding.exact(result.variance_ratio, 2 if abs(result.variance_ratio - 1) > 0.1 else 4)
        said.append(ctx.say("checks.variance", ratio=ratio))
    p = rounding.p_value(result.p, result.least_p)
    if result.p >= LEVEL:
        said.append(ctx.say("checks.fits", p=p))
    else:
        said.append(ctx.say("checks.misfit", p=p, cause=_cause(ctx, result.sign)))
    return ctx.say("common.about", name=label(phrases.data_name(ctx.study, check.row)), text=joined(said))


def _blocks(ctx: ReportContext) -> Blocks:
    study, every = ctx.study, ctx.study.get(checks.model_checks)
    made = [(check, check.result) for check in every if check.result]
    if not made:
        return
    how = "lenient" if has_unknown_shape(ctx) else "by_likelihood" if has_inspections(ctx) else ""
    yield paragraph(
        ctx.say("checks.about", rate=rounding.percent(LEVEL)), how and ctx.say(f"lifetimes.method.{how}")
    )
    if len(made) > _LISTED:
        yield paragraph(ctx.say("checks.smallest", count=f"{len(made):,}", shown=str(_LISTED)))
        made = sorted(made, key=lambda pair: pair[1].p)[:_LISTED]
    yield Bullets([_sentences(ctx, check, result) for check, result in made])
    summarised = [
        row for name, row in study.rows.pooled.items() if not ctx.scenario.datasets[name].observations
    ]
    if unchecked := sorted([*summarised, *(check.row for check in every if not check.result)]):
        names = listing([label(phrases.data_name(study, row)) for row in unchecked])
        yield paragraph(ctx.say("checks.not_checked", data=names), needs(ctx))
    yield from ctx.figure(
        "model_check", "model_check", "predictive_check", sample_level=rounding.percent(checks.SAMPLE_LEVEL)
    )


def blocks(ctx: ReportContext) -> Blocks:
    yield from section("Does the model fit?", "model-check", _blocks(ctx))
