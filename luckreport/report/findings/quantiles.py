"""The finding on a predictive quantile, such as a stock of spares."""

import numpy as np
from numpy.typing import ArrayLike

from luckreport.families import BaseFamily
from luckreport.numerics.arrays import Array, array
from luckreport.report.blocks import Finding, Text, joined, plain, runs
from luckreport.report.context import Context, ReportContext
from luckreport.report.events import category_names
from luckreport.wording import amounts, phrases, rounding

_MOST_ROWS = 3


def future_words(ctx: ReportContext, name: str) -> Text:
    asked = ctx.scenario.quantiles[name]
    future = phrases.future(ctx.scenario, asked.size)
    if categories := category_names(ctx, asked.categories):
        sample = phrases.next_sample(ctx.scenario, asked.size)
        return ctx.say("lifetimes.quantile.category", sample=sample, categories=categories)
    return runs(future)


def _ends(ctx: ReportContext, name: str) -> Array:
    """Over all priors, as (2, rows)."""
    by_prior = array([ctx.study.quantiles[prior, name].ends for prior in ctx.scenario.priors])
    return array([np.fmin.reduce(by_prior[:, 0]), np.fmax.reduce(by_prior[:, 1])])


class Guarantee:
    """A quantile's end that is safe under every prior: the upper, unless the quantile is a low one."""

    def __init__(self, family: BaseFamily, share: float, ends: Array) -> None:
        """`ends` has the shape (2, rows)."""
        self._family, self.is_low = family, share < 0.5
        self.chance, self._values = (1 - share, ends[0]) if self.is_low else (share, ends[1])

    def worst_first(self, rows: ArrayLike) -> Array:
        values = self._values[np.asarray(rows)]
        return np.asarray(np.asarray(rows)[np.argsort(values if self.is_low else -values, kind="stable")])

    def value(self, row: int) -> str:
        if self._family.discrete:
            return amounts.PLAIN.exact(self._values[row])
        written = amounts.Amounts(amounts.unit_of(self._family, 1))
        return (written.down if self.is_low else written.up)(self._values[row])

    def words(self, ctx: Context, row: int) -> Text:
        """Such as "at most 12"."""
        key = "at_most" if not self.is_low else "at_least" if self._family.discrete else "above"
        return ctx.say(f"lifetimes.quantile.{key}", value=self.value(row))


def _guarantee(ctx: ReportContext, name: str) -> Guarantee:
    return Guarantee(ctx.family, ctx.scenario.quantiles[name].share, _ends(ctx, name))


def _row_sentences(ctx: ReportContext, name: str, row: int) -> Text:
    rows, safe, (lower, upper) = ctx.study.rows, _guarantee(ctx, name), _ends(ctx, name)[:, row]
    if np.isnan(lower):
        return ctx.say("lifetimes.quantile.improper")
    priors = rows.priors_of(row)
    improper = [prior for prior in priors if np.isnan(ctx.study.quantiles[prior, name].lower[row])]
    proper = [prior for prior in priors if prior not in improper]
    is_single = len(proper) == 1 and ctx.scenario.priors[proper[0]].is_single
    said = [
        ctx.say(
            f"lifetimes.quantile.{'single' if is_single else 'answer'}",
            share=rounding.percent(safe.chance),
            future=future_words(ctx, name),
            bound=safe.words(ctx, row),
        )
    ]
    if not rounding.is_point(lower, upper):
        written = amounts.Amounts(amounts.unit_of(ctx.family, 1))
        span = (
            amounts.PLAIN.stated(lower, upper) if ctx.family.discrete else written.span(lower, upper, np.inf)
        )
        share = rounding.percent(ctx.scenario.quantiles[name].share)
        said.append(ctx.say("lifetimes.quantile.range", share=share, range=span))
    if improper:
        said.append(ctx.say("estimates.some_improper", priors=ctx.prior_names(improper)))
    return joined(said)


def _worst_group(ctx: ReportContext, name: str, dataset: str) -> Text:
    """If it is worse than what the summary gives for its dataset."""
    rows, safe = ctx.study.rows, _guarantee(ctx, name)
    told = int(safe.worst_first([row for row in rows.leading if rows.dataset[row] == dataset])[0])
    worst = int(safe.worst_first([told, *rows.groups[dataset]])[0])
    if safe.value(worst) == safe.value(told):
        return []
    said = ctx.say("lifetimes.quantile.group", group=ctx.group_names([worst]), bound=safe.words(ctx, worst))
    return ctx.say("common.about", name=ctx.named("datasets", dataset), text=said)


def _told_rows(ctx: ReportContext, name: str) -> list[int]:
    """The worst few, and one without an answer if there is any, in their own order."""
    rows = _guarantee(ctx, name).worst_first(ctx.study.rows.reported)
    is_improper = np.isnan(_ends(ctx, name)[0, rows])
    return sorted([*rows[~is_improper][:_MOST_ROWS].tolist(), *rows[is_improper][:1].tolist()])


def quantile_finding(ctx: ReportContext, name: str) -> Finding:
    paragraphs = [ctx.about(row, _row_sentences(ctx, name, row)) for row in _told_rows(ctx, name)]
    if more := len(ctx.study.rows.reported) - len(paragraphs):
        paragraphs.append(ctx.say("lifetimes.quantile.more", count=f"{more:,}"))
    of_groups = (_worst_group(ctx, name, dataset) for dataset in ctx.study.rows.groups)
    return Finding(ctx.scenario.label("questions", name), [*paragraphs, *filter(None, of_groups)])


def quantile_headline(ctx: ReportContext, name: str) -> Finding:
    """For the index and the comparisons: the answer for the worst of the datasets."""
    safe = _guarantee(ctx, name)
    row = int(safe.worst_first(ctx.study.rows.reported)[0])
    said = ctx.say("lifetimes.quantile.improper")
    if not np.isnan(_ends(ctx, name)[0, row]):
        key = "brief" if ctx.is_only(row) else "brief_of_data"
        slots = {"bound": plain(safe.words(ctx, row)), "share": rounding.percent(safe.chance)}
        said = ctx.say(f"lifetimes.quantile.{key}", data=plain([ctx.row_name(row)]), **slots)
    return Finding(ctx.scenario.label("questions", name), [said])
