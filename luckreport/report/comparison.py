"""Chosen scenarios, side by side."""

from collections.abc import Sequence
from itertools import combinations, groupby

import numpy as np

from luckreport.figures.bars import Cluster
from luckreport.figures.ranges import side_by_side
from luckreport.inference.conflict import Grade
from luckreport.report.blocks import Block, Bullets, Document, Figure, Heading, Inline, Run, runs
from luckreport.report.context import graded, table
from luckreport.report.markdown import from_markdown
from luckreport.report.sections.overview import FOREST
from luckreport.report.summary import Headline, Summary
from luckreport.wording import phrases, rounding


def _hull(summary: Summary) -> tuple[float, float]:
    """The union of intervals over all priors, for the first dataset."""
    ends = [
        end
        for line in summary.lines
        if line.case == summary.lines[0].case
        for end in line.bar.thin
        if end == end
    ]
    return min(ends, default=np.nan), max(ends, default=np.nan)


def _interval(summaries: Sequence[Summary]) -> str:
    kinds = {summary.interval for summary in summaries}
    return kinds.pop() if len(kinds) == 1 else "interval"


def _differences(summaries: Sequence[Summary]) -> list[str]:
    said, pairs = (
        [],
        [
            (a, b)
            for a, b in combinations(summaries, 2)
            if a.axis == b.axis and not np.isnan(_hull(a) + _hull(b)).any()
        ],
    )
    apart = [
        sorted(pair, key=_hull)
        for pair in pairs
        if min(_hull(s)[1] for s in pair) < max(_hull(s)[0] for s in pair)
    ]
    said += [
        f"For their first datasets, every {low.interval} of {low.title} lies below every "
        f"{high.interval} of {high.title}."
        for low, high in apart[:4]
    ]
    if len(apart) < len(pairs):
        said.append(
            f"{'Otherwise' if apart else 'For their first datasets'}, the {_interval(summaries)} unions "
            "overlap wherever the parameter is the same."
        )
    if len({summary.axis for summary in summaries}) > 1:
        said.append(
            "Scenarios with another parameter or unit have an axis of their own, and their values are not "
            "compared."
        )
    for grade in (Grade.STRONG, Grade.PARTIAL):
        if titles := [summary.title for summary in summaries if summary.grade == grade]:
            said.append(f"The prior-data conflict is {grade} in {phrases.listing(titles)}.")
    asked: dict[tuple[str, float], list[tuple[Summary, Headline]]] = {}
    for summary in summaries:
        for outcome in (outcome for outcome in summary.outcomes if outcome.verdict):
            asked.setdefault((outcome.event, outcome.threshold or 0), []).append((summary, outcome))
    for (event, threshold), answers in asked.items():
        if len({summary.id for summary, _ in answers}) > 1:
            where: dict[str, list[str]] = {}
            for summary, outcome in answers:
                where.setdefault(outcome.verdict, []).append(
                    summary.title + (f" ({outcome.case})" if outcome.case else "")
                )
            verdicts = "; ".join(
                f"{phrases.VERDICTS[v]} in {phrases.listing(names)}" for v, names in where.items()
            )
            said.append(
                f"On whether {event} (threshold {rounding.exact(threshold)}), the verdicts "
                f"{'differ' if len(where) > 1 else 'agree'}: {verdicts}."
            )
    return said


def _figures(summaries: Sequence[Summary]) -> list[Block]:
    blocks: list[Block] = []
    for axis in dict.fromkeys(summary.axis for summary in summaries):
        alike = [summary for summary in summaries if summary.axis == axis]
        clusters = [
            Cluster(f"{summary.title} · {case}", [line.bar for line in lines])
            for summary in alike
            for case, lines in groupby(summary.lines, lambda line: line.case)
        ]
        caption = FOREST.format(
            interval=_interval(alike),
            level=phrases.listing(sorted({s.level for s in alike}), word="or"),
            stage="posterior",
        )
        blocks += [
            Figure(svg, caption, f"Forest plot of {axis} across scenarios")
            for svg in side_by_side(clusters, axis)
        ]
    return blocks


def comparison_report(title: str, description: str, author: str, summaries: Sequence[Summary]) -> Document:
    valid = [summary for summary in summaries if not summary.error]
    items = [
        runs(
            Run(f"{s.title}.", bold=True),
            " ".join(["", s.finding or "Not analysed: it has errors, and is left out below.", *s.cautions]),
        )
        for s in summaries
    ]
    items += [runs(sentence) for sentence in _differences(valid)] if valid else []
    blocks = [*from_markdown(description), Heading("Findings", "findings"), Bullets(items, boxed=True)]
    mixed, rows = len({summary.axis for summary in valid}) > 1, list[list[Inline]]()
    for s in valid:
        for i, line in enumerate(s.lines):
            case = "" if i and line.case == s.lines[i - 1].case else line.case
            names: list[Inline] = [
                "" if i else s.title + (f": {s.axis}" if mixed else ""),
                case,
                Run(line.bar.label, swatch=line.bar.style.colour),
            ]
            rows.append([*names, line.mean, line.union, s.level, graded(line.grade)])
    if rows:
        header = [
            "Scenario",
            "Data",
            "Prior",
            "Range of posterior means",
            f"Union of {_interval(valid)}s",
            "Level",
            "Conflict",
        ]
        blocks += [
            Heading("Side by side", "side-by-side"),
            table("All priors and datasets." if mixed else f"{valid[0].axis}.", header, rows, 3),
            *_figures(valid),
        ]
    answers: list[list[Inline]] = [
        [
            "" if i else s.title,
            phrases.capital(o.event),
            o.case,
            o.probability,
            rounding.exact(o.threshold) if o.threshold else "",
            graded(o.verdict),
        ]
        for s in valid
        for i, o in enumerate(s.outcomes)
    ]
    if answers:
        header = ["Scenario", "Event", "Data", "Probability", "Threshold", "Verdict"]
        blocks += [
            Heading("Questions", "questions"),
            table("Lower and upper probability across each scenario's priors.", header, answers, 3),
        ]
    return Document(title, f"A comparison of {phrases.counted(len(summaries), 'scenarios')}", author, blocks)
