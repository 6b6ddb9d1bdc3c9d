"""The index over all scenarios, and the page that stands in for a report that could not be made."""

from collections.abc import Mapping, Sequence
from urllib.parse import quote

from luckreport.report.blocks import (
    Block,
    Bullets,
    Code,
    Document,
    Heading,
    Inline,
    Run,
    Table,
    led,
    paragraph,
)
from luckreport.report.context import graded
from luckreport.report.summary import Summary
from luckreport.wording import phrases
from luckreport.wording.rounding import MISSING

_MOST_VERDICTS = 6


def _verdicts(summary: Summary) -> str:
    """The first few, among them one of each kind that occurs."""
    decided = [outcome for outcome in summary.outcomes if outcome.verdict]
    shown = phrases.telling([outcome.verdict for outcome in decided], _MOST_VERDICTS)
    said = []
    for outcome in (decided[place] for place in shown):
        subject = f"{outcome.label} ({outcome.case})" if outcome.qualified else outcome.label
        verdict = phrases.VERDICTS[outcome.verdict] + outcome.exception
        said.append(f"{subject}{'' if subject.endswith('?') else ':'} {verdict}")
    if len(decided) > len(shown):
        said.append(f"and {len(decided) - len(shown)} more")
    return "; ".join(said)


def index_report(
    title: str, author: str, summaries: Sequence[Summary], comparisons: Mapping[str, str], suffix: str
) -> Document:
    """`comparisons` maps names to titles. Links lead to the reports with this suffix."""
    failed = [summary for summary in summaries if summary.error]
    rows: list[list[Inline]] = [
        [
            Run(s.title, link=f"scenarios/{quote(s.id)}/report.{suffix}"),
            Run("Not analysed: see the errors below.", tone="bad") if s.error else s.finding,
            "" if s.error else graded(s.grade or MISSING),
            _verdicts(s),
        ]
        for s in summaries
    ]
    blocks: list[Block] = [paragraph("There are no scenarios yet. Add a YAML file to config/scenarios.")]
    if rows:
        caption = (
            "The finding is for each scenario's first contrast or dataset. The conflict is the strongest "
            "in any dataset as a whole; that of single groups is among the cautions."
        )
        header = ["Scenario", "Finding", "Conflict", "Verdicts"]
        blocks = [Table(caption, header, rows, len(header)).without_empty_columns()]
    if cautious := [summary for summary in summaries if summary.cautions]:
        items = [led(summary.title, " ".join(summary.cautions)) for summary in cautious]
        blocks = [
            Heading("Cautions", "cautions"),
            Bullets(items, boxed=True),
            Heading("Results", "results"),
            *blocks,
        ]
    if comparisons:
        links = [
            [Run(text, link=f"comparisons/{quote(name)}/report.{suffix}")]
            for name, text in comparisons.items()
        ]
        blocks += [Heading("Comparisons", "comparisons"), Bullets(links)]
    if failed:
        blocks += [Heading("Errors", "errors"), *(Code(summary.error) for summary in failed)]
    status = f"{len(failed):,} with errors" if failed else "all analysed"
    return Document(
        title or "Scenarios", f"{phrases.counted(len(summaries), 'scenarios')}, {status}", author, blocks
    )


def failure(title: str, error: str, author: str) -> Document:
    return Document(
        title,
        "Not analysed",
        author,
        [paragraph("There are no results until this is put right:"), Code(error)],
    )
