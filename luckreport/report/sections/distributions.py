"""The distributions of the parameter and of future data."""

import math

from luckreport.analysis.fit import Interval
from luckreport.report.blocks import Heading, paragraph
from luckreport.report.context import ReportContext, Section, estimate_text, interval_text, table
from luckreport.wording import phrases, rounding


def section(ctx: ReportContext) -> Section:
    data = bool(ctx.study.rows.pooled)
    yield Heading("Distributions", "distributions")
    caption = "Prior, likelihood and posterior" if data else "Prior densities"
    caption += (
        ", each panel scaled to fit. For a set, the two members drawn are those that reach the ends of its "
        f"{ctx.interval} union (density.csv)."
    )
    yield from ctx.figure("densities", "Prior and posterior densities with the likelihood", caption)
    caption = (
        "Lower and upper probability that the parameter is at most each value. The wider a band, the more "
        f"the prior matters. The bars beneath are the unions of {ctx.level} {ctx.interval}s (cdf.csv)."
    )
    yield from ctx.figure("cdf", "Bands of distribution functions", caption)
    one = ctx.family.y_domain[1] > 1 and not ctx.family.missing_sd  # one more trial is just 0 or 1
    rows = [
        [
            *names,
            estimate_text(fit, case.row, "median"),
            rounding.span(fit.estimates["sd"].lower[case.row], fit.estimates["sd"].upper[case.row], math.inf),
            interval_text(fit, case.row, Interval.CENTRAL),
            interval_text(fit, case.row, Interval.PREDICTIVE) if one else "",
        ]
        for names, fit, case, _ in ctx.pairs()
    ]
    header = [
        "Data",
        "Prior",
        "Median",
        "Standard deviation",
        f"Central {ctx.level} intervals",
        f"Prediction ({ctx.level})",
    ]
    caption = f"{phrases.parameter_axis(ctx.scenario)}: further summaries. Intervals are unions over the set."
    yield table(
        caption + (f" The prediction is for {phrases.future(ctx.scenario, 1)}." if one else ""), header, rows
    )
    caption = (
        "What the priors predict. For a set, its lowest and its highest member are drawn (predictive.csv)."
    )
    yield from ctx.figure("predictive", "Predictive distributions before and after the data", caption)
    if ctx.scenario.categories and not any(asked.size for asked in ctx.scenario.questions.values()):
        reason = (
            "A prediction is about one category, or a sum of several. A question with next draws its "
            "distribution."
        )
        yield paragraph(reason, small=True)
