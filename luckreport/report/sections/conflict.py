"""How the data move each set, whether they contradict it, and how well it predicted them."""

import numpy as np

from luckreport.analysis import evidence
from luckreport.analysis.plane import Plane
from luckreport.inference.conflict import Grade
from luckreport.numerics.arrays import Array
from luckreport.report.blocks import Blocks, Inline, Text, joined, paragraph, section
from luckreport.report.context import ReportContext, graded
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import amounts, rounding


def _remarks(ctx: ReportContext) -> Text:
    priors: dict[str, list[str]] = {}  # by remark
    for _, plane, case, prior in ctx.planes():
        conflict = plane.conflict.take(case.row)
        surprising = conflict.tail_upper < ctx.scenario.alpha
        if conflict.grade == Grade.STRONG and plane.prior.n0.lower == plane.prior.n0.upper:
            priors.setdefault("fixed", []).append(prior)
        if surprising and conflict.grade == Grade.NONE:
            priors.setdefault("skewed", []).append(prior)
        if conflict.grade and plane.prior.regions[0].knots[0] > 0:
            widest = ctx.study.fit(prior, case.component).union.upper_at.take(BEFORE_DATA)
            if plane.least_shape(widest) < (0.2 if surprising else 0.02):
                priors.setdefault("vague", []).append(prior)
    return joined(
        ctx.say(f"conflict.remarks.{key}", priors=ctx.prior_names(own)) for key, own in priors.items()
    )


def _conflict_cells(ctx: ReportContext, plane: Plane, row: int) -> list[Inline]:
    prior, conflict, written = plane.prior, plane.conflict.take(row), ctx.study.get(amounts.of_statistic).bare
    spread, (least_share, most_share) = plane.conflicts.get("spread"), plane.prior_weight[:, row]
    return [
        amounts.PERCENT.span(least_share, most_share, 1) if prior.regions[0].has_y0 else rounding.MISSING,
        "" if prior.is_single else written.up(plane.delta_y[row]),
        written.up(plane.conflict_term[row]) if plane.conflict_term[row] > 0 else "",
        rounding.tail(conflict.tail_lower, conflict.tail_upper, ctx.scenario.alpha),
        graded(str(conflict.grade) or "not graded"),
        graded(spread.grade[row] if spread.distance[row] >= 0 else "not graded") if spread else "",
    ]


def _conflicts(ctx: ReportContext) -> Blocks:
    planes = list(ctx.planes())
    rows = [[*names, *_conflict_cells(ctx, plane, case.row)] for names, plane, case, _ in planes]
    header = [
        "Data",
        "Prior",
        "Prior's share",
        "Δy",
        "Part of Δy that the data add",
        "Tail probability",
        "Conflict",
        "About the sd",
    ]
    caption = ["caption", "share"]
    if not all(plane.prior.is_single for _, plane, _, _ in planes):
        caption.append("delta")
    if rows:
        yield ctx.table(joined(ctx.say(f"conflict.table.{key}") for key in caption), header, rows, "conflict")


def _ratio(logs: Array) -> str:
    if np.isfinite(logs).all() and np.abs(logs).max() > 600:  # beyond floating-point range
        return f"exp({rounding.span(*logs)})"
    return rounding.span(*np.exp(logs))


def _evidence(ctx: ReportContext) -> Blocks:
    """With one prior there is nothing to compare."""
    study, rows = ctx.study, []
    compared = [priors[0] for row in study.rows.leading if len(priors := study.rows.priors_of(row)) > 1]
    if not compared:
        return
    chances = study.get(evidence.count_chances)
    for names, case, prior in ctx.by_dataset():
        if chances:
            predicted = rounding.probability(*chances[prior][:, case.row])
        else:
            logs = study.get(evidence.log_evidence)[prior].take(case.row)
            predicted = rounding.span(logs.lower, logs.upper, 1)
        is_primary = prior == study.rows.priors_of(case.row)[0]
        factor = "" if is_primary else _ratio(study.get(evidence.log_bayes_factors)[prior][:, case.row])
        rows.append([*names, predicted, factor])
    against = (
        ctx.scenario.label("priors", compared[0]) if len(set(compared)) == 1 else "the data's first prior"
    )
    header = [
        "Data",
        "Prior",
        "Chance of the count" if chances else "Log marginal likelihood",
        f"Bayes factor against {against}",
    ]
    caption = [
        ctx.say("conflict.evidence.counts" if chances else "conflict.evidence.other"),
        ctx.say("conflict.evidence.factor"),
    ]
    yield ctx.table(joined(caption), header, rows, "bayes_factors")


def _blocks(ctx: ReportContext) -> Blocks:
    if ctx.has_data:
        yield from _conflicts(ctx)
        if remarks := _remarks(ctx):
            yield paragraph(remarks)
    yield from ctx.figure("sets", "sets", "bounds")
    yield from ctx.figure("simplex", "simplex", "bounds")
    yield from ctx.figure("imprecision", "imprecision", "bounds")
    yield from _evidence(ctx)


def blocks(ctx: ReportContext) -> Blocks:
    yield from section(
        "Priors against the data" if ctx.has_data else "The sets of priors", "conflict", _blocks(ctx)
    )
