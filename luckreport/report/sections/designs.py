"""How each design would behave before any data."""

import numpy as np

from luckreport.analysis import designs
from luckreport.analysis.designs import Evaluation
from luckreport.figures.common import figure_name
from luckreport.inference.verdict import Verdict
from luckreport.report.blocks import Bullets, Heading, led, paragraph
from luckreport.report.context import ReportContext, Section, table
from luckreport.report.sections.design_findings import design_sentence, listed_sentences, size_sentences
from luckreport.report.sections.design_words import chance, found_sizes, per_arm, region_words
from luckreport.scenario.design_spec import Design
from luckreport.wording import phrases, rounding

__all__ = ["design_sentence", "section"]

_MOST_BULLETS = 12


def _needed_sizes(ctx: ReportContext, design: Design, evaluation: Evaluation) -> Section:
    recommended = list(evaluation.recommended.items())
    for truth, advice in recommended[:_MOST_BULLETS]:
        yield paragraph(size_sentences(ctx, design, truth, advice))
    if len(recommended) > 1:
        rows = [
            [
                per_arm(truth),
                found_sizes(ctx, advice, advice.sizes),
                chance(advice.risk),
                found_sizes(ctx, advice, advice.stable),
            ]
            for truth, advice in recommended
        ]
        caption = (
            f"The least size, in {ctx.family.n_words}, with {rounding.percent(design.power or 0)} power "
            f"and a type I error of at most {rounding.exact(design.alpha)}."
        )
        yield table(caption, ["Truth", "n", "Type I error", "Power stays from"], rows, labels=1)


def _rules(ctx: ReportContext, design: Design, evaluation: Evaluation) -> Section:
    """The outcomes that give each verdict, at each listed size."""
    sized = [(entry.sizes[0], entry.performance) for entry in evaluation.listed if entry.performance]
    if sized and design.contrast:
        yield paragraph(
            "The decision boundary in arm a depends on the outcome in arm b; design_boundaries.csv lists it.",
            small=True,
        )
    elif sized:
        items = []
        for n, operating in sized[:_MOST_BULLETS]:
            met, missed = (
                " or ".join(
                    region_words(ctx, n, region) for region in operating.regions if region.verdict == verdict
                )
                for verdict in (Verdict.MET, Verdict.NOT_MET)
            )
            text = (f"met {met}" if met else "never met") + (f"; not met {missed}" if missed else "")
            items.append(led(f"{phrases.counted(n, ctx.family.n_words)}:", f"{text}."))
        yield Bullets(items)


def _risks(design: Design, evaluation: Evaluation) -> Section:
    rows = []
    for sizes, operating, _ in evaluation.listed:
        if operating and not np.isnan(operating.risk):
            at = rounding.brief(operating.risk_at) if operating.risk else rounding.MISSING
            rows.append([per_arm(sizes), chance(operating.risk, limit=design.alpha), at])
    if len(rows) > 1:
        caption = "The type I error: the chance of met when the truth is on the event's boundary."
        header = ["n", "Largest type I error", "At a truth in arm b of"]
        yield table(
            caption, header if design.contrast else ["n", "Type I error", "At a truth of"], rows, labels=1
        )


def _tables(ctx: ReportContext, evaluation: Evaluation) -> Section:
    chances, errors = [], []
    for sizes, operating, estimates in evaluation.listed:
        for i, truth in enumerate(evaluation.truths):
            keys = ["" if i else per_arm(sizes), per_arm(tuple(truth))]
            event = "true" if evaluation.event_true[i] else "false"
            verdicts = (
                [chance(column[i]) for column in operating.verdicts] if operating else [rounding.MISSING] * 3
            )
            graded = estimates and not np.isnan(estimates.p_strong_conflict[i])
            conflict = chance(estimates.p_strong_conflict[i]) if estimates and graded else ""
            chances.append([*keys, event, *verdicts, conflict])
            if estimates:
                noise = 1e-12 * np.nan_to_num(estimates.rmse_lower[i], posinf=0)
                bias = (
                    0.0 if abs(end) < noise else end
                    for end in (estimates.bias_lower[i], estimates.bias_upper[i])
                )
                union = [chance(estimates.coverage[i]), rounding.number(estimates.expected_width[i])]
                rmse = rounding.span(estimates.rmse_lower[i], estimates.rmse_upper[i])
                errors.append([*keys, *union, rounding.span(*bias), rmse])
    header = ["n", "Truth", "Event", "Met", "Depends on the prior", "Not met", "Strong conflict"]
    if chances:
        yield table("The chance of each verdict.", header, chances, labels=3)
    if errors:
        caption = f"The union of {ctx.level} HDIs, and the error of the posterior mean over the set."
        yield table(caption, ["n", "Truth", "Coverage", "Expected width", "Bias", "RMSE"], errors)


def section(ctx: ReportContext) -> Section:
    scenario = ctx.scenario
    if scenario.designs:
        yield Heading("Designs", "designs")
    for name, design in scenario.designs.items():
        evaluation = ctx.study.get(designs.evaluations)[name]
        figure, rule = figure_name("design", name), f"“{scenario.label('contrasts', design.contrast)}”"
        if design.question:
            rule = f"“{scenario.label('questions', design.question)}” under {ctx.prior_name(design.prior)}"
        yield Heading(scenario.label("designs", name), figure, 2)
        yield paragraph(f"The rule is the verdict on {rule}. {listed_sentences(ctx, name)}")
        yield from ctx.note("designs", name)
        yield from _rules(ctx, design, evaluation)
        yield from _needed_sizes(ctx, design, evaluation)
        caption = "The chances of the verdicts before any data are seen."
        if design.contrast:
            caption += " The type I error is the chance of met with arm a on the event's boundary."
        yield from ctx.figure(figure, "Operating characteristics of the design", caption)
        yield from _risks(design, evaluation)
        yield from _tables(ctx, evaluation)
