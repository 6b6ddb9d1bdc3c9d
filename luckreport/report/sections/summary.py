"""The part that stands alone: each answer, whether it depends on the prior, and whether the data conflict."""

from collections.abc import Sequence

from luckreport.analysis.shown import telling
from luckreport.figures.ranges import FOREST_PAGES
from luckreport.report.answers import answers
from luckreport.report.blocks import Block, Blocks, Finding, Inline, paragraph, section
from luckreport.report.context import Context, ReportContext, graded
from luckreport.report.findings.basis import basis
from luckreport.report.findings.cautions import cautions, cautions_finding
from luckreport.report.findings.conflict import conflict_finding
from luckreport.report.findings.contrasts import contrast_finding
from luckreport.report.findings.designs import design_finding
from luckreport.report.findings.estimates import Estimand, estimates_finding
from luckreport.report.findings.quantiles import quantile_finding
from luckreport.report.findings.questions import estimands_of, question_finding, question_tone

_MOST = 3  # findings of each kind that are told in full
_SHORT_FOREST = 6  # bars; a taller one would push the conflict and the cautions off the first page


def _foremost(tones: Sequence[str]) -> list[int]:
    """The places of those that are told in full. One with another verdict is never left out."""
    return telling(tones, _MOST)


def _more(ctx: Context, count: int) -> Blocks:
    if count:
        key = "summary.more_in_full" if ctx.scenario.detail == "summary" else "summary.more"
        yield paragraph(ctx.say(key, count=f"{count:,}"), small=True)


def some_of(ctx: Context, findings: Sequence[Finding]) -> Blocks:
    shown = _foremost([finding.tone for finding in findings])
    yield from (findings[place] for place in shown)
    yield from _more(ctx, len(findings) - len(shown))


def _questions(ctx: ReportContext) -> tuple[list[Block], set[Estimand]]:
    """With the estimates that they tell, each of which the summary gives only once."""
    names, findings, told = list(ctx.scenario.questions), list[Block](), set[Estimand]()
    for place in _foremost([question_tone(ctx, name) for name in names]):
        findings.append(question_finding(ctx, names[place], told))
        told.update(estimands_of(ctx, names[place]))
    return [*findings, *_more(ctx, len(names) - len(findings))], told


def _at_a_glance(ctx: ReportContext) -> Blocks:
    if len(ctx.scenario.questions) + len(ctx.scenario.contrasts) <= _MOST:
        return
    rows: list[list[Inline]] = [
        [
            answer.label,
            answer.case if answer.needs_case else "",
            answer.probability,
            answer.needed,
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
    questions, told = _questions(ctx)
    rules = [
        *some_of(ctx, [contrast_finding(ctx, name) for name in contrasts]),
        *questions,
        *some_of(ctx, [quantile_finding(ctx, name) for name in scenario.quantiles]),
    ]
    plans = list(some_of(ctx, [design_finding(ctx, name) for name in scenario.designs]))
    # Without data, the design is what is asked, and its question or contrast only states its rule.
    yield from rules + plans if ctx.has_data else plans + rules
    yield from estimates_finding(ctx, told)
    forest = [block for page in FOREST_PAGES for block in ctx.figure(page, "forest", "intervals")]
    is_short = not rules and len(list(ctx.pairs())) <= _SHORT_FOREST
    yield from forest if is_short else []
    if ctx.has_data:
        yield conflict_finding(ctx)
    yield from cautions_finding([caution.text for caution in cautions(ctx)])
    yield from [] if is_short else forest


def blocks(ctx: ReportContext) -> Blocks:
    yield from section("Summary", "summary", _blocks(ctx))
