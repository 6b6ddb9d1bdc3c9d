"""The dashboard over all scenarios, and the page that stands in for a report that could not be made."""

from collections.abc import Mapping, Sequence
from urllib.parse import quote

from luckreport.analysis.shown import telling
from luckreport.inference.conflict import Grade
from luckreport.inference.verdict import Verdict
from luckreport.report.abstract import IN_GROUPS, Abstract, told_apart
from luckreport.report.blocks import (
    Block,
    Bullets,
    Code,
    Document,
    Inline,
    Run,
    Table,
    Text,
    joined,
    paragraph,
    plain,
    section,
)
from luckreport.report.context import graded
from luckreport.report.language import say

_MOST_VERDICTS = 6
# The worst comes first when a column is sorted.
_VERDICT_RANKS: dict[str, int] = {Verdict.NOT_MET: 0, Verdict.UNDECIDED: 1, Verdict.MET: 2}
_CONFLICT_RANKS: dict[str, int] = {Grade.STRONG: 0, Grade.PARTIAL: 1, IN_GROUPS: 2, Grade.NONE: 3}


def _lead_in(title: str) -> str:
    return title if title.endswith(("?", ":", ")")) else f"{title}:"


def _verdicts(abstract: Abstract) -> Text:
    """The first few, among them one of each kind that occurs. Without a rule, the probability stands in."""
    answers, lines = abstract.answers, []
    shown = telling([answer.verdict for answer in answers], _MOST_VERDICTS)
    for answer in (answers[place] for place in shown):
        name = _lead_in(answer.label)
        result = (
            graded(answer.verdict, answer.is_of_failure)
            if answer.verdict
            else say("overviews.index.probability", probability=answer.probability)
        )
        key = "verdict_for" if answer.needs_case else "verdict"
        lines.append(say(f"overviews.index.{key}", name=name, verdict=result, data=answer.case))
    if len(answers) > len(shown):
        lines.append(say("overviews.index.more", count=f"{len(answers) - len(shown):,}"))
    for design in [each for each in abstract.headlines if each.headline][:_MOST_VERDICTS]:
        headline = Run(design.headline, tone=design.tone)
        lines.append(say("overviews.index.verdict", name=_lead_in(design.title), verdict=headline))
    return joined(lines, "\n")


def _verdict_rank(abstract: Abstract) -> int:
    ranks = [_VERDICT_RANKS.get(answer.verdict, 3) for answer in abstract.answers]
    ranks += [
        _VERDICT_RANKS[Verdict.UNDECIDED] for design in abstract.headlines if design.tone in ("warn", "bad")
    ]
    return min(ranks, default=3)


def _reasons(abstract: Abstract) -> dict[str, bool]:
    """Why a scenario may need attention, the most pressing first."""
    return {
        "error": bool(abstract.error),
        "verdict": _verdict_rank(abstract) < _VERDICT_RANKS[Verdict.MET],
        "caution": bool(abstract.cautions),
        "conflict": _CONFLICT_RANKS.get(abstract.grade, 4) < _CONFLICT_RANKS[Grade.NONE],
    }


def _tally(abstracts: Sequence[Abstract]) -> Text:
    every = [_reasons(abstract) for abstract in abstracts]
    counts = {reason: sum(own[reason] for own in every) for reason in every[0]}
    if not any(counts.values()):
        return say("overviews.index.all_well")
    reasons = [say(f"overviews.index.reason.{key}", count=f"{n:,}") for key, n in counts.items() if n]
    count = sum(any(own.values()) for own in every)
    return say(
        "overviews.index.attention",
        count=f"{count:,}",
        total=f"{len(every):,}",
        reasons=joined(reasons, "; "),
    )


def _dashboard(abstracts: Sequence[Abstract], suffix: str) -> Table:
    rows, ranks = list[list[Inline]](), list[list[float | str]]()
    for each in sorted(abstracts, key=lambda abstract: [not has for has in _reasons(abstract).values()]):
        error = [run._replace(tone="bad") for run in say("overviews.index.error")] if each.error else []
        title = Run(each.title, link=f"scenarios/{quote(each.id)}/report.{suffix}")
        rows.append(
            [title, error or each.estimate, _verdicts(each), each.conflict, joined(each.cautions, "\n")]
        )
        ranks.append(
            [
                each.title,
                plain(each.estimate),
                _verdict_rank(each),
                _CONFLICT_RANKS.get(each.grade, 4),
                -len(each.cautions),
            ]
        )
    header = ["Scenario", "Estimate", "Answers", "Conflict", "Cautions"]
    return Table(
        say("overviews.index.caption"), header, rows, len(header), ranks=ranks
    ).without_empty_columns()


def index_report(
    title: str, author: str, abstracts: Sequence[Abstract], comparisons: Mapping[str, str], suffix: str
) -> Document:
    """`comparisons` maps names to titles. Links lead to the reports with this suffix."""
    blocks: list[Block] = [paragraph(say("overviews.index.empty"))]
    if abstracts:
        blocks = [paragraph(_tally(abstracts)), _dashboard(told_apart(abstracts), suffix)]
    links = [
        [Run(text, link=f"comparisons/{quote(name)}/report.{suffix}")] for name, text in comparisons.items()
    ]
    errors = [Code(abstract.error) for abstract in abstracts if abstract.error]
    blocks += section("Comparisons", "comparisons", [Bullets(links)] if links else [])
    blocks += section("Errors", "errors", errors)
    status = f"{len(errors):,} with errors" if errors else "all analysed"
    count = "1 scenario" if len(abstracts) == 1 else f"{len(abstracts):,} scenarios"
    return Document(title or "Scenarios", f"{count}, {status}", author, blocks)


def failure(title: str, error: str, author: str) -> Document:
    return Document(title, "Not analysed", author, [paragraph(say("overviews.failure")), Code(error)])
