"""Try your own prior. The page's script looks up these texts, and computes nothing."""

from typing import Any

import numpy as np

from luckreport.analysis import explorer
from luckreport.analysis.decisions import Decision
from luckreport.analysis.explorer import Dial, Sweep
from luckreport.inference.contrast import ACCURACY
from luckreport.inference.verdict import Verdict, verdict
from luckreport.numerics.arrays import Array
from luckreport.report.blocks import Block, Blocks, Explorer, Inline, Section, paragraph, plain
from luckreport.report.context import TONES, ReportContext, estimate_text
from luckreport.report.findings.estimates import subject
from luckreport.report.findings.lifetimes import has_unknown_shape
from luckreport.wording import amounts, phrases, rounding

_MARKS: dict[str, str] = {Verdict.MET: "✓", Verdict.NOT_MET: "✕", Verdict.UNDECIDED: "?"}


def _words(ctx: ReportContext, key: str, /, **slots: Inline) -> str:
    return plain(ctx.say(f"explorer.{key}", **slots))


def _dial(ctx: ReportContext, dial: Dial) -> dict[str, Any]:
    units = {"strength": amounts.Amounts(ctx.family.size_noun), "guess": ctx.guesses.amounts}
    written = units.get(dial.kind, amounts.PERCENT)
    return {
        "label": _words(ctx, f"dial.{dial.kind}"),
        "values": [written.brief(value, np.ptp(dial.values)) for value in dial.values],
    }


def _decision(ctx: ReportContext, decision: Decision, bounds: Array) -> dict[str, Any]:
    threshold, texts = decision.rule.threshold, []
    name = ctx.scenario.label("contrasts" if decision.arm else "questions", decision.name)
    verdicts = verdict(bounds[0], bounds[1], threshold).tolist()
    accuracy, needed = ACCURACY if decision.arm else rounding.FULL_ACCURACY, rounding.exact(threshold or 0)
    for (lower, upper), outcome in zip(bounds.T.tolist(), verdicts, strict=True):
        probability = rounding.probability(lower, upper, threshold, accuracy)
        slots = {"probability": probability, "threshold": needed, "verdict": phrases.VERDICTS[outcome]}
        texts.append(_words(ctx, "with_rule" if outcome else "without_rule", **slots))
    legend = "map_with_undecided" if Verdict.UNDECIDED in verdicts else "map_of_verdict"
    return {
        "label": _words(ctx, "other_arm", name=name) if decision.arm else name,
        "texts": texts,
        "tones": [TONES.get(outcome, "") for outcome in verdicts],
        "marks": [_MARKS.get(outcome, "") for outcome in verdicts],
        "legend": _words(ctx, legend, name=name) if threshold else "",
    }


def _surprise(ctx: ReportContext, sweep: Sweep) -> dict[str, Any]:
    alpha = ctx.scenario.alpha
    surprised = sweep.tail[1] < alpha
    chances = (rounding.tail(lower, upper, alpha) for lower, upper in sweep.tail.T)
    keys = np.select([surprised, np.isnan(sweep.tail[1])], ["surprised", "untested"], "unsurprised").tolist()
    return {
        "label": _words(ctx, "surprise"),
        "texts": [_words(ctx, key, chance=chance) for key, chance in zip(keys, chances, strict=True)],
        "tones": np.where(surprised, "warn", "").tolist(),
        "marks": np.where(surprised, "!", "").tolist(),
        "legend": _words(ctx, "map_of_surprise"),
    }


def _bars(sweep: Sweep) -> list[list[float]]:
    """Per cell, where the interval and the estimate lie on an axis that all cells share, in percent."""
    ends = np.array([sweep.interval[0], *sweep.mean, sweep.interval[1]])
    finite = ends[np.isfinite(ends)]
    if not finite.size or not np.ptp(finite):
        return []
    bars: list[list[float]] = (
        np.nan_to_num(100 * (ends - finite.min()) / np.ptp(finite)).clip(0, 100).round(1).T.tolist()
    )
    return bars


def _view(ctx: ReportContext, sweep: Sweep) -> dict[str, Any]:
    row, categories = sweep.place
    what = subject(ctx, categories)
    widths = sweep.interval[1] - sweep.interval[0]
    estimates = [
        estimate_text(ctx.amounts, ends[0], ends[1], width)
        for ends, width in zip(sweep.mean.T, widths, strict=True)
    ]
    readings = [
        {"label": _words(ctx, "estimate", what=what), "texts": estimates},
        {"label": _words(ctx, "interval"), "texts": [ctx.amounts.span(*ends) for ends in sweep.interval.T]},
        *(_decision(ctx, decision, bounds) for decision, bounds in sweep.probabilities.items()),
        _surprise(ctx, sweep),
    ]
    mapped = next(reading for reading in readings if reading.get("legend"))
    legend = [mapped["legend"], _words(ctx, "used") if sweep.used else ""]
    if has_unknown_shape(ctx):
        legend.append(plain(ctx.say("lifetimes.shape.explorer", prior=ctx.prior_name(sweep.prior))))
    names = [phrases.row_name(ctx.study, row), *(ctx.scenario.categories[i] for i in categories)]
    key = f"view.{sweep.kind}" if ctx.is_only(row) and not categories else f"view.{sweep.kind}_for"
    return {
        "title": _words(ctx, key, prior=ctx.prior_name(sweep.prior), data=": ".join(names)),
        "dials": [_dial(ctx, dial) for dial in sweep.dials],
        "used": sweep.used,
        "readings": [
            {key: own[key] for key in ("label", "texts", "tones") if key in own} for own in readings
        ],
        "map": {"tones": mapped["tones"], "marks": mapped["marks"]},
        "legend": " ".join(filter(None, legend)),
        "bars": _bars(sweep),
    }


def blocks(ctx: ReportContext) -> Blocks:
    if views := [_view(ctx, sweep) for sweep in ctx.study.get(explorer.sweeps)]:
        content: list[Block] = [paragraph(ctx.say("explorer.about")), Explorer(views)]
        yield Section("Try your own prior", "explorer", content, screen_only=True)
