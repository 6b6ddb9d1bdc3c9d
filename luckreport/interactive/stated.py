"""Priors that Python states with a scenario's keys."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from luckreport.datasets.arrays import as_numbers
from luckreport.errors import LuckError
from luckreport.families import BaseFamily, Registry
from luckreport.families.base import check_within
from luckreport.numerics.arrays import Array
from luckreport.priors.region import Rectangle
from luckreport.priors.sets import PriorSet
from luckreport.priors.space import prior_space
from luckreport.scenario.items import Scenario
from luckreport.scenario.load import load_scenario
from luckreport.scenario.spec import ConfigSpec

Bounded = ArrayLike | tuple[ArrayLike, ArrayLike]


def prior_alone(keys: Mapping[str, Any], prior: Mapping[str, Any], plugins: Registry) -> Scenario:
    """The scenario with these top-level keys, and this as its one prior."""
    try:
        return load_scenario({**keys, "priors": {"prior": prior}}, ConfigSpec(), plugins)
    except LuckError as error:
        raise LuckError(re.sub(r"(?m)^scenario, (priors\.prior(: |\.))?", "", str(error))) from None


def _ends(name: str, value: Bounded) -> tuple[Array, Array]:
    pair = value if isinstance(value, tuple | list) and len(value) == 2 else (value, value)
    if isinstance(value, tuple | list) and len(value) != 2:
        raise LuckError(f"{name} is a number, a NumPy array or a pair (lower, upper).")
    lower, upper = as_numbers(pair[0]), as_numbers(pair[1])
    if not (np.isfinite(lower).all() and np.isfinite(upper).all() and (lower <= upper).all()):
        raise LuckError(f"{name} must be finite, with its lower end first.")
    return lower, upper


def rectangles(family: BaseFamily, n0: Bounded, y0: Bounded, sd0: Bounded | None = None) -> PriorSet:
    """Unlike a scenario's ranges, these may hold arrays."""
    if (sd0 is None) == ("sd0" in prior_space(family).coordinates):
        raise LuckError("Give sd0 for normal_unknown_sd, and for no other family.")
    strength, expectation = _ends("n0", n0), _ends("y0", y0)
    region = Rectangle(strength, expectation)
    check_within(strength[0].min(initial=1.0), (0, np.inf), "n0", closed=True)
    check_within(strength[1].min(initial=1.0), (0, np.inf), "n0, or the upper end of its range,")
    for end in (expectation[0].min(initial=0.5), expectation[1].max(initial=0.5)):
        check_within(end, family.y_domain, "y0", closed=True)
    if sd0 is not None:
        region.sd0 = _ends("sd0", sd0)
        check_within(np.min(region.sd0[0]), (0, np.inf), "sd0")
    return PriorSet((region,))
