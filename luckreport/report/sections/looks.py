"""A design's interim looks: the rules, the boundaries for a committee, and the chances of stopping."""

import numpy as np

from luckreport.figures.common import figure_name
from luckreport.inference.designs.performance import Analysis
from luckreport.numerics.arrays import thinned
from luckreport.report.blocks import Blocks, Inline, Text, joined, paragraph
from luckreport.report.findings.design_words import listed_sizes, outcome_cell, ranges_cell, truth_cell
from luckreport.report.findings.designs import DesignSentences
from luckreport.wording import phrases
from luckreport.wording.rounding import chance

_ALL_CONTROLS, _SOME_CONTROLS = 16, 9  # outcomes of arm b at each look: up to the first, all are printed


def _rules(sentences: DesignSentences) -> Text:
    design, said = sentences.design, []
    several = "_of_several" if len(design.questions + design.contrasts) > 1 else ""
    if design.efficacy:
        said.append(sentences.say(f"looks.efficacy{several}", threshold=f"{design.efficacy:.10g}"))
    if design.futility:
        key = "predictive" if design.predictive else f"posterior{several}"
        said.append(sentences.say(f"looks.{key}", threshold=f"{design.futility:.10g}"))
    if not said:
        return sentences.say("looks.no_rule")
    if not sentences.is_single:
        said.append(sentences.say("looks.all_agree"))
    return joined([*said, sentences.say("looks.binding") if design.futility else []])


def _controls(stage: Analysis) -> tuple[list[float], bool]:
    """Arm b's outcomes that get a row, and whether those are all that have a boundary."""
    every = np.unique([region.tau_b for region in stage.regions])
    if len(every) <= _ALL_CONTROLS:
        return every.tolist() or [stage.typical_b], True
    # The outcomes run far into the tails, so the nearer half of them is shown.
    near = np.sort(every[np.argsort(np.abs(every - stage.typical_b), kind="stable")[: len(every) // 2]])
    return near[thinned(len(near), _SOME_CONTROLS)].tolist(), False


def _boundaries(sentences: DesignSentences, stages: list[Analysis]) -> Blocks:
    ctx, design, rows, is_whole = sentences.ctx, sentences.design, list[list[Inline]](), True
    for stage in stages:
        controls, are_all = _controls(stage)
        is_whole &= are_all and (ctx.family.discrete or not design.contrast)
        size = listed_sizes(stage.sizes)
        name = sentences.say("looks.final", size=size) if stage is stages[-1] else size
        for place, tau_b in enumerate(controls):
            cells = (ranges_cell(ctx, stage, stage.ranges(met, tau_b)) for met in (True, False))
            control = outcome_cell(ctx, stage.sizes[1], tau_b) if design.contrast else ""
            rows.append(["" if place else name, control, *cells])
    outcome = phrases.outcome_axis(ctx.scenario)
    caption = [sentences.say("looks.table_two_arms" if design.contrast else "looks.table", outcome=outcome)]
    caption.append(sentences.say("looks.between" if sentences.is_single else "looks.between_of_set"))
    if not is_whole:
        caption.append(sentences.say("looks.some_controls"))
    control = phrases.design_arms(ctx.scenario, design)["b"] if design.contrast else ""
    header = ["Size reached", control, "Ends as met", "Ends as not met"]
    yield ctx.table(joined(caption), header, rows, "design_boundaries", 2)


def _stops(sentences: DesignSentences) -> Blocks:
    design, rows = sentences.design, list[list[Inline]]()
    for sizes, operating in sentences.sized:
        for i, truth in enumerate(design.truths):
            for place, look in enumerate(operating.looks):
                rows.append(
                    [
                        listed_sizes(sizes) if len(design.sizes) > 1 and not i + place else "",
                        "" if place else truth_cell(sentences.ctx, truth),
                        listed_sizes(look.analysis.sizes),
                        chance(look.p_efficacy[i]) if design.efficacy else "",
                        chance(look.p_futility[i]) if design.futility else "",
                    ]
                )
    if rows and (design.efficacy or design.futility):
        header = ["Size", "Truth", "Look", "Stops as met", "Stops as not met"]
        yield sentences.table("stops", header, rows, "design_looks", 3)


def blocks(sentences: DesignSentences, name: str) -> Blocks:
    if not (sentences.design.looks and (largest := sentences.evaluation.largest)):
        return
    yield paragraph(_rules(sentences))
    yield from _boundaries(sentences, largest.analyses)
    yield from sentences.ctx.figure(figure_name("looks", name), "looks", "design_boundaries")
    yield from _stops(sentences)
