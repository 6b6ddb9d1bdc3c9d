"""How each design would behave."""

import numpy as np

from luckreport.figures.common import figure_name
from luckreport.inference.verdict import Verdict
from luckreport.report.blocks import Blocks, Bullets, Inline, paragraph, section
from luckreport.report.context import ReportContext
from luckreport.report.findings.design_words import (
    arms_of,
    found_sizes,
    listed_sizes,
    regions_words,
    rule_sentence,
    truth_cell,
    truth_words,
)
from luckreport.report.findings.designs import DesignSentences
from luckreport.report.sections import looks
from luckreport.report.sections.demonstration import plans_table
from luckreport.wording import rounding
from luckreport.wording.rounding import chance

_MOST_BULLETS = 12


def _needed_sizes(sentences: DesignSentences) -> Blocks:
    """The summary has the first in full."""
    ctx, recommended = sentences.ctx, list(sentences.evaluation.recommended.items())
    if len(recommended) < 2:
        return
    yield Bullets([sentences.needed_size(*entry) for entry in recommended[1:_MOST_BULLETS]])
    rows: list[list[Inline]] = [
        [
            truth_cell(ctx, truth),
            found_sizes(ctx, advice, advice.sizes),
            rounding.MISSING if np.isnan(advice.risk) else sentences.risk(advice.risk),
            found_sizes(ctx, advice, advice.stable),
        ]
        for truth, advice in recommended
    ]
    yield sentences.table(
        "sizes", ["Truth", "Size", "Type I error", "Power stays from"], rows, "design_sizes", 1
    )


def _rules(sentences: DesignSentences) -> Blocks:
    """The outcomes that give each verdict, at each listed size."""
    ctx, items = sentences.ctx, []
    if sentences.design.looks:  # their table has the final analysis too
        return
    if sentences.sized and sentences.design.contrast:
        yield paragraph(sentences.say("boundary_of_two_arms"), small=True)
        return
    for sizes, operating in sentences.sized[:_MOST_BULLETS]:
        outcomes = {
            verdict.value: regions_words(ctx, operating.final, regions)
            for verdict in (Verdict.MET, Verdict.NOT_MET)
            if (regions := operating.final.ranges(verdict == Verdict.MET))
        }
        key = "both" if len(outcomes) == 2 else next(iter(outcomes), "neither")
        items.append(sentences.say(f"at_size.{key}", size=ctx.size(listed_sizes(sizes)), **outcomes))
    if items:
        yield Bullets(items)


def _risks(sentences: DesignSentences) -> Blocks:
    rows: list[list[Inline]] = [
        [
            listed_sizes(sizes),
            sentences.risk(operating.risk),
            sentences.ctx.amounts.bare.brief(operating.risk_at) if operating.risk else rounding.MISSING,
        ]
        for sizes, operating in sentences.with_risk
    ]
    if len(rows) > 1 and not sentences.design.given:
        header = ["Size", "Largest type I error", "At a truth in the second arm of"]
        if sentences.design.question:
            header = ["Size", "Type I error", "At a truth of"]
        yield sentences.table("risks", header, rows, "design_risks", 1)


def _chances(sentences: DesignSentences) -> Blocks:
    evaluation, rows = sentences.evaluation, list[list[Inline]]()
    for sizes, operating, estimates in evaluation.listed:
        for i, truth in enumerate(evaluation.truths):
            keys = ["" if i else listed_sizes(sizes), truth_cell(sentences.ctx, tuple(truth))]
            verdicts = (
                [chance(column[i]) for column in operating.verdicts] if operating else [rounding.MISSING] * 3
            )
            is_graded = estimates and not np.isnan(estimates.p_strong_conflict[i])
            conflict = chance(estimates.p_strong_conflict[i]) if estimates and is_graded else ""
            if sentences.is_single:
                verdicts[1] = ""
            expected = rounding.number(operating.expected_n[i]) if operating and operating.looks else ""
            rows.append(
                [*keys, "true" if evaluation.event_true[i] else "false", *verdicts, conflict, expected]
            )
    verdicts = ["Met", "Depends on the prior", "Not met"]
    header = ["Size", "Truth", "The claim is", *verdicts, "Strong conflict", "Average size"]
    if rows:
        yield sentences.table(
            "chances_given" if sentences.design.given else "chances", header, rows, "designs", 3
        )


def _assurance(sentences: DesignSentences) -> Blocks:
    """What the truth is drawn from, and the result if there are several sizes."""
    ctx, design, said = sentences.ctx, sentences.design, list[Inline]()
    for arm, prior, (median, interval) in zip(
        "ab", design.assurance, sentences.evaluation.drawn_from, strict=False
    ):
        key = ("arm" if design.contrast else "one_arm") + ("_given" if design.given else "")
        slots: dict[str, Inline] = {
            "prior": ctx.prior_name(prior),
            "estimate": ctx.amounts.span(median[0], median[1], np.ptp(interval)),
            "range": ctx.amounts.bare.span(*interval),
            "arm": arms_of(ctx, design).get(arm, ""),
        }
        said += [sentences.say(f"assurance.{key}", **slots), ctx.scenario.notes["priors", prior]]
    if said:
        yield paragraph(sentences.assurance_sentence(), sentences.say("assurance.meaning"), *said)
    rows: list[list[Inline]] = [
        [listed_sizes(sizes), chance(*operating.assurance)]
        for sizes, operating in sentences.sized
        if operating.assurance is not None
    ]
    if len(rows) > 1:
        yield sentences.table("assurance", ["Size", "Assurance"], rows, "assurance", 1)


def _by_size(sentences: DesignSentences, name: str) -> Blocks:
    if curve := sentences.evaluation.by_size:
        truth = truth_words(sentences.ctx, sentences.design, curve.truth)
        yield from sentences.ctx.figure(figure_name("size", name), "size", "design_power", truth=truth)


def estimation_table(ctx: ReportContext, name: str) -> Blocks:
    sentences, written, rows = DesignSentences(ctx, name), ctx.amounts.bare, list[list[Inline]]()
    for sizes, _, estimates in sentences.evaluation.listed:
        if not estimates:
            continue
        for i, truth in enumerate(sentences.evaluation.truths):
            noise = 1e-12 * np.nan_to_num(estimates.rmse_lower[i], posinf=0)
            bias = (
                0.0 if abs(end) < noise else end for end in (estimates.bias_lower[i], estimates.bias_upper[i])
            )
            rows.append(
                [
                    "" if i else listed_sizes(sizes),
                    truth_cell(ctx, tuple(truth)),
                    chance(estimates.coverage[i]),
                    written.number(estimates.expected_width[i]),
                    written.span(*bias),
                    written.span(estimates.rmse_lower[i], estimates.rmse_upper[i]),
                ]
            )
    if rows:
        table = sentences.table(
            "estimates",
            ["Size", "Truth", "Coverage", "Expected width", "Bias", "RMSE"],
            rows,
            "designs",
            2,
        )
        table.caption = ctx.say("common.about", name=ctx.named("designs", name), text=table.caption)
        yield table


def blocks(ctx: ReportContext) -> Blocks:
    for name, design in ctx.scenario.designs.items():
        sentences, anchor = DesignSentences(ctx, name), figure_name("design", name)
        opening = [
            rule_sentence(ctx, design),
            sentences.given_sentence() or sentences.say("new_data_alone"),
            sentences.at_listed_sizes(),
            sentences.controls_searched(),
        ]
        content = [
            paragraph(*opening),
            *ctx.note("designs", name),
            *_assurance(sentences),
            *_rules(sentences),
            *looks.blocks(sentences, name),
            *_needed_sizes(sentences),
            *plans_table(ctx, name),
            *_by_size(sentences, name),
            *ctx.figure(anchor, "design", "design_curves", **arms_of(ctx, design)),
            *_risks(sentences),
            *_chances(sentences),
        ]
        yield from section(ctx.scenario.label("designs", name), anchor, content)
