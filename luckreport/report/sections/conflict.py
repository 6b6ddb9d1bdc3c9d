"""How the data move each set, whether they contradict it, and how well it predicted them."""

import numpy as np

from luckreport.analysis import evidence
from luckreport.analysis.fit import Fit
from luckreport.inference.conflict import Grade
from luckreport.numerics.arrays import Array
from luckreport.report.blocks import Blocks, Inline, Text, joined, paragraph, section
from luckreport.report.context import ReportContext, graded
from luckreport.report.findings.weights import borrowed_weight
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


def _plane_cells(ctx: ReportContext, fit: Fit, row: int) -> list[Inline]:
    """A robust prior's share is not that of its conjugate part, and has a table of its own."""
    if not (plane := fit.conjugate_plane):
        return ["", "", ""]
    written, (least, most) = ctx.study.get(amounts.of_statistic).bare, plane.prior_weight[:, row]
    share = amounts.PERCENT.span(least, most, 1) if plane.prior.regions[0].has_y0 else rounding.MISSING
    if not ctx.family.y_is_readable:
        return ["" if fit.borrowed else share, "", ""]
    return [
        "" if fit.borrowed else share,
        "" if plane.prior.is_single else written.up(plane.delta_y[row]),
        written.up(plane.conflict_term[row]) if plane.conflict_term[row] > 0 else "",
    ]


def _tail(ctx: ReportContext, fit: Fit, row: int) -> str:
    return rounding.tail(fit.conflict.tail_lower[row], fit.conflict.tail_upper[row], ctx.scenario.alpha)


def _conflict_cells(ctx: ReportContext, fit: Fit, row: int) -> list[Inline]:
    spread = fit.conjugate_plane and fit.conjugate_plane.conflicts.get("spread")
    of_shape = fit.shape_tail[row]
    return [
        _tail(ctx, fit, row),
        graded(str(fit.conflict.grade[row]) or "not graded"),
        graded(spread.grade[row] if spread.distance[row] >= 0 else "not graded") if spread else "",
        "" if np.isnan(of_shape) else rounding.tail(of_shape, of_shape, ctx.scenario.alpha),
    ]


def _weights(ctx: ReportContext) -> Blocks:
    rows: list[list[Inline]] = []
    for names, fit, case, _ in ctx.pairs(where=lambda fit: fit.borrowed is not None):
        assert fit.borrowed and fit.vague_weight
        before = borrowed_weight(fit.vague_weight.take(BEFORE_DATA), as_stated=True)
        after = borrowed_weight(fit.vague_weight.take(case.row))
        rows.append([*names, before, after, _tail(ctx, fit.borrowed, case.row)])
    if rows:
        header = ["Data", "Prior", "Before the data", "After", "Tail probability"]
        yield ctx.table(ctx.say("conflict.weight.table"), header, rows, "weights")


def _conflicts(ctx: ReportContext) -> Blocks:
    pairs = list(ctx.pairs())
    rows = [
        [*names, *_plane_cells(ctx, fit, case.row), *_conflict_cells(ctx, fit, case.row)]
        for names, fit, case, _ in pairs
    ]
    header = [
        "Data",
        "Prior",
        "Prior's share",
        "Δy",
        "Part of Δy that the data add",
        "Tail probability",
        "Conflict",
        "About the sd",
        "About the shape",
    ]
    fits = [fit for _, fit, _, _ in pairs]
    with_delta = [fit for fit in fits if fit.conjugate_plane and not fit.conjugate_plane.prior.is_single]
    applies = {
        "caption": True,
        "share": any(fit.plane for fit in fits),
        "delta": bool(with_delta) and ctx.family.y_is_readable,
        "shape": any(not np.isnan(fit.shape_tail[case.row]) for _, fit, case, _ in pairs),
        "robust": any(fit.borrowed for fit in fits),
        "robust_delta": ctx.family.y_is_readable and any(fit.borrowed for fit in with_delta),
    }
    caption = joined(ctx.say(f"conflict.table.{key}") for key, is_used in applies.items() if is_used)
    yield ctx.table(caption, header, rows, "conflict")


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
    if all(row[-1] in ("", rounding.MISSING, "0 to ∞") for row in rows):
        return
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
        yield from _weights(ctx)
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
