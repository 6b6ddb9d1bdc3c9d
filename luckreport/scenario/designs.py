"""Checks a scenario's designs."""

import math
from collections.abc import Mapping
from decimal import Decimal

from luckreport import limits
from luckreport.errors import InputError
from luckreport.families import BaseFamily
from luckreport.scenario.design_spec import Design, DesignSpec
from luckreport.scenario.items import Contrast, Question
from luckreport.scenario.questions import Names, known, one_of, with_one_parameter


def design(
    spec: DesignSpec, family: BaseFamily, names: Names, rules: Mapping[str, Mapping[str, Question | Contrast]]
) -> Design:
    family = with_one_parameter(family, "designs")
    family.require_observations("A design")
    key = one_of(spec, "question", "contrast")
    name = known(getattr(spec, key), key, names[f"{key}s"], key)
    arms = 1 if key == "question" else 2
    if rule := rules[f"{key}s"].get(name):
        if rule.threshold is None:
            raise InputError(f"'{name}' has no threshold, and so no verdict. Add one.", key)
        if not rule.event.side and (arms == 2 or spec.power):
            raise InputError(
                f"'{name}' has two ends. Two arms, and a target power, need an event with one end.", key
            )
    if arms == 2 and spec.prior is not None:
        raise InputError("The contrast names its own priors. Remove this one.", "prior")
    prior = (
        known(spec.prior, "prior", names["priors"], "prior")
        if spec.prior
        else next(iter(names["priors"]), "")
    )
    for role in ("n", "truth"):
        for index, entry in enumerate(getattr(spec, role)):
            if len(entry) != arms:
                needed = "one number" if arms == 1 else "a pair [a, b], as in [[40, 20]]"
                raise InputError(f"For a {key}, each entry of {role} is {needed}.", role, index)
            for value in entry:
                if role == "truth":
                    family.check_parameter(
                        value, role, index, closed=family.discrete and math.isfinite(family.y_of(value))
                    )
                elif value <= 0 or (family.whole_n and value % 1):
                    kind = "a whole number" if family.whole_n else "a number"
                    raise InputError(f"Found {value:g}, but n is {kind} above 0.", role, index)
    if len(spec.n) * len(spec.truth) > limits.DESIGN_ROWS:
        raise InputError(
            f"Sizes × true values is {len(spec.n) * len(spec.truth):,}; the limit is {limits.DESIGN_ROWS:,}."
        )
    for sizes in spec.n if family.discrete else []:
        for truths in spec.truth:
            spread = max(
                n * float(family.variance(family.y_of(t))) for n, t in zip(sizes, truths, strict=True)
            )
            if spread > limits.DESIGN_VARIANCE:
                limit = f"a count whose variance is at most {limits.DESIGN_VARIANCE:,}"
                raise InputError(f"This size has too many outcomes to sum: the limit is {limit}.", "n")
    alpha = spec.alpha or _default_alpha(rule.threshold if rule and rule.threshold else 0.0)
    return Design(
        family, spec.question or "", spec.contrast or "", prior, spec.n, spec.truth, spec.power, alpha
    )


def _default_alpha(threshold: float) -> float:
    """Twice the risk that the rule has under a flat prior, as the decimal that it is meant to be."""
    return min(float(2 * (1 - Decimal(repr(threshold)))), 0.5)
