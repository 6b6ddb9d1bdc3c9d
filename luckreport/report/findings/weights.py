"""What the data did to the weight of a robust prior's borrowed part."""

import numpy as np

from luckreport.analysis import weights
from luckreport.analysis.fit import Fit
from luckreport.report.blocks import Text
from luckreport.report.context import ReportContext
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.search.bounds import Bounds
from luckreport.wording import amounts, rounding

_NEGLIGIBLE = 1e-3


def borrowed_weight(vague: Bounds, as_stated: bool = False) -> str:
    """In percent, and rounded outward."""
    lower, upper = 1 - float(vague.upper), 1 - float(vague.lower)
    if as_stated:
        return amounts.PERCENT.stated(lower, upper)
    if upper < _NEGLIGIBLE:
        return f"less than {rounding.percent(_NEGLIGIBLE)}"
    return amounts.PERCENT.span(lower if lower >= _NEGLIGIBLE else 0, upper, 1)


def weight_sentence(ctx: ReportContext, fit: Fit, row: int) -> Text:
    """Even a part that the data contradict can gain weight, if the vague part foresaw them still less."""
    if not (vague := fit.vague_weight):
        return []
    before, after = vague.take(BEFORE_DATA), vague.take(row)
    whose = ctx.say("conflict.weight.studies" if fit.prior.studies else "conflict.weight.part")
    movable = ~np.isin(before.ends, (0, 1))
    if not movable.any():
        if before.lower == before.upper:
            return []
        return ctx.say(
            "conflict.weight.even", whose=whose, after=borrowed_weight(weights.from_even(fit, row))
        )
    gains = (after.ends - before.ends)[movable]
    key = "fell" if (gains > 0).all() else "rose" if (gains < 0).all() else "moved"
    form = (
        "point" if rounding.is_point(after.lower, after.upper) and before.lower == before.upper else "range"
    )
    slots = {"before": borrowed_weight(before, as_stated=True), "after": borrowed_weight(after)}
    return ctx.say(f"conflict.weight.{form}.{key}", whose=whose, **slots)
