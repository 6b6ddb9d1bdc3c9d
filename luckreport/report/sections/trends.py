"""Whether counts rise or fall along their rows."""

import numpy as np

from luckreport.analysis import trends
from luckreport.report.blocks import Blocks, Inline, joined, section
from luckreport.report.context import ReportContext
from luckreport.wording import rounding

_GROUPS = 10  # of each dataset: those with the smallest p


def blocks(ctx: ReportContext) -> Blocks:
    tests, rows = ctx.study.get(trends.trends), list[list[Inline]]()
    for name, groups, z, p in tests:
        for place in [0, *1 + np.argsort(p[1:], kind="stable")[:_GROUPS]]:
            group = groups[place] or ("All together" if len(groups) > 1 else "")
            chance = "too few data" if np.isnan(p[place]) else rounding.p_value(p[place], 0)
            rows.append([ctx.scenario.label("datasets", name), group, rounding.number(z[place]), chance])
    caption = [ctx.say("lifetimes.trend.table")]
    if any(len(test.group) > 1 for test in tests):
        caption.append(ctx.say("lifetimes.trend.pooled", count=str(_GROUPS)))
    if rows:
        table = ctx.table(joined(caption), ["Data", "Group", "z", "Two-sided test"], rows, "trend")
        yield from section("Is there a trend?", "trend", [table])
