"""The finding on a design: the size that it needs, its risk and its power."""

import numpy as np

from luckreport.analysis import designs
from luckreport.analysis.designs import AtSize, Evaluation
from luckreport.figures.common import figure_name
from luckreport.inference.designs.drift import CONTROL_LEVEL
from luckreport.inference.designs.outcomes import Sizes
from luckreport.inference.designs.performance import Performance
from luckreport.inference.designs.recommend import Recommendation
from luckreport.inference.designs.sizes import Obstacle, Requirement, tolerant
from luckreport.report.blocks import Finding, Inline, Table, Text, joined
from luckreport.report.context import ReportContext
from luckreport.report.findings.design_words import (
    arms_of,
    found_words,
    listed_sizes,
    outcome_words,
    regions_words,
    rule_sentence,
    searched_size,
    truth_words,
)
from luckreport.report.findings.verdicts import with_gauge
from luckreport.report.language import listing
from luckreport.wording import rounding
from luckreport.wording.rounding import chance

_TRUTHS_IN_FINDING = 4
Sized = tuple[Sizes, Performance]


class DesignSentences:
    def __init__(self, ctx: ReportContext, name: str) -> None:
        self.ctx, self.design = ctx, ctx.scenario.designs[name]
        self.evaluation: Evaluation = ctx.study.get(designs.evaluations)[name]
        self.sized = [
            (entry.sizes, entry.performance) for entry in self.evaluation.listed if entry.performance
        ]
        self.with_risk = [entry for entry in self.sized if not np.isnan(entry[1].risk)]
        self._slots: dict[str, Inline] = {
            "limit": rounding.percent(self.design.alpha),
            "power": rounding.percent(self.design.power or 0),
            **arms_of(ctx, self.design),
        }

    def say(self, key: str, /, **slots: Inline) -> Text:
        return self.ctx.say(f"designs.{key}", **(self._slots | slots))

    def table(self, key: str, header: list[str], rows: list[list[Inline]], source: str, labels: int) -> Table:
        order = self.say("tables.two_arms") if self.design.contrast else []
        return self.ctx.table(joined([self.say(f"tables.{key}"), order]), header, rows, source, labels)

    @property
    def is_single(self) -> bool:
        """Whether the rule has one prior in each arm, and so never depends on the prior."""
        arms = (
            arm for name in self.design.contrasts for arm in self.ctx.scenario.contrasts[name].arms.values()
        )
        names = [arm.prior for arm in arms] or [self.design.prior]
        return all(self.ctx.scenario.priors[name].is_single for name in names)

    def risk(self, value: float) -> str:
        return chance(value, limit=self.design.alpha)

    def is_above_limit(self, risk: float) -> bool:
        return risk > tolerant(Requirement(0.0, self.design.alpha), self.design.family).alpha

    # At the listed sizes

    def _where(self, operating: Performance) -> Text:
        """The truth at which the largest type I error occurs."""
        written, at = self.ctx.amounts, operating.risk_at
        if operating.drift:
            listed = any(truth[1] == at for truth in self.design.truths)
            value = (
                written.brief(at)
                if listed
                else written.number(at, np.ptp(operating.drift.controls) or np.inf)
            )
            return self.say("where.control", value=value)
        if self.ctx.scenario.questions[self.design.question].size is None:
            return self.say("where.boundary", value=written.brief(at))
        return self.say("where.future", value=written.brief(at))

    def _at_planned_control(self, operating: Performance) -> Text:
        """With the control at the first listed truth, unless that is where the risk is largest."""
        if not (operating.drift and self.design.truths):
            return []
        if (control := self.design.truths[0][-1]) == operating.risk_at:
            return []
        risk = operating.drift.risks[operating.drift.controls == control][0]
        if np.isnan(risk) or self.risk(risk) == self.risk(operating.risk):
            return []
        return self.say("risk.planned", risk=self.risk(risk), value=self.ctx.amounts.exact(control))

    def riskiest(self) -> Sized | None:
        return max(self.with_risk, key=lambda entry: entry[1].risk, default=None)

    def _risk_sentences(self) -> Text:
        if not (riskiest := self.riskiest()):
            return self.say("risk.undefined_two_arms" if self.design.contrast else "risk.undefined")
        sizes, operating = riskiest
        several, size = len(self.with_risk) > 1, self.ctx.size(listed_sizes(sizes))
        can_be_met = any(stage.ranges(met=True) for _, other in self.with_risk for stage in other.analyses)
        if self.design.given:
            return self.say(
                "given.risk", size=size, risk=chance(operating.risk), where=self._where(operating)
            )
        if operating.risk == 0 and not can_be_met:
            return self.say("risk.never_met_at_any" if several else "risk.never_met", size=size)
        key = "largest" if several else "reaches" if operating.drift else "is"
        said = self.say(
            f"risk.{key}", size=size, risk=self.risk(operating.risk), where=self._where(operating)
        )
        above = self.say("risk.above_limit") if self.is_above_limit(operating.risk) else []
        return joined([said, above, self._at_planned_control(operating)])

    def controls_searched(self) -> Text:
        """The control truths over which a two-arm type I error was taken."""
        riskiest = self.riskiest()
        if not riskiest or not riskiest[1].drift or self.design.given:
            return []
        if (span := riskiest[1].drift.range) is None:
            return self.say("controls.listed" if self.design.truths else "controls.expected")
        ends, share = self.ctx.amounts.span(span.lower, span.upper), rounding.percent(CONTROL_LEVEL)
        key = ("part" if span.cut else "whole") + ("" if self.design.truths else "_alone")
        return self.say(f"controls.{key}", range=ends, share=share)

    def _power_sentence(self, sizes: Sizes, operating: Performance) -> Text:
        holds = self.evaluation.event_true
        powers, truths = operating.verdicts.met[holds], self.evaluation.truths[holds]
        if not len(powers):
            return []
        ends = {"least": int(powers.argmin()), "most": int(powers.argmax())}
        slots: dict[str, Inline] = {"size": self.ctx.size(listed_sizes(sizes))}
        for end, at in ends.items():
            slots[end] = chance(powers[at], limit=self.design.power)
            slots[f"{end}_at"] = truth_words(self.ctx, self.design, tuple(truths[at]))
        kind = "conditional" if self.design.given else "power"
        return self.say(f"{kind}.one" if ends["least"] == ends["most"] else f"{kind}.several", **slots)

    def _no_verdict_sentence(self, listed: list[AtSize]) -> Text:
        sizes = [self.ctx.size(listed_sizes(entry.sizes)) for entry in listed if entry.performance is None]
        return self.say("no_verdict", sizes=listing(sizes, word="or")) if sizes else []

    def _looks_sentences(self, operating: Performance) -> Text:
        design, sizes = self.design, [listed_sizes(look) for look in self.design.looks]
        if not (design.efficacy or design.futility):
            return []
        if design.contrast or len(sizes) > 4:
            said = [self.say("looks.counted" if len(sizes) > 1 else "looks.single", count=str(len(sizes)))]
        else:
            said = [
                self.say("looks.listed", sizes=listing([*sizes[:-1], self.ctx.size(sizes[-1])], word="or"))
            ]
        if design.truths:
            ends = {"least": int(operating.expected_n.argmin()), "most": int(operating.expected_n.argmax())}
            slots: dict[str, Inline] = {}
            for end, at in ends.items():
                slots[end] = self.ctx.size(rounding.number(operating.expected_n[at]))
                slots[f"{end}_at"] = truth_words(self.ctx, design, design.truths[at])
            key = "one" if ends["least"] == ends["most"] else "several"
            said.append(self.say(f"looks.expected.{key}{'_in_all' if design.contrast else ''}", **slots))
        return joined(said)

    def drawn_from(self) -> Text:
        names = [self.ctx.prior_name(prior) for prior in self.design.assurance]
        return (
            self.say("assurance.two_priors", first=names[0], second=names[1])
            if self.design.contrast
            else names
        )

    def assurance_sentence(self) -> Text:
        if not (largest := self.evaluation.largest) or largest.assurance is None:
            return []
        size = self.ctx.size(listed_sizes(largest.final.sizes))
        key = "given" if self.design.given else "before"
        return self.say(
            f"assurance.{key}", size=size, chance=chance(*largest.assurance), priors=self.drawn_from()
        )

    def given_sentence(self) -> Text:
        rows = [self.ctx.study.rows.of(*data) for data in self.design.given]
        return self.say("given.data", data=listing([self.ctx.row_name(row) for row in rows])) if rows else []

    def at_listed_sizes(self) -> Text:
        said = [self._no_verdict_sentence(self.evaluation.listed)]
        if largest := self.evaluation.largest:
            risk, power = self._risk_sentences(), self._power_sentence(largest.final.sizes, largest)
            said += [power, risk] if self.design.given else [risk, power]
            said.append(self._looks_sentences(largest))
        if self.design.power and not self.evaluation.recommended:
            said.append(self.say("size.no_true_event"))
        return joined(said)

    # The size for a power

    def _rule_at(self, advice: Recommendation) -> Text:
        if not (advice.met and advice.sizes[0] and advice.performance):
            return []
        outcomes = regions_words(self.ctx, advice.performance.final, advice.met)
        if self.design.question:
            return self.say("size.rule", outcomes=outcomes)
        control = outcome_words(self.ctx, advice.sizes[1], advice.met[0].tau_b)
        return self.say("size.rule_two_arms", outcomes=outcomes, control=control)

    def _power_alone(self, advice: Recommendation) -> dict[str, Inline]:
        return {
            "smaller": found_words(self.ctx, advice, advice.for_power),
            "its_risk": self.risk(advice.search.risk_for_power),
        }

    def _larger_sizes(self, advice: Recommendation) -> list[Text]:
        """What rounding the size up does to the power, and to the risk."""
        ctx, search = self.ctx, advice.search
        if search.n_stable == search.n:
            key = "stable"
        else:
            key = "never_stable" if np.isnan(search.n_stable) else "later"
        stable = found_words(ctx, advice, advice.stable)
        said = [self.say(f"larger.{key}", stable=stable, largest=searched_size(ctx, advice.largest))]
        if not np.isnan(search.first_breach):
            key = "breach" if ctx.family.whole_n else "breach_about"
            said.append(self.say(f"larger.{key}", size=found_words(ctx, advice, advice.first_breach)))
        elif search.searched_to < search.largest:
            said.append(self.say("larger.unchecked", size=searched_size(ctx, advice.searched_to)))
        return said

    def _no_size(self, truth: Text, advice: Recommendation) -> Text:
        largest = searched_size(self.ctx, advice.searched_to)
        if advice.search.obstacle is Obstacle.POWER:
            return self.say("size.no_power", largest=largest, truth=truth)
        said = self.say("size.too_risky", largest=largest, truth=truth, **self._power_alone(advice))
        about_future = (
            self.design.question and self.ctx.scenario.questions[self.design.question].size is not None
        )
        return joined([said, self.say("size.about_future") if about_future else []])

    def needed_size(self, truth: tuple[float, ...], advice: Recommendation) -> Text:
        at = truth_words(self.ctx, self.design, truth)
        if np.isnan(advice.search.n) or advice.search.obstacle is Obstacle.POWER:
            return self._no_size(at, advice)
        if np.isnan(advice.risk):
            key = "without_risk"
        else:
            key = "within_limit" if self.design.alpha < 1 else "any_risk"
        size, risk = found_words(self.ctx, advice, advice.sizes), self.risk(np.nan_to_num(advice.risk))
        said = [self.say(f"size.{key}", size=size, truth=at, risk=risk), self._rule_at(advice)]
        operating = advice.performance
        if operating and operating.drift and self.is_above_limit(operating.risk):
            said.append(self.say("size.drift", risk=self.risk(operating.risk), where=self._where(operating)))
        if advice.search.obstacle is Obstacle.ALPHA:
            said.append(self.say("size.limit_decided", **self._power_alone(advice)))
        return joined([*said, *self._larger_sizes(advice)])

    def other_size(self, truth: tuple[float, ...], advice: Recommendation) -> Text:
        """In brief. A size that is quoted must not be rounded up unchecked, so it says where that fails."""
        ctx, search, at = self.ctx, advice.search, truth_words(self.ctx, self.design, truth)
        if np.isnan(search.n):
            return self.say("other.none", truth=at)
        details = [] if np.isnan(advice.risk) else [self.say("other.risk", risk=self.risk(advice.risk))]
        if search.n_stable > search.n:
            details.append(self.say("other.stable", size=found_words(ctx, advice, advice.stable)))
        if not np.isnan(search.first_breach):
            details.append(self.say("other.breach", size=found_words(ctx, advice, advice.first_breach)))
        size = found_words(ctx, advice, advice.sizes)
        return self.say(
            "other.with_details" if details else "other.size",
            truth=at,
            size=size,
            details=joined(details, "; "),
        )


def design_finding(ctx: ReportContext, name: str) -> Finding:
    """The size needed for the first truth, those for the others in brief, and then the listed sizes."""
    sentences = DesignSentences(ctx, name)
    recommended, paragraphs = list(sentences.evaluation.recommended.items()), []
    if recommended:
        paragraphs.append(sentences.needed_size(*recommended[0]))
    if others := [sentences.other_size(*entry) for entry in recommended[1:_TRUTHS_IN_FINDING]]:
        paragraphs.append(joined(others))
    design = sentences.design
    paragraphs.append(joined([sentences.assurance_sentence(), sentences.given_sentence()]))
    riskiest = None if design.given else sentences.riskiest()
    too_risky = bool(riskiest and sentences.is_above_limit(riskiest[1].risk))
    lead = []
    if riskiest and riskiest[1].risk > 0 and not recommended and sentences.design.alpha < 1:
        lead = sentences.say("lead.above_limit" if too_risky else "lead.within_limit")
    paragraphs.append(joined([lead, sentences.at_listed_sizes()]))
    said = [sentences.say("terms.conditional" if design.given else "terms.power")] if design.truths else []
    if len(design.questions + design.contrasts) > 1:
        leading = ctx.named("questions" if design.questions else "contrasts", design.leading)
        said.append(sentences.say("terms.risk_of_leading", name=leading))
    elif not design.given:
        said.append(sentences.say("terms.risk" if design.truths else "terms.risk_alone"))
    paragraphs.append(joined([rule_sentence(ctx, design), *said]))
    has_no_size = any(np.isnan(advice.search.n) for _, advice in recommended[:1])
    tone = "warn" if has_no_size or (too_risky and not recommended) else ""
    finding = Finding(ctx.scenario.label("designs", name), [text for text in paragraphs if text], tone)
    return with_gauge(ctx, finding, figure_name("plan", name), "designs.gauge")
