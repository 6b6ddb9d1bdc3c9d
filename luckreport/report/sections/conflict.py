"""How the data move each set, whether they contradict it, and how well it predicted them."""

import numpy as np

from luckreport.analysis import evidence
from luckreport.analysis.plane import Plane
from luckreport.inference.conflict import Grade
from luckreport.report.blocks import Heading, Inline, paragraph
from luckreport.report.context import ReportContext, Section, graded, table
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases, rounding


def _remarks(ctx: ReportContext) -> str:
    fixed, vague, silent = dict[str, None](), dict[str, None](), dict[str, None]()
    for _, plane, case, prior in ctx.planes():
        conflict, name = plane.conflict.take(case.row), ctx.prior_name(prior)
        surprising = conflict.tail_upper < ctx.scenario.alpha
        if conflict.grade == Grade.STRONG and plane.prior.n0.lower == plane.prior.n0.upper:
            fixed[name] = None
        if surprising and conflict.grade == Grade.NONE:
            silent[name] = None
        if conflict.grade and plane.prior.regions[0].knots[0] > 0:
            widest = ctx.study.fit(prior, case.component).union.upper_at.take(BEFORE_DATA)
            if plane.least_shape(widest) < (0.2 if surprising else 0.02):
                vague[name] = None
    remarks = {
        "The strength n₀ is fixed in {}, so conflict cannot widen Δy, the posterior range of y.": fixed,
        (
            "A shape far below 1, as in {}, is not vague: it puts nearly all mass at the edge, so almost "
            "any data are surprising."
        ): vague,
        (
            "Under {}, the tail probability is small although the sample mean lies in the expected range: "
            "such a prior is so skewed that its own mean is an unusual outcome."
        ): silent,
    }
    return " ".join(text.format(phrases.listing(list(names))) for text, names in remarks.items() if names)


def _conflict_cells(ctx: ReportContext, plane: Plane, row: int) -> list[Inline]:
    prior, conflict = plane.prior, plane.conflict.take(row)
    tail = rounding.probability(conflict.tail_lower, conflict.tail_upper, ctx.scenario.alpha)
    cells: list[Inline] = [
        rounding.percent_span(*plane.prior_weight[:, row]) if prior.regions[0].has_y0 else rounding.MISSING,
        "" if prior.is_single else rounding.up(plane.delta_y[row]),
        rounding.number(plane.conflict_term[row]) if prior.is_rectangle and not prior.is_single else "",
        rounding.number(conflict.distance),
        "1" if conflict.tail_lower == 1 else tail,
        graded(str(conflict.grade) or rounding.MISSING),
        "",
    ]
    if spread := plane.conflicts.get("spread"):
        cells[-1] = graded(spread.grade[row] if spread.distance[row] >= 0 else rounding.MISSING)
    return cells


def _conflicts(ctx: ReportContext) -> Section:
    rows = [[*names, *_conflict_cells(ctx, plane, case.row)] for names, plane, case, _ in ctx.planes()]
    header = [
        "Data",
        "Prior",
        "Prior's share",
        "Δy",
        "Due to conflict",
        "Distance",
        "Tail probability",
        "Conflict",
        "In spread",
    ]
    caption = (
        "The prior's share is n₀ / (n₀ + n), its weight against the sample mean, if there is one. Δy is the "
        "width of the posterior range of y. Distance runs from the sample mean to the expected range. The "
        "tail probability is the prior chance of data this extreme. A prior that claims next to nothing has "
        "no grade."
    )
    if rows:
        yield table(caption, header, rows)


def _evidence(ctx: ReportContext) -> Section:
    study, rows = ctx.study, []
    for names, case, prior in ctx.by_dataset():
        primary = study.rows.priors_of(case.row)[0]
        logs = study.get(evidence.log_bayes_factors)[prior][:, case.row]
        factor = rounding.span(*np.exp(logs))
        if np.isfinite(logs).all() and np.abs(logs).max() > 600:  # beyond floating-point range
            factor = f"exp({rounding.span(*logs)})"
        bounds = study.get(evidence.log_evidence)[prior].take(case.row)
        likelihood = rounding.span(bounds.lower, bounds.upper, 1)
        rows.append([*names, likelihood, "" if prior == primary else factor])
    caption = "How well each prior predicted the data."
    compared = [priors[0] for row in study.rows.leading if len(priors := study.rows.priors_of(row)) > 1]
    if compared:
        caption += " A Bayes factor above 1 favours the prior in that row."
    against = ctx.prior_name(compared[0]) if len(set(compared)) == 1 else "the data's first prior"
    yield table(
        caption, ["Data", "Prior", "Log marginal likelihood", f"Bayes factor against {against}"], rows
    )


def section(ctx: ReportContext) -> Section:
    data = bool(ctx.study.rows.pooled)
    if data or "sets" in ctx.figures:
        yield Heading("Prior-data conflict" if data else "Prior sets", "conflict")
    caption = "Each point is one prior: its strength n and its expectation y."
    if data:
        caption += (
            " Open shapes are the priors, filled ones the posteriors. The data move a set right by n and "
            "pull it towards the sample mean. Weak priors are pulled furthest, so conflict stretches a set."
        )
    yield from ctx.figure(
        "sets", "Prior and posterior parameter sets in the plane of strength and expectation", caption
    )
    caption = (
        "Expected shares of the three categories. Open shapes are the priors; filled ones are the "
        "posteriors at the lowest and highest n₀. The cross is the sample."
    )
    yield from ctx.figure("simplex", "Prior and posterior expectations on a triangle of shares", caption)
    if data:
        yield from _conflicts(ctx)
        if remarks := _remarks(ctx):
            yield paragraph(remarks)
        caption = (
            "Δy in its two terms. The open part is what remains of the prior's own range; the solid part "
            "is added by conflict. Only rectangles can be split."
        )
        yield from ctx.figure(
            "imprecision", "Bars of posterior imprecision, split into its two terms", caption
        )
        yield from _evidence(ctx)
