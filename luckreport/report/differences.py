"""How one scenario differs from a baseline, in inputs and in results, like for like.

Priors and datasets are matched by name. Two scenarios with one dataset each match whatever its name, as last
year's and this year's do. A prior that only one of them has is left out, or it would pass for a change.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from luckreport.inference.verdict import verdict, verdict_at_most
from luckreport.report.abstract import Abstract, Input, Line
from luckreport.report.answers import Answer
from luckreport.report.blocks import Finding, Inline, Text, joined, plain
from luckreport.report.context import estimate_text
from luckreport.report.language import label, listing, say
from luckreport.wording import phrases, rounding

_MOST = 4  # results of each kind


class Difference(NamedTuple):
    """An input, as the two scenarios have it. None where one lacks it."""

    name: Text
    before: Input | None
    after: Input | None


def _say(key: str, /, **slots: Inline) -> Text:
    return say(f"overviews.comparison.{key}", **slots)


def _names(abstract: Abstract, kind: str) -> list[str]:
    return [name for own, name in abstract.inputs if own == kind]


def _hull(ends: Sequence[tuple[float, float]]) -> tuple[float, float]:
    lowers, uppers = zip(*ends, strict=True)
    return float(np.fmin.reduce(lowers)), float(np.fmax.reduce(uppers))


class Pairing:
    def __init__(self, baseline: Abstract, other: Abstract) -> None:
        self.baseline, self.other = baseline, other
        self.priors = [name for name in _names(baseline, "prior") if name in _names(other, "prior")]
        self._one_dataset = all(len(_names(each, "dataset")) == 1 for each in (baseline, other))

    def _data(self, data: tuple[str, str]) -> tuple[str, str]:
        dataset, group = data
        return ("", group) if self._one_dataset else (dataset, group)

    def inputs(self) -> list[Difference]:
        """Those that differ."""
        before, after = (
            {
                ("data", "") if key[0] == "dataset" and self._one_dataset else key: own
                for key, own in each.inputs.items()
            }
            for each in (self.baseline, self.other)
        )
        found, same_model = [], before.get(("model", "")) == after.get(("model", ""))
        for key in before | after:
            first, second, named = before.get(key), after.get(key), (before | after)[key]
            # Two models keep different totals of the same data.
            by_words = key[0] in ("data", "dataset") and not same_model
            if not (first and second and _is_same(first, second, by_words)):
                found.append(Difference(_say(f"input.{key[0]}", name=label(named.label)), first, second))
        return found

    def prior_sentence(self) -> Text:
        if not self.priors:
            return _say("no_shared_priors")
        inputs = self.other.inputs | self.baseline.inputs
        labels = {name: label(own.label) for (kind, name), own in inputs.items() if kind == "prior"}
        others = [labels[name] for name in labels if name not in self.priors]
        shared = listing([labels[name] for name in self.priors])
        return _say("shared_priors", priors=shared, others=listing(others)) if others else []

    def _cases(self, abstract: Abstract) -> dict[tuple[object, ...], list[Line]]:
        by_case: dict[tuple[object, ...], list[Line]] = {}
        for line in abstract.lines:
            by_case.setdefault((*self._data(line.data), line.component), []).append(line)
        return by_case

    def _alike(self, first: Sequence[str], second: Sequence[str]) -> list[str]:
        """The priors under which two results are compared: all, if they have none in common."""
        return [prior for prior in first if prior in second] or [*first, *second]

    def _unlike(self, first: Collection[str], second: Collection[str]) -> Text:
        """Where a result is not under the shared priors, as the opening says that results are."""
        return _say("own_priors") if self.priors and set(first).isdisjoint(second) else []

    def _estimate(self, before: list[Line], after: list[Line]) -> Text:
        used = [line.prior for line in before], [line.prior for line in after]
        priors = self._alike(*used)
        written, slots, unions = self.baseline.amounts, {}, []
        for when, lines in (("before", before), ("after", after)):
            own = [line for line in lines if line.prior in priors]
            unions.append(union := _hull([line.bar.thin for line in own]))
            width = union[1] - union[0]
            slots[when] = estimate_text(written, *_hull([line.means for line in own]), width)
            slots[f"range_{when}"] = written.bare.span(*union)
        is_same = slots["before"] == slots["after"] and slots["range_before"] == slots["range_after"]
        said = [_say("same_estimate" if is_same else "estimate", parameter=self.baseline.parameter, **slots)]
        if min(upper for _, upper in unions) < max(lower for lower, _ in unions):
            said.append(_say("apart"))
        return joined([*said, self._unlike(*used)])

    def estimates(self) -> Iterator[Text]:
        before, after = self._cases(self.baseline), self._cases(self.other)
        shared = [key for key in before if key in after]
        if not shared:
            yield _say("no_shared_data")
        for key in shared:
            said = self._estimate(before[key], after[key])
            is_only = len(before) == len(after) == 1
            yield said if is_only else say("common.about", name=label(after[key][0].case), text=said)

    def _answer(self, before: Answer, after: Answer) -> tuple[Text, bool]:
        """And whether the verdict changes."""
        priors, probabilities, verdicts = self._alike(list(before.by_prior), list(after.by_prior)), {}, {}
        for when, answer in (("before", before), ("after", after)):
            lower, upper = _hull([ends for prior, ends in answer.by_prior.items() if prior in priors])
            is_whole = all(prior in priors for prior in answer.by_prior)
            probabilities[when] = (
                answer.probability if is_whole else rounding.probability(lower, upper, answer.threshold)
            )
            judged = (verdict_at_most if answer.is_of_failure else verdict)(lower, upper, answer.threshold)
            verdicts[when] = phrases.verdict(judged.item(), answer.is_of_failure) if answer.verdict else ""
        said = [_say("probability", event=after.event, **probabilities)]
        if before.threshold and after.threshold and before.threshold != after.threshold:
            said.append(_say("threshold", before=before.needed, after=after.needed))
        changes = all(verdicts.values()) and verdicts["before"] != verdicts["after"]
        if all(verdicts.values()):
            said.append(_say("verdict_changes" if changes else "verdict_stays", **verdicts))
        text = joined([*said, self._unlike(before.by_prior, after.by_prior)])
        if after.needs_case and not after.is_of_failure:  # a system's event names its mission
            text = say("common.about", name=label(after.case), text=text)
        return text, changes

    def answers(self) -> list[tuple[Text, bool]]:
        """Those whose verdict changes come first."""
        before = {(answer.claim, self._data(answer.data)): answer for answer in self.baseline.answers}
        after = {(answer.claim, self._data(answer.data)): answer for answer in self.other.answers}
        alike = [key for key in before if key in after and not before[key].reverses(after[key])]
        return sorted((self._answer(before[key], after[key]) for key in alike), key=lambda pair: not pair[1])

    def headlines(self) -> Iterator[Text]:
        """Those of designs and quantiles that differ."""
        headlines = {design.title: design.headline for design in self.baseline.headlines}
        for design in self.other.headlines:
            if (before := headlines.get(design.title)) and design.headline not in ("", before):
                said = _say("design_changes", name=label(design.title), before=before, after=design.headline)
                yield joined([said, _say("all_own_priors") if self.priors and self.prior_sentence() else ""])

    def finding(self) -> Finding:
        baseline, other, differing = self.baseline, self.other, self.inputs()
        title = plain(_say("title", other=other.title))
        opening = (
            _say("inputs", inputs=listing([each.name for each in differing], 6))
            if differing
            else _say("same_inputs")
        )
        if baseline.axis != other.axis:
            return Finding(
                title, [joined([opening, _say("other_parameter", first=baseline.axis, second=other.axis)])]
            )
        answers, estimates = self.answers(), list(self.estimates())
        paragraphs = [
            joined([opening, self.prior_sentence()]),
            *self.headlines(),
            *(text for text, _ in answers[:_MOST]),
            *estimates[:_MOST],
        ]
        if more := len(answers[_MOST:]) + len(estimates[_MOST:]):
            paragraphs.append(_say("more", count=f"{more:,}"))
        kinds = [f"{each.level} {each.interval}s" for each in (baseline, other)]
        if kinds[0] != kinds[1]:
            paragraphs.append(_say("unlike_intervals", before=kinds[0], after=kinds[1]))
        if baseline.conflict and other.conflict and baseline.grade != other.grade:
            paragraphs.append(_say("conflict_changes", before=baseline.conflict, after=other.conflict))
        return Finding(title, paragraphs, "warn" if any(changes for _, changes in answers) else "")


def _is_same(first: Input, second: Input, by_words: bool) -> bool:
    return first.words == second.words if by_words or first.exact is None else first.exact == second.exact
