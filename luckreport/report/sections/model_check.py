"""Whether the family fits the observations. This is apart from any conflict with a prior."""

from luckreport.analysis import checks
from luckreport.datasets.observations import CHECKED_GROUPS
from luckreport.families import BaseFamily
from luckreport.inference.checks.misfit import FEWEST_ROWS, LEVEL, Misfit, Sign
from luckreport.report.blocks import Bullets, Heading, Run, paragraph, runs
from luckreport.report.context import ReportContext, Section
from luckreport.wording import phrases, rounding

_LISTED = 30


def _cause(family: BaseFamily, sign: Sign) -> str:
    known = " and ".join(family.known)
    contradicts = f", which contradicts the known {known}" if known else ""
    expected = f"the known {known}" if known else "a constant failure rate"
    match sign:
        case Sign.WIDER:
            return f"the data vary more than it allows{contradicts}, so the intervals are too narrow"
        case Sign.NARROWER:
            return f"the data vary less than it allows{contradicts}"
        case Sign.LATER:
            return f"failures come later in life than {expected} gives" + (
                "" if known else ", as in wear-out"
            )
        case Sign.EARLIER:
            return f"failures come earlier in life than {expected} gives, as when some units are weak"
        case Sign.SHAPE:
            return "the data's distribution has another shape"
        case Sign.UNCLEAR:
            return "the groups depart from it in different ways"


def _sentence(ctx: ReportContext, check: checks.Check, result: Misfit) -> str:
    parts = []
    if (groups := check.rows.group_sizes) is not None:
        which = (
            f"all {len(groups)}" if result.groups == len(groups) else f"{result.groups} of the {len(groups)}"
        )
        parts.append(f"One check covers {which} groups, each with its own parameter.")
    if ctx.family.discrete and result.groups == 1 and groups is None:
        ratio = rounding.exact(result.variance_ratio, 2 if abs(result.variance_ratio - 1) > 0.1 else 4)
        parts.append(f"The counts' variance is {ratio} times what the model implies.")
    p = rounding.p_value(result.p, result.least_p)
    if result.p >= LEVEL:
        parts.append(f"There is no clear sign of misfit ({p}).")
    else:
        parts.append(f"The {ctx.family.name} family fits badly ({p}): {_cause(ctx.family, result.sign)}.")
    return " ".join(parts)


def section(ctx: ReportContext) -> Section:
    study = ctx.study
    if not study.rows.pooled:
        return
    yield Heading("Model check", "model-check")
    needs = (
        f"A check takes at least {FEWEST_ROWS} counts or uncensored measurements in a dataset or group, with "
        f"enough different values, and at most {CHECKED_GROUPS} groups. Summaries and single outcomes in "
        "categories cannot show a misfit, nor can values that pile up at some points, as when some are "
        "rounded more than others."
    )
    every = study.get(checks.model_checks)
    made = [(check, check.result) for check in every if check.result]
    if not made:
        yield paragraph(f"The fit of the family was not checked. {needs}")
        return
    text = (
        "This asks whether the family describes the observations. No prior enters the test, so a misfit is "
        "not prior-data conflict, and no prior can repair it. Where the family is right, "
        f"{'the check' if len(made) == 1 else f'each of these {len(made):,} checks'} still finds a misfit "
        f"up to about {rounding.percent(LEVEL)} of the time, and small samples can hide a real one."
    )
    if len(made) > _LISTED:
        made = sorted(made, key=lambda pair: pair[1].p)[:_LISTED]
        text += f" These {_LISTED} have the smallest p-values; model_check.csv has them all."
    yield paragraph(text)
    yield Bullets(
        [
            runs(
                Run(f"{phrases.data_name(study, check.row)}.", bold=True), f" {_sentence(ctx, check, result)}"
            )
            for check, result in made
        ]
    )
    summarised = [
        row for name, row in study.rows.pooled.items() if not ctx.scenario.datasets[name].observations
    ]
    if unchecked := sorted([*summarised, *(check.row for check in every if not check.result)]):
        yield paragraph(
            f"Not checked: {phrases.listing([phrases.data_name(study, row) for row in unchecked])}. {needs}"
        )
    caption = (
        "The observed distribution function, allowing for censoring. Coloured lines bound each prior's "
        "posterior predictive one. The shading adds rounding and sampling error: at each value, it holds "
        f"about {rounding.percent(checks.SAMPLE_LEVEL)} or more of the samples that the prediction would "
        "give. A curve that leaves it suggests misfit, or a prior that pulls the prediction away from the "
        "data (predictive_check.csv)."
    )
    yield from ctx.figure("model_check", "Observed and predicted distribution functions", caption)
