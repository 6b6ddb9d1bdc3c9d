"""What the findings on questions and on contrasts share: the verdict, and the probability behind it."""

from collections.abc import Sequence

from luckreport.inference.verdict import Verdict
from luckreport.report.blocks import Finding, Text, plain
from luckreport.report.context import TONES, ReportContext
from luckreport.wording import rounding


def lead(ctx: ReportContext, verdict: str, is_single: bool, priors: Sequence[str] = ()) -> Text:
    """`is_single` says that just one prior was used. `priors` are named, if they are not all that were."""
    if verdict == Verdict.NONE:
        return []
    key = "single" if is_single else "several"
    if priors and set(priors) != set(ctx.scenario.priors):
        key = f"{key}_named"
    said = ctx.say(f"verdicts.{verdict}.{key}", priors=ctx.prior_names(priors))
    return [run._replace(tone=TONES[verdict]) for run in said]


def probability_sentence(
    ctx: ReportContext, probability: str, event: Text, threshold: float | None, has_data: bool
) -> Text:
    key = f"verdicts.{'after' if has_data else 'before'}.{'with_rule' if threshold else 'without_rule'}"
    return ctx.say(key, probability=probability, event=event, threshold=rounding.exact(threshold or 0))


def with_gauge(ctx: ReportContext, finding: Finding, figure: str, alt: str = "verdicts.gauge") -> Finding:
    finding.gauge, finding.alt = ctx.pictures.get(figure), plain(ctx.say(alt))
    return finding
