"""The part that stands alone: each answer, whether it depends on the prior, and whether the data conflict."""

from collections.abc import Callable, Sequence

from luckreport.analysis.shown import telling
from luckreport.figures.ranges import FOREST_PAGES
from luckreport.report.answers import answers
from luckreport.report.blocks import Blocks, Finding, Inline, paragraph, section
from luckreport.report.context import ReportContext, graded
from luckreport.report.findings.basis import basis
from luckreport.report.findings.cautions import cautions
from luckreport.report.findings.conflict import conflict_finding
from luckreport.report.findings.contrasts import contrast_finding
from luckreport.report.findings.designs import design_finding
from luckreport.report.findings.estimates import estimates_finding
from luckreport.report.findings.quantiles import quantile_finding
from luckreport.report.findings.questions import question_finding
from luckreport.wording import rounding

_MOST = 3  # findings of each kind that are told in full
_SHORT_FOREST = 6  # bars; a taller one would push the conflict and the cautions off the first page


def _some(
    ctx: ReportContext, names: Sequence[str], finding: Callable[[ReportContext, str], Finding]
) -> Blocks:
    """One with another verdict is never among those left out."""
    every = [finding(ctx, name) for name in names]
    shown = telling([each.tone for each in every], _MOST)
    yield from (every[place] for place in shown)
    if more := len(every) - len(shown):
        key = "summary.more_in_full" if ctx.scenario.detail == "summary" else "summary.more"
        yield paragraph(ctx.say(key, count=f"{more:,}"), small=True)


def _at_a_glance(ctx: ReportContext) -> Blocks:
    if len(ctx.scenario.questions) + len(ctx.scenario.contrasts) <= _MOST:
        return
    rows: list[list[Inline]] = [
        [
            answer.label,
            answer.case if answer.needs_case else "",
            answer.probability,
            rounding.exact(answer.threshold) if answer.threshold else "",
            graded(answer.verdict),
        ]
        for answer in answers(ctx)
    ]
    header = ["Question", "Data", "Probability", "Needed", "Verdict"]
    yield ctx.table(ctx.say("summary.glance"), header, rows, "probabilities")


def _blocks(ctx: ReportContext) -> Blocks:
    scenario = ctx.scenario
    yield from basis(ctx)
    yield from _at_a_glance(ctx)
    # A rule that names no data says nothing of a trial that is under way.
    under_way = {name for design in scenario.designs.values() if design.given for name in design.contrasts}
    contrasts = [name for name, own in scenario.contrasts.items() if own.has_data or name not in under_way]
    # Without data, the design is what is asked, and its question or contrast only states its rule.
    rules = [
        *_some(ctx, contrasts, contrast_finding),
        *_some(ctx, list(scenario.questions), question_finding),
        *_some(ctx, list(scenario.quantiles), quantile_finding),
    ]
    plans = list(_some(ctx, list(scenario.designs), design_finding))
    yield from rules + plans if ctx.has_data else plans + rules
    yield estimates_finding(ctx)
    forest = [block for page in FOREST_PAGES for block in ctx.figure(page, "forest", "intervals")]
    is_short = not rules and len(list(ctx.pairs())) <= _SHORT_FOREST
    yield from forest if is_short else []
    if ctx.has_data:
        yield conflict_finding(ctx)
    if listed := cautions(ctx):
        yield Finding("Cautions", [caution.text for caution in listed], "warn")
    yield from [] if is_short else forest


def blocks(ctx: ReportContext) -> Blocks:
    yield from section("Summary", "summary", _blocks(ctx))
