"""Other sample means, and fewer observations."""

from collections.abc import Callable

import numpy as np

from luckreport.analysis import what_if
from luckreport.analysis.what_if import Course
from luckreport.figures.common import of_row
from luckreport.numerics.arrays import Array, thinned
from luckreport.report.blocks import Heading, Inline
from luckreport.report.context import ReportContext, Section, table
from luckreport.wording import phrases, rounding


def _excerpt(
    ctx: ReportContext,
    courses: list[Course],
    symbol: str,
    along: Callable[[Course], Array],
    ends: Callable[[Course], tuple[Array, Array]],
    what: str,
    is_mean: bool = False,
) -> Section:
    """Five points of the first dataset's curves."""
    case = ctx.study.cases[0]
    if own := of_row(ctx.study, courses, case.row, case.component):
        x = along(own[0])
        at, width = thinned(len(x), 5), np.ptp(x) if is_mean else None
        header = [f"{symbol} = {rounding.number(v, width) if width else rounding.exact(v, 6)}" for v in x[at]]
        rows: list[list[Inline]] = []
        for course in own:
            lower, upper = ends(course)
            rows.append(
                [ctx.prior_cell(course.keys.prior), *(rounding.span(lower[i], upper[i], width) for i in at)]
            )
        yield table(f"{phrases.case_name(ctx.study, case)}: {what}", ["Prior", *header], rows, 1)


def section(ctx: ReportContext) -> Section:
    study = ctx.study
    if not study.get(what_if.sequence):
        return
    yield Heading("What if", "what-if")
    caption = (
        "Had the sample mean been different, at the same n. With a fixed n₀ the width Δy is flat. With a "
        "range of n₀ it opens once the mean leaves the expected range."
    )
    yield from ctx.figure("response", "Posterior bounds and their width against the sample mean", caption)
    what = "the posterior range of y at other sample means (response.csv has all)."
    yield from _excerpt(
        ctx,
        study.get(what_if.response),
        "τ/n",
        lambda c: c.sample_mean,
        lambda c: (c.yn_lower, c.yn_upper),
        what,
        is_mean=True,
    )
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
    by_time = what_if.runs_by_time(study)
    yield from _excerpt(
        ctx,
        study.get(what_if.sequence),
        "τ" if by_time else "n",
        lambda c: c.progress(by_time),
        lambda c: (c.hdi_lower, c.hdi_upper),
        what,
    )
