"""Other sample means, and fewer observations."""

import numpy as np

from luckreport.analysis import what_if
from luckreport.analysis.study import Block
from luckreport.figures.common import of_row
from luckreport.numerics.arrays import thinned
from luckreport.report.blocks import Heading, Inline
from luckreport.report.material import Material, Section, table
from luckreport.wording import phrases, rounding


def _excerpt(
    m: Material, blocks: list[Block], along: str, name: str, columns: tuple[str, str], what: str
) -> Section:
    """Five points of the first dataset's curves."""
    case = m.study.cases[0]
    if own := of_row(m.study, blocks, case.row, component=case.component):
        x = own[0][along]
        at = thinned(len(x), 5)
        header = [
            f"{name} {rounding.exact(x[i], 6) if along == 'n' else rounding.number(x[i], np.ptp(x))}"
            for i in at
        ]
        rows: list[list[Inline]] = []
        for block in own:
            lower, upper = (block[column][at] for column in columns)
            width = None if along == "n" else np.ptp(x)
            rows.append(
                [
                    m.prior_cell(block["prior"]),
                    *(rounding.span(a, b, width) for a, b in zip(lower, upper, strict=True)),
                ]
            )
        yield table(f"{phrases.case_name(m.study, case)}: {what}", ["Prior", *header], rows, 1)


def section(m: Material) -> Section:
    study = m.study
    if not study.pooled:
        return
    yield Heading("What if", "what-if")
    caption = (
        "Had the sample mean been different, at the same n. With a fixed n₀ the width Δy is flat: the "
        "posterior is "
        "no more cautious under conflict. With a range of n₀ it opens once the mean leaves the "
        "expected range."
    )
    yield from m.figure("response", "Posterior bounds and their width against the sample mean", caption)
    yield from _excerpt(
        m,
        study.get(what_if.response),
        "sample_mean",
        "Mean",
        ("yn_lower", "yn_upper"),
        "the posterior range of y at other sample means (response.csv has all).",
    )
    order = (
        "As the rows arrive, in the order given"
        if all(d.in_order for d in m.scenario.datasets.values())
        else "As n grows (a summary grows at its observed mean)"
    )
    caption = (
        f"{order}. Shaded bands and thick lines are ranges of posterior means; thin lines bound the union "
        f"of {m.level} HDIs."
    )
    yield from m.figure("sequence", "Posterior bounds as the observations arrive", caption)
    yield from _excerpt(
        m,
        study.get(what_if.sequence),
        "n",
        "n =",
        ("hdi_lower", "hdi_upper"),
        f"the union of {m.level} HDIs along the way (sequence.csv has all).",
    )
