"""How a design's chances, sizes and outcomes are written."""

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.inference.designs.outcomes import Sizes
from luckreport.inference.designs.performance import VerdictRange
from luckreport.inference.designs.recommend import Recommendation
from luckreport.report.context import ReportContext
from luckreport.wording import phrases, rounding

_ACCURACY = 1e-12  # of sums that leave out the least likely outcomes


def chance(lower: float, upper: float | None = None, limit: float | None = None) -> str:
    """A chance or a range of them. One above `limit` gets the digits that show it."""
    highest = lower if upper is None else upper
    if highest == 0:
        return "0"
    if limit is not None and limit * (1 + 1e-7) < highest < limit + 1e-4:
        return rounding.up(highest, 100 * (highest - limit))
    return rounding.probability(lower, upper, accuracy=_ACCURACY)


def typed(value: float) -> str:
    """An input in full, unless it is a fraction such as 7/17."""
    return rounding.exact(value, 12 if value == float(f"{value:.12g}") else 6)


def per_arm(values: tuple[float, ...]) -> str:
    return " vs ".join(map(typed, values))


def with_unit(ctx: ReportContext, sizes: str) -> str:
    return phrases.counted(1, ctx.family.n_words) if sizes == "1" else f"{sizes} {ctx.family.n_words}"


def found_sizes(ctx: ReportContext, advice: Recommendation, sizes: Sizes) -> str:
    """Sizes from the search. An exposure is rounded up, but never as far as one that fails."""
    if ctx.family.whole_n or not sizes[0] > 0:
        return " vs ".join(map(rounding.exact, sizes))
    search = advice.search
    room = np.nanmin([1.1, search.first_shortfall / search.n, search.first_breach / search.n]) - 1
    step = 10 ** np.floor(np.log10(min(1.0, sizes[0] * min(1e-3, room / 2))))
    factor = np.ceil(sizes[0] / step) * step / sizes[0]  # the same for both arms, which keeps the allocation
    return " vs ".join(rounding.exact(n * factor, 13) for n in sizes)


def searched_size(ctx: ReportContext, sizes: Sizes) -> str:
    numbers = (rounding.exact(n) if ctx.family.whole_n else rounding.down(n) for n in sizes)
    return with_unit(ctx, " vs ".join(numbers))


def count_words(ctx: ReportContext, count: float) -> str:
    """Such as "1 failure", or "a total count of 3"."""
    if not ctx.family.size_key:
        return f"a total count of {rounding.exact(count)}"
    plural = ctx.family.next_words.removeprefix("the number of ")
    singular = plural.removesuffix("es") if plural.endswith("sses") else plural.removesuffix("s")
    return f"{rounding.exact(count)} {singular if count == 1 else plural}"


def observed_mean(ctx: ReportContext, n: float, tau: float, outward: int = 0) -> str:
    """The mean of measurements, rounded up (1), down (-1) or to the nearest."""
    noise = float(ctx.family.component.standard_error(Sample.of(n, tau).without_prior()))
    return {1: rounding.up, -1: rounding.down, 0: rounding.number}[outward](tau / n, noise)


def region_words(ctx: ReportContext, n: float, region: VerdictRange) -> str:
    family, first, last = ctx.family, region.tau_from, region.tau_to
    opens, closes = first <= n * family.y_domain[0], last >= n * family.y_domain[1]
    if opens and closes:
        return "whatever is observed"
    if not family.discrete:
        ends = [] if opens else [f"at least {observed_mean(ctx, n, first, 1)}"]
        if not closes:
            ends.append(f"at most {observed_mean(ctx, n, last, -1)}")
        return f"with an observed {family.y_words} of {' and '.join(ends)}"
    if first == last:
        return (
            f"only with {count_words(ctx, first)}" if opens or closes else f"with {count_words(ctx, first)}"
        )
    if opens:
        return f"with at most {count_words(ctx, last)}"
    if closes:
        return f"with at least {count_words(ctx, first)}"
    return f"with from {rounding.exact(first)} up to {count_words(ctx, last)}"
