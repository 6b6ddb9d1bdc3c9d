"""Other sample means, and fewer observations."""

import numpy as np

from luckreport.analysis import what_if
from luckreport.analysis.study import Block
from luckreport.figures.common import of_row
from luckreport.numerics.arrays import thinned
from luckreport.report.blocks import Heading, Inline
from luckreport.report.context import ReportContext, Section, table
from luckreport.wording import phrases, rounding

_ALONG = {"sample_mean": "τ/n =", "n": "n =", "tau": "τ ="}


def _excerpt(ctx: ReportContext, blocks: list[Block], along: str, bounded: str, what: str) -> Section:
    """Five points of the first dataset's curves."""
    case = ctx.study.cases[0]
    if own := of_row(ctx.study, blocks, case.row, component=case.component):
        at = thinned(len(own[0][along]), 5)
        width = np.ptp(own[0][along]) if along == "sample_mean" else None
        header = [
            f"{_ALONG[along]} {rounding.number(x, width) if width else rounding.exact(x, 6)}"
            for x in own[0][along][at]
        ]
        rows: list[list[Inline]] = []
        for block in own:
            ends = zip(block[f"{bounded}_lower"][at], block[f"{bounded}_upper"][at], strict=True)
            rows.append([ctx.prior_cell(block["prior"]), *(rounding.span(a, b, width) for a, b in ends)])
        yield table(f"{phrases.case_name(ctx.study, case)}: {what}", ["Prior", *header], rows, 1)


def section(ctx: ReportContext) -> Section:
    study = ctx.study
    if not study.pooled:
        return
    yield Heading("What if", "what-if")
    caption = (
        "Had the sample mean been different, at the same n. With a fixed n₀ the width Δy is flat. With a "
        "range of n₀ it opens once the mean leaves the expected range."
    )
    yield from ctx.figure("response", "Posterior bounds and their width against the sample mean", caption)
    what = "the posterior range of y at other sample means (response.csv has all)."
    yield from _excerpt(ctx, study.get(what_if.response), "sample_mean", "yn", what)
    order = (
        "As the rows arrive, in the order given"
        if all(d.in_order for d in ctx.scenario.datasets.values())
        else "As n grows (a summary grows at its observed mean)"
    )
    caption = (
        f"{order}. Shaded bands and thick lines are ranges of posterior means; thin lines bound the union "
        f"of {ctx.level} HDIs."
    )
    yield from ctx.figure("sequence", "Posterior bounds as the observations arrive", caption)
    what = f"the union of {ctx.level} HDIs along the way (sequence.csv has all)."
    yield from _excerpt(ctx, study.get(what_if.sequence), what_if.clock(study), "hdi", what)
