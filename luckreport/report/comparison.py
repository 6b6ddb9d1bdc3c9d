"""Chosen scenarios: first how they differ, and then side by side. The first is the baseline."""

from collections.abc import Sequence
from itertools import groupby
from urllib.parse import quote

from luckreport.figures.bars import Cluster
from luckreport.figures.drawing import PAPER, PHONE
from luckreport.figures.ranges import bar_scale, on_pages
from luckreport.report.abstract import Abstract, told_apart
from luckreport.report.blocks import Blocks, Document, Inline, Run, paragraph, plain, section
from luckreport.report.context import figure, graded, table
from luckreport.report.differences import Pairing
from luckreport.report.findings.cautions import cautions_finding
from luckreport.report.language import capitalised, label, listing, say
from luckreport.report.markdown import from_markdown
from luckreport.report.plant.comparison import PlantPairing, components_side_by_side
from luckreport.wording.styles import style_of


def _link(abstract: Abstract, suffix: str) -> Run:
    return Run(abstract.title, link=f"../../scenarios/{quote(abstract.id)}/report.{suffix}")


def _inputs(pairings: Sequence[Pairing]) -> Blocks:
    by_input: dict[str, dict[str, tuple[str, Inline]]] = {}  # and by scenario
    absent = say("overviews.comparison.absent")
    for pairing in pairings:
        for name, before, after in pairing.inputs():
            stated = by_input.setdefault(plain(capitalised(name)), {})
            for abstract, own in ((pairing.baseline, before), (pairing.other, after)):
                stated[abstract.id] = (abstract.title, own.words if own else absent)
    rows: list[list[Inline]] = [
        ["" if place else name, title, words]
        for name, stated in by_input.items()
        for place, (title, words) in enumerate(stated.values())
    ]
    if rows:
        yield table(say("overviews.comparison.inputs_table"), ["Input", "Scenario", "As stated"], rows, 3)


def _differences(abstracts: Sequence[Abstract], valid: Sequence[Abstract], suffix: str) -> Blocks:
    pairings = [
        (PlantPairing if valid[0].components and other.components else Pairing)(valid[0], other)
        for other in valid[1:]
    ]
    links = listing([_link(abstract, suffix) for abstract in abstracts], len(abstracts))
    yield paragraph(
        say("overviews.comparison.baseline", name=label(valid[0].title)) if pairings else "",
        say("overviews.comparison.reports", links=links),
        *(
            say("overviews.comparison.not_analysed", name=label(each.title))
            for each in abstracts
            if each.error
        ),
    )
    yield from (pairing.finding() for pairing in pairings)
    cautions = [
        say("common.about", name=label(each.title), text=text) for each in valid for text in each.cautions
    ]
    yield from cautions_finding(cautions)
    yield from _inputs(pairings)


def _figures(abstracts: Sequence[Abstract]) -> Blocks:
    """A prior of one name has one colour, whatever its place in each scenario."""
    order = list(dict.fromkeys(line.prior for each in abstracts for line in each.lines))
    for axis in dict.fromkeys(each.axis for each in abstracts if each.lines):
        alike = [each for each in abstracts if each.axis == axis]
        clusters = [
            Cluster(
                f"{each.title} · {case}",
                [line.bar._replace(style=style_of(order.index(line.prior))) for line in lines],
            )
            for each in alike
            for case, lines in groupby(each.lines, lambda line: line.case)
        ]
        scale = bar_scale(axis, clusters).showing(alike[0].amounts)
        level = listing(sorted({each.level for each in alike}), word="or")
        for wide, narrow in zip(
            on_pages(clusters, scale, PAPER), on_pages(clusters, scale, PHONE), strict=True
        ):
            yield figure(wide.picture(narrow), "forest", axis=axis, level=level, parameter=alike[0].parameter)


def _estimates(abstracts: Sequence[Abstract]) -> Blocks:
    rows: list[list[Inline]] = []
    for each in abstracts:
        for place, line in enumerate(each.lines):
            case = "" if place and line.case == each.lines[place - 1].case else line.case
            scenario = "" if place else f"{each.title}: {each.axis}"
            rows.append(
                [
                    scenario,
                    case,
                    line.bar.label,
                    line.mean,
                    line.union,
                    f"{each.level} {each.interval}",
                    graded(line.grade),
                ]
            )
    if rows:
        header = ["Scenario", "Data", "Prior", "Estimate", "Interval", "Kind", "Conflict"]
        yield table(say("overviews.comparison.estimates_table"), header, rows, 3)


def _answers(abstracts: Sequence[Abstract]) -> Blocks:
    rows: list[list[Inline]] = [
        [
            "" if place else each.title,
            capitalised(answer.event),
            "" if answer.is_of_failure else answer.case,  # a system's claim names its mission
            answer.probability,
            answer.needed,
            graded(answer.verdict, answer.is_of_failure),
        ]
        for each in abstracts
        for place, answer in enumerate(each.answers)
    ]
    if rows:
        header = ["Scenario", "Claim", "Data", "Probability", "Needed", "Verdict"]
        yield table(say("overviews.comparison.answers_table"), header, rows, 3)


def comparison_report(
    title: str, description: str, author: str, abstracts: Sequence[Abstract], suffix: str
) -> Document:
    """Links lead to the reports with this suffix."""
    abstracts = told_apart(abstracts)
    valid = [abstract for abstract in abstracts if not abstract.error]
    blocks = [
        *from_markdown(description),
        *section("What differs", "differences", _differences(abstracts, valid, suffix)),
        *section(
            "Side by side",
            "side-by-side",
            [*_figures(valid), *_estimates(valid), *_answers(valid), *components_side_by_side(valid)],
        ),
    ]
    count = "1 scenario" if len(abstracts) == 1 else f"{len(abstracts):,} scenarios"
    return Document(title, f"A comparison of {count}", author, blocks)
