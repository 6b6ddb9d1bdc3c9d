"""Whether the family fits the observations. This is apart from any conflict with a prior."""

from luckreport.analysis import checks
from luckreport.inference.misfit import LEVEL, Misfit
from luckreport.report.blocks import Bullets, Heading, Run, paragraph, runs
from luckreport.report.material import Material, Section
from luckreport.wording import phrases, rounding


def _sentence(m: Material, found: Misfit) -> str:
    spread, p = found.spread, "p < 0.01" if found.p < 0.01 else f"p = {found.p:.2f}"
    ratio = (
        f"Their variance is {rounding.exact(spread.ratio, 2)} times what the model implies. "
        if spread
        else ""
    )
    if found.p >= LEVEL:
        return f"{ratio}There is no clear sign of misfit ({p})."
    if spread and 2 * min(spread.p_more, spread.p_less) < LEVEL:
        more = spread.ratio > 1
        cause = (
            "they are "
            f"{'overdispersed, so the intervals are too narrow' if more else 'less variable than it allows'}"
        )
        if known := " and ".join(m.family.known):
            cause += f", which contradicts the known {known}"
    else:
        cause = "their distribution has another shape"
    return f"{ratio}The {m.family.name} family fits badly ({p}): {cause}."


def section(m: Material) -> Section:
    found = [(row, fit) for row, _, fit in m.study.get(checks.model_checks) if fit]
    if not m.study.pooled:
        return
    yield Heading("Model check", "model-check")
    if not found:
        yield paragraph(
            "The fit of the family cannot be checked here. That takes at least five rows of measurements "
            "or counts (censored ones aside), in at most four groups; summaries and single outcomes in "
            "categories cannot show a misfit."
        )
        return
    yield paragraph(
        "This asks whether the family describes the observations. No prior enters the test, so a misfit is "
        "not prior-data conflict, and no prior can repair it."
    )
    yield Bullets(
        [
            runs(Run(f"{phrases.row_name(m.study, row)}.", bold=True), f" {_sentence(m, fit)}")
            for row, fit in found[:30]
        ]
    )
    caption = (
        "The observed distribution function, allowing for censoring, against each posterior predictive "
        "band. Steps far from the bands suggest misfit (predictive_check.csv)."
    )
    yield from m.figure("model_check", "Observed and predicted distribution functions", caption)
