"""Which priors would change a verdict. Questions and contrasts share this.

Each limit is rounded towards the side on which its sentence is true.
"""

import math
from collections.abc import Callable

import numpy as np

from luckreport.analysis import tipping_points
from luckreport.analysis.tipping_points import TippingPoints
from luckreport.analysis.turns import Expectations, Reversal, Turns
from luckreport.analysis.updates import strength_of
from luckreport.inference.verdict import Verdict
from luckreport.priors.shape import ShapePriors
from luckreport.report.blocks import Inline, Text, joined
from luckreport.report.context import ReportContext
from luckreport.report.events import arm_names
from luckreport.report.language import listing, say
from luckreport.scenario.items import Contrast
from luckreport.wording import amounts, phrases, rounding
from luckreport.wording.amounts import Amounts


def _points(turns: Turns, written: Amounts) -> list[str]:
    gaps = [abs(value - other) for value in turns.values for other in turns.values if other != value]
    if written.is_percent:  # 99.996% is not 100%
        gaps += [1 - value for value in turns.values if 0.999 < value < 1]
    width = 10 * min(gaps, default=math.inf)
    return [
        (written.down if turns.holds_before(i) else written.up)(value, width)
        for i, value in enumerate(turns.values)
    ]


def _stretches(turns: Turns, written: Amounts) -> Text:
    """Such as "below 2 and between 10 and 30"."""
    points, parts = _points(turns, written), []
    for i in range(0 if turns.holds_at_first else 1, len(points) + 1, 2):
        if i == 0:
            parts.append(say("events.range.below", value=points[0]))
        elif i == len(points):
            parts.append(say("events.range.above", value=points[-1]))
        else:
            parts.append(say("events.range.between", lower=points[i - 1], upper=points[i]))
    return listing(parts, len(parts), "or")


class Tipping:
    """The sentences about one search."""

    def __init__(self, ctx: ReportContext, search: TippingPoints) -> None:
        self.ctx, self.search, decision = ctx, search, search.decision
        self.prior = ctx.study.fit(decision.prior, decision.categories).prior
        priors, prior = ctx.say("tipping.priors"), [ctx.prior_name(decision.prior)]
        if isinstance(rule := decision.rule, Contrast):
            arm = arm_names(ctx, rule)[decision.arm]
            priors = ctx.say("tipping.priors_of_arm", arm=arm)
            if rule.a.prior == rule.b.prior:
                prior = ctx.say("tipping.prior_in_one_arm", prior=prior, arm=arm)
        verdict = Verdict.NOT_MET if decision.follows_upper else Verdict.MET
        self._slots: dict[str, Inline] = {
            "prior": prior,
            "priors": priors,
            "verdict": phrases.VERDICTS[verdict],
        }

    def _say(self, key: str, /, **slots: Inline) -> Text:
        return self.ctx.say(f"tipping.{key}", **(self._slots | slots))

    def along(self, kind: str, turns: Turns, written: Amounts, **slots: Inline) -> Text:
        """`kind` is a table of five sentences, one for each way in which a verdict can turn."""
        if not turns.values:
            return self._say(f"{kind}.{'always' if turns.holds_at_first else 'never'}", **slots)
        if len(turns.values) > 1:
            return self._say(f"{kind}.stretches", stretches=_stretches(turns, written), **slots)
        side = "below" if turns.holds_at_first else "above"
        return self._say(f"{kind}.{side}", point=_points(turns, written)[0], **slots)

    def borrowing(self) -> Text:
        """Along the weight of a vague part, and along a discount."""
        searched = {"weight": self.search.weight, "discount": self.search.discount}
        return joined(self.along(kind, turns, amounts.PERCENT) for kind, turns in searched.items() if turns)

    def _strength(self, turns: Turns, among: Text, has_range: bool) -> Text:
        kind = "strength_of_several" if has_range else "strength"
        return self.along(kind, turns, Amounts(self.ctx.family.size_noun), among=among)

    def strength(self) -> Text:
        if not self.search.strength:
            return []
        y0 = self.prior.y0
        key = "any_guess" if y0 == self.ctx.family.y_domain else "same_guess"
        among = self._say(key, guess=self.ctx.guesses.between(y0))
        return self._strength(self.search.strength, among, y0.lower < y0.upper)

    def _guess(self, y0: float, write: Callable[[float, float], str]) -> str:
        """With the digits that tell it from the set's own best guesses."""
        guess, own = float(self.ctx.guesses.of(y0)), self.ctx.guesses.of(np.array(self.prior.y0))
        return write(guess, 10 * np.abs(own - guess).min())

    def _example(self, key: str, reversal: Reversal) -> Text:
        worth = self.ctx.size(rounding.number(strength_of(reversal.n0, self.prior)))
        if reversal.y0 in self.ctx.family.y_domain:  # a limit, which no prior can guess
            is_high = (reversal.y0 == self.ctx.family.y_domain[1]) == self.ctx.guesses.rising
            return self._say(key, worth=worth, guess=self._say("highest" if is_high else "lowest"))
        guess = self._guess(reversal.y0, self.ctx.guesses.amounts.number)
        return self._say(key, worth=worth, guess=self._say("value", guess=guess))

    def _limits(self, reversals: Expectations) -> Text:
        guesses = self.ctx.guesses
        below, above = (reversals.below, reversals.above)[:: 1 if guesses.rising else -1]
        limits = {}
        if below:
            limits["below"] = self._guess(below.y0, guesses.amounts.up)
        if above:
            limits["above"] = self._guess(above.y0, guesses.amounts.down)
        worth = self.ctx.size(rounding.stated(*self.prior.n0))
        return self._say(f"guess.{'_or_'.join(limits) or 'none'}", worth=worth, **limits)

    def guess(self) -> Text:
        """What best guess it takes, at the set's own strengths or else at greater ones."""
        search, said = self.search, []
        if search.expectation and search.expectation.within:
            return self._example("within", search.expectation.within)
        if search.any_expectation:
            return self._strength(search.any_expectation, self._say("any_guess"), has_range=True)
        if search.expectation:
            said.append(self._limits(search.expectation))
        if search.firmer:
            said.append(self._example("firmer", search.firmer))
        return joined(said)

    def _nearest(self) -> Text:
        """Of a range of strengths, the one at which a changed best guess first tells."""
        reversals, (weakest, firmest) = self.search.expectation, self.prior.n0
        sides = [each for each in (reversals.below, reversals.above) if each] if reversals else []
        if not sides or weakest == firmest:
            return []
        nearest = min(sides, key=lambda each: min(abs(each.y0 - end) for end in self.prior.y0))
        return self._say("nearest", worth=self.ctx.size(rounding.brief(strength_of(nearest.n0, self.prior))))

    def in_full(self) -> Text:
        return self.with_scope(joined([self.borrowing(), self.strength(), self.guess(), self._nearest()]))

    def with_scope(self, said: Text) -> Text:
        """Where a prior believes more than its best guess says: what is varied, and what is kept."""
        if not said:
            return said
        parts, has_guess = [said], self.search.strength or self.search.expectation
        if has_guess and not self.ctx.family.y_fixes_parameter:
            parts.append(self._say("guess_is_for", what=self.ctx.guesses.words))
        if isinstance(self.prior, ShapePriors):
            parts.append(self.ctx.say("lifetimes.shape.kept"))
        elif has_guess and self.prior.guessed_sd:
            parts.append(self._say("sd_kept"))
        return joined(parts)

    def in_brief(self) -> Text:
        """A turn along the strength is told if there is one, or if there is nothing else to tell."""
        turns_with_strength = self.search.strength and self.search.strength.values
        return (
            self.borrowing() or (turns_with_strength and self.strength()) or self.guess() or self.strength()
        )


def searches_of(ctx: ReportContext, name: str) -> list[Tipping]:
    return [
        Tipping(ctx, each) for each in ctx.study.get(tipping_points.searches) if each.decision.name == name
    ]


def _foremost(own: list[Tipping], most: int) -> Text:
    """Borrowing is what a reviewer asks about first."""
    said = [text for each in own if (text := each.borrowing())][:2]
    brief = joined(said or [text for each in own if (text := each.in_brief())][:most])
    return own[0].with_scope(brief) if own else brief


def of_question(ctx: ReportContext, name: str, row: int, verdict: str) -> Text:
    """From the prior that comes nearest to another verdict."""

    def nearness(each: Tipping) -> float:
        bounds = ctx.study.answers[each.search.decision.prior, name].take(row)
        return float(-bounds.upper if verdict == Verdict.NOT_MET else bounds.lower)

    own = [each for each in searches_of(ctx, name) if each.search.decision.row == row]
    return _foremost(
        sorted((each for each in own if each.search.decision.verdict == verdict), key=nearness), 1
    )


def of_contrast(ctx: ReportContext, name: str) -> Text:
    own = searches_of(ctx, name)
    said = _foremost(own, 2)
    if said and sum(bool(each.borrowing()) for each in own) != 1:
        return joined([ctx.say("tipping.one_arm_at_a_time"), said])
    return said
