"""The questions of an ordinary scenario whose priors name columns. Each group has its own answer."""

import numpy as np

from luckreport.analysis.shown import telling
from luckreport.inference.verdict import Verdict, verdict
from luckreport.report.answers import Answer
from luckreport.report.blocks import Blocks, Finding, Inline, Table, joined, plain, section
from luckreport.report.context import MOST_ROWS, graded, worst_tone
from luckreport.report.events import question_event
from luckreport.report.findings.quantiles import Guarantee
from luckreport.report.language import label, listing
from luckreport.report.plant.context import PlantContext
from luckreport.wording import phrases, rounding
from luckreport.wording import plant as words

_WORST_FIRST = (Verdict.NOT_MET, Verdict.UNDECIDED, Verdict.MET)


class Answers:
    """To one question, by group and across all of its priors."""

    def __init__(self, ctx: PlantContext, name: str) -> None:
        self._ctx, self._name = ctx, name
        self._asked, self._bounds = ctx.scenario.questions[name], ctx.estimates.answers[name]
        self._event = question_event(ctx.example, self._asked)
        by_group: dict[tuple[str, str], list[int]] = {}
        for place, own in enumerate(ctx.components):
            by_group.setdefault((own.dataset, own.group), []).append(place)
        self._places = list(by_group.values())
        starts = [places[0] for places in self._places]  # a group's priors stand together
        self._lower = np.minimum.reduceat(self._bounds[0], starts)
        self._upper = np.maximum.reduceat(self._bounds[1], starts)
        has_data = [bool(ctx.components[start].sample) for start in starts]
        self._verdicts = np.where(
            has_data, verdict(self._lower, self._upper, self._asked.threshold), Verdict.NONE
        )

    def _group(self, at: int) -> str:
        return words.group_of(self._ctx.scenario, self._ctx.components[self._places[at][0]])

    def _probability(self, at: int) -> str:
        return rounding.probability(self._lower[at], self._upper[at], self._asked.threshold)

    def finding(self) -> Finding:
        ctx, threshold = self._ctx, self._asked.threshold
        said = []
        if threshold:
            said.append(
                ctx.say("components.question.rule", event=self._event, threshold=rounding.exact(threshold))
            )
        for kind in _WORST_FIRST:
            if len(groups := np.flatnonzero(self._verdicts == kind)):
                names = listing([label(self._group(at)) for at in groups.tolist()], 6)
                counts = {"count": f"{len(groups):,}", "total": f"{len(self._places):,}"}
                said.append(ctx.say(f"components.question.{kind}", names=names, **counts))
        if not threshold and np.isfinite(self._lower).any():
            lowest, highest = int(np.nanargmin(self._lower)), int(np.nanargmax(self._upper))
            said.append(
                ctx.say(
                    "components.question.extremes",
                    event=self._event,
                    lowest=label(self._group(lowest)),
                    least=self._probability(lowest),
                    highest=label(self._group(highest)),
                    most=self._probability(highest),
                )
            )
        return Finding(
            ctx.scenario.label("questions", self._name), [joined(said)], worst_tone(self._verdicts)
        )

    def answers(self, most: int) -> list[Answer]:
        """Among them, one with each verdict."""
        found = []
        for at in telling(self._verdicts.tolist(), most):
            own = {place: self._ctx.components[place] for place in self._places[at]}
            first = own[self._places[at][0]]
            found.append(
                Answer(
                    label=self._ctx.scenario.label("questions", self._name),
                    event=self._event,
                    case=self._group(at),
                    needs_case=True,
                    probability=self._probability(at),
                    threshold=self._asked.threshold,
                    verdict=str(self._verdicts[at]),
                    claim=(self._asked.event, self._asked.size, ()),
                    data=(first.dataset, first.group),
                    by_prior={each.prior_name: tuple(self._bounds[:, place]) for place, each in own.items()},
                )
            )
        return found

    def section(self) -> Blocks:
        rows: list[list[Inline]] = [
            [answer.case, answer.probability, graded(answer.verdict)] for answer in self.answers(MOST_ROWS)
        ]
        key = "table" if len(rows) == len(self._places) else "table_of_some"
        caption = self._ctx.say(
            f"components.question.{key}", event=self._event, count=f"{len(self._places):,}"
        )
        table = self._ctx.table(caption, ["Group", "Probability", "Verdict"], rows, "probabilities", 1)
        anchor = f"question-{list(self._ctx.scenario.questions).index(self._name) + 1}"
        yield from section(self._ctx.scenario.label("questions", self._name), anchor, [table])


def quantile_finding(ctx: PlantContext, name: str) -> Finding:
    asked, ends = ctx.scenario.quantiles[name], ctx.estimates.quantiles[name]
    safe, said = Guarantee(ctx.example.family, asked.share, ends), []
    if len(proper := np.flatnonzero(~np.isnan(ends[0]))):
        worst, future = int(safe.worst_first(proper)[0]), phrases.future(ctx.example.scenario, asked.size)
        slots: dict[str, Inline] = {
            "bound": safe.words(ctx, worst),
            "group": ctx.name(worst),
            "future": future,
        }
        said.append(ctx.say("lifetimes.quantile.of_groups", share=rounding.percent(safe.chance), **slots))
    if improper := [ctx.name(place) for place in np.flatnonzero(np.isnan(ends[0])).tolist()]:
        said.append(ctx.say("questions.groups.unanswered", groups=listing(improper)))
    return Finding(ctx.scenario.label("questions", name), [joined(said)])


def _quantile_table(ctx: PlantContext, name: str) -> Table:
    asked, ends, example = ctx.scenario.quantiles[name], ctx.estimates.quantiles[name], ctx.example
    written = rounding.stated if example.family.discrete else rounding.span
    is_low = asked.share < 0.5
    caption = ctx.say(
        f"components.quantile.{'at_least' if is_low else 'at_most'}",
        name=ctx.named("questions", name),
        share=rounding.percent(1 - asked.share if is_low else asked.share),
        future=phrases.future(example.scenario, asked.size),
    )
    rows = [[ctx.name(place).text, written(*ends[:, place])] for place in range(len(ctx.components))]
    return ctx.table(caption, ["Group", "At least" if is_low else "At most"], rows, "quantiles", 1)


def quantiles_section(ctx: PlantContext) -> Blocks:
    tables = [_quantile_table(ctx, name) for name in ctx.scenario.quantiles]
    yield from section(plain(ctx.say("components.quantile.title")), "quantiles", tables)
