"""Each dataset under its priors, in one table and one plot."""

from luckreport.analysis.shown import SHOWN_CASES, SHOWN_PRIORS
from luckreport.figures.ranges import FOREST_PAGES
from luckreport.report.blocks import Contents, Heading, paragraph
from luckreport.report.context import ReportContext, Section, estimate_text, graded, interval_text, table
from luckreport.wording import phrases, rounding

FOREST = (
    "Thin lines are unions of {level} {interval}s. Thick bars are ranges of {stage} means; a marker is the "
    "mean under a single prior."
)


def section(ctx: ReportContext) -> Section:
    study, levels = ctx.study, ctx.scenario.levels[:3]
    stage = "posterior" if study.rows.pooled else "prior"
    rows = [
        [
            *names,
            estimate_text(fit, case.row),
            *(interval_text(fit, case.row, level=i) for i in range(len(levels))),
            graded(fit.grade[case.row] or rounding.MISSING) if case.has_data else "",
        ]
        for names, fit, case, _ in ctx.pairs()
    ]
    unions = [f"Union of {rounding.percent(level)} {ctx.interval}s" for level in levels]
    yield Heading("Overview", "overview")
    caption = (
        f"{phrases.parameter_axis(ctx.scenario)}. Ranges cover all priors of a set, and are rounded outward."
    )
    yield table(caption, ["Data", "Prior", f"Range of {stage} means", *unions, "Conflict"], rows)
    if split := dict.fromkeys(
        ctx.prior_name(prior) for _, fit, case, prior in ctx.pairs() if fit.split_hdi[case.row]
    ):
        reason = (
            "some densities are U-shaped, so their highest-density region is two pieces. Its hull, 0 to 1, "
            "is shown."
        )
        yield paragraph(f"Under {phrases.listing(list(split))}, {reason}", small=True)
    caption = FOREST.format(level=ctx.level, interval=ctx.interval, stage=stage) + (
        " The dashed line is the estimate from the data alone." if study.rows.pooled else ""
    )
    for page in FOREST_PAGES:
        yield from ctx.figure(
            page, f"Forest plot of the {ctx.interval} unions in the overview table", caption
        )
    if (
        len(ctx.scenario.priors) > SHOWN_PRIORS
        or len(rows) > SHOWN_CASES + 4
        or len(study.cases) >= SHOWN_CASES
    ):
        yield paragraph(
            "Figures show the leading priors and datasets, as many as fit on a page. The tables have all.",
            small=True,
        )
    yield Contents()
