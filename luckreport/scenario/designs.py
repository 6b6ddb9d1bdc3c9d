"""Checks a scenario's designs."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

import numpy as np

from luckreport import limits
from luckreport.datasets.sample import NO_DATA, Dataset, Sample
from luckreport.errors import InputError
from luckreport.families import BaseFamily, Family
from luckreport.fields import shown
from luckreport.posteriors import posterior_set
from luckreport.priors.sets import PriorSet
from luckreport.scenario.design_spec import Design, DesignSpec, GivenData, Sizes
from luckreport.scenario.items import Contrast, Question
from luckreport.scenario.questions import Names, known, one_of, with_one_parameter


class Stated(NamedTuple):
    """The rest of the scenario. An item with a fault of its own is among the `names` only."""

    names: Names
    priors: Mapping[str, PriorSet]
    datasets: Mapping[str, Dataset]
    questions: Mapping[str, Question]
    contrasts: Mapping[str, Contrast]


def design(spec: DesignSpec, family: BaseFamily, stated: Stated) -> Design:
    family = with_one_parameter(family, "designs")
    family.require_observations("A design")
    key = one_of(spec, "question", "contrast")
    arms = 1 if key == "question" else 2
    criteria = tuple(
        known(name, key, stated.names[f"{key}s"], key) for name in dict.fromkeys(getattr(spec, key))
    )
    by_name = stated.questions if arms == 1 else stated.contrasts
    rules = {name: by_name[name] for name in criteria if name in by_name}
    for name, rule in rules.items():
        if rule.threshold is None:
            raise InputError(f"'{name}' has no threshold, and so no verdict. Add one.", key)
    if not spec.truth and not spec.assurance:
        raise InputError("Give truth, the true values to try, or assurance, a prior to draw the truth from.")
    if spec.power and not spec.truth:
        raise InputError("A power is reached at a truth. Add truth.", "power")
    _check_numbers(spec, family, key, arms)
    given = _given(spec, stated, arms)
    _check_arms({name: rule for name, rule in rules.items() if isinstance(rule, Contrast)}, given)
    so_far = [_sample(data, stated) for data in given] or [NO_DATA] * arms
    _check_order(spec, family, so_far)
    _check_monitoring(spec, family, list(rules.values()))
    threshold = max((rule.threshold or 0.0 for rule in rules.values()), default=0.0)
    futility = spec.futility
    return Design(
        family=family,
        questions=criteria if arms == 1 else (),
        contrasts=criteria if arms == 2 else (),
        leading=next((name for name, rule in rules.items() if rule.threshold == threshold), criteria[0]),
        prior=_prior(spec, stated.names, arms),
        sizes=spec.n,
        truths=spec.truth or [],
        power=spec.power,
        alpha=spec.alpha or _default_alpha(threshold),
        looks=tuple(spec.looks or ()),
        efficacy=spec.efficacy,
        futility=(futility.posterior or futility.predictive) if futility else None,
        predictive=bool(futility and futility.predictive),
        assurance=_assurance(spec, family, stated, so_far),
        given=given,
    )


def _are_swapped(first: Sequence[object], second: Sequence[object]) -> bool:
    return first[0] != first[1] and list(first) == list(second)[::-1]


def _check_arms(contrasts: Mapping[str, Contrast], given: tuple[GivenData, ...]) -> None:
    """Sizes, truths and data are listed as [a, b], so all must agree on which arm is which."""
    priors = {name: (own.a.prior, own.b.prior) for name, own in contrasts.items()}
    data = {name: [(arm.dataset, arm.group) for arm in (own.a, own.b)] for name, own in contrasts.items()}
    for first, second in combinations(contrasts, 2):
        by_data = contrasts[first].has_data and contrasts[second].has_data
        if data[first] != data[second] if by_data else _are_swapped(priors[first], priors[second]):
            raise InputError(
                f"'{first}' and '{second}' do not have the same arms in the same order. In one design, a is "
                "the same arm throughout, and so is b.",
                "contrast",
            )
    for name in contrasts if given else ():
        if _are_swapped(data[name], [tuple(each) for each in given]):
            raise InputError(f"'{name}' has these data the other way round. List them as [a, b].", "given")


def _prior(spec: DesignSpec, names: Names, arms: int) -> str:
    if arms == 2 and spec.prior is not None:
        raise InputError("The contrast names its own priors. Remove this one.", "prior")
    if spec.prior:
        return known(spec.prior, "prior", names["priors"], "prior")
    return next(iter(names["priors"]), "") if arms == 1 else ""


def _check_numbers(spec: DesignSpec, family: Family, key: str, arms: int) -> None:
    for role in ("n", "truth", "looks"):
        for index, entry in enumerate(getattr(spec, role) or []):
            if len(entry) != arms:
                needed = "one number" if arms == 1 else "a pair [a, b], as in [[40, 20]]"
                raise InputError(f"For a {key}, each entry of {role} is {needed}.", role, index)
            for value in entry:
                if role == "truth":
                    closed = family.discrete and math.isfinite(family.y_of(value))
                    family.check_parameter(value, role, index, closed=closed)
                elif value <= 0 or (family.whole_n and value % 1):
                    kind = "a whole number" if family.whole_n else "a number"
                    subject = "n is" if role == "n" else "a look is a size:"
                    raise InputError(f"Found {value:g}, but {subject} {kind} above 0.", role, index)
    if (rows := len(spec.n) * len(spec.truth or [])) > limits.DESIGN_ROWS:
        raise InputError(f"Sizes × true values is {rows:,}; the limit is {limits.DESIGN_ROWS:,}.")
    if family.discrete and spec.truth:
        variances = np.array(spec.n)[:, None] * family.variance(family.y_of(np.array(spec.truth)))
        if variances.max() > limits.DESIGN_VARIANCE:
            limit = f"a count whose variance is at most {limits.DESIGN_VARIANCE:,}"
            raise InputError(f"This size has too many outcomes to sum: the limit is {limit}.", "n")


def _per_arm(items: Sequence[object], key: str, arms: int) -> None:
    if len(items) != arms:
        what = "prior" if key == "assurance" else "dataset"
        needed = f"one {what}" if arms == 1 else f"a pair of {what}s, [a, b]"
        raise InputError(f"For a {'question' if arms == 1 else 'contrast'}, {key} is {needed}.", key)


def _given(spec: DesignSpec, stated: Stated, arms: int) -> tuple[GivenData, ...]:
    if not spec.given:
        return ()
    _per_arm(spec.given, "given", arms)
    if spec.power:
        raise InputError(
            "A size chosen from the data so far would raise the type I error, so power does not go with "
            "given. List sizes under n to see the conditional power of each.",
            "power",
        )
    for dataset, group in spec.given:
        known(dataset, "dataset", stated.names["datasets"], "given")
        if group and dataset in stated.datasets:
            known(group, "group", stated.datasets[dataset].group_names, "given")
    first, last = spec.given[0], spec.given[-1]
    if (
        arms == 2
        and first.dataset == last.dataset
        and (first.group == last.group or not first.group or not last.group)
    ):
        raise InputError(
            "Both arms use the same observations, but arms are independent. Give each its own.", "given"
        )
    return tuple(spec.given)


def _sample(given: GivenData, stated: Stated) -> Sample:
    if (data := stated.datasets.get(given.dataset)) is None:
        return NO_DATA
    return data.groups.take(data.group_names.index(given.group)) if given.group else data.pooled.take(0)


def _written(sizes: Sizes) -> str:
    return shown(sizes[0]) if len(sizes) == 1 else shown(list(sizes))


def _check_order(spec: DesignSpec, family: Family, so_far: list[Sample]) -> None:
    """The data so far, the looks and each final size come in this order."""
    reached = tuple(float(sample.n) for sample in so_far)
    for sizes in spec.n:
        if np.greater(reached, sizes).any():
            raise InputError(
                f"The given data have a size of {_written(reached)}, which is larger than n, "
                f"{_written(sizes)}. They count toward n.",
                "given",
            )
        # A count can end with nothing more to come in one arm, but the other must go on.
        complete = np.equal(reached, sizes)
        if complete.all() or (complete.any() and (spec.looks or not family.discrete)):
            raise InputError(
                f"The given data have a size of {_written(reached)}, so at n = {_written(sizes)} nothing "
                f"is left to observe{'' if complete.all() else ' in one arm'}. They count toward n.",
                "given",
            )
    each = " in both arms" if len(reached) == 2 else ""
    for index, look in enumerate(spec.looks or []):
        if not np.greater(look, reached).all():
            before = "the one before it" if index else "the given data"
            raise InputError(
                f"The looks are out of order: {_written(look)} must be larger{each} than {before}, "
                f"{_written(reached)}. Each look is the size reached by then.",
                "looks",
                index,
            )
        if late := [sizes for sizes in spec.n if not np.less(look, sizes).all()]:
            raise InputError(
                f"The look at {_written(look)} is at or beyond n, {_written(late[0])}. Looks must come "
                f"before the final analysis{each}.",
                "looks",
                index,
            )
        reached = look


def _check_monitoring(spec: DesignSpec, family: Family, rules: list[Question | Contrast]) -> None:
    stopping = [key for key in ("efficacy", "futility") if getattr(spec, key) is not None]
    if not spec.looks:
        if stopping:
            raise InputError(
                f"{stopping[0]} is a rule for interim looks. Add looks, or remove it.", stopping[0]
            )
        return
    if spec.power:
        raise InputError(
            "The search for a size does not go with looks. Find the size without them, and then list sizes "
            "near it under n.",
            "power",
        )
    if spec.futility:
        kind = one_of(spec.futility, "posterior", "predictive")
        if kind == "posterior" and (spec.futility.posterior or 0) >= (spec.efficacy or 1):
            raise InputError(
                "The probability for futility must be below that for efficacy.", "futility", kind
            )
        priors = {(rule.a.prior, rule.b.prior) for rule in rules if isinstance(rule, Contrast)}
        if kind == "predictive" and len(priors) > 1:
            message = (
                "The contrasts have different priors, so none is the one to predict with. Use posterior."
            )
            raise InputError(message, "futility", kind)
    if spec.contrast and not family.discrete and family.y_domain[0] >= 0:
        raise InputError(
            f"Two arms with looks need counts or normal measurements, not the {family.name} family. For a "
            "trial that counts events, use poisson.",
            "looks",
        )
    most = limits.LOOKS if spec.question and family.discrete else limits.COSTLY_LOOKS
    if len(spec.looks) * len(spec.n) > most:
        count = len(spec.looks) * len(spec.n)
        raise InputError(f"Looks × sizes is {count:,}; the limit for this kind of design is {most}.", "looks")


def _assurance(spec: DesignSpec, family: Family, stated: Stated, so_far: list[Sample]) -> tuple[str, ...]:
    if not spec.assurance:
        return ()
    _per_arm(spec.assurance, "assurance", len(so_far))
    for name, sample in zip(spec.assurance, so_far, strict=True):
        prior = stated.priors.get(known(name, "prior", stated.names["priors"], "assurance"))
        if prior and not np.all(posterior_set(prior, family, sample).component().proper()):
            raise InputError(
                f"The prior '{name}' is improper, so no truth can be drawn from it. For assurance, name a "
                "proper prior that says what you expect.",
                "assurance",
            )
    return tuple(spec.assurance)


def _default_alpha(threshold: float) -> float:
    """Twice the risk that the rule has under a flat prior, as the decimal that it is meant to be."""
    return min(float(2 * (1 - Decimal(repr(threshold)))), 0.5)
