"""The index over all scenarios, and the page that stands in for a report that could not be made."""

from collections.abc import Mapping, Sequence
from urllib.parse import quote

from luckreport.report.blocks import Block, Bullets, Code, Document, Heading, Inline, Run, Table, paragraph
from luckreport.report.material import graded
from luckreport.report.summary import Summary
from luckreport.wording import phrases
from luckreport.wording.rounding import MISSING


def _verdicts(summary: Summary) -> str:
    decided = [outcome for outcome in summary.outcomes if outcome.verdict]
    several = len({outcome.case for outcome in decided} - {""}) > 1
    said = [
        f"{o.label}{f' ({o.case})' if several and o.case else ''}: {phrases.VERDICTS[o.verdict]}".replace(
            "?:", "?"
        )
        for o in decided
    ]
    return "; ".join(said[:6]) + (f"; and {len(said) - 6} more" if len(said) > 6 else "")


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
            "under any prior, in any dataset or group."
        )
        blocks = [
            Table(caption, ["Scenario", "Finding", "Conflict", "Verdicts"], rows, 4).without_empty_columns()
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
