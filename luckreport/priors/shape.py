"""What a prior believes of an unknown Weibull shape, and the prior spaces of recorded lifetimes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from scipy import special

from luckreport.datasets.sample import Sample
from luckreport.datasets.spec import DatasetSpec
from luckreport.errors import InputError
from luckreport.families.free_weibull import FreeWeibull
from luckreport.families.lifetimes import RecordedLifetimes
from luckreport.fields import Number, Parsed, Span, parse_number, parse_range, positive, shown
from luckreport.numerics.weibull.members import ShapePrior
from luckreport.numerics.weibull.records import SHAPES
from luckreport.priors.region import Improper, Rectangle, Region
from luckreport.priors.sets import PriorSet
from luckreport.priors.space import PriorSpace, prior_space

OPEN = ShapePrior(0.1, 100.0)
_WAYS = "Write shape: {between: [0.5, 10]}, or two percentiles, as in shape: {5%: 1.5, 95%: 3}."
_SIGMAS = 2.5  # of a lognormal, on either side, must lie within `SHAPES`, to which it is cut


def _between(ends: Any) -> ShapePrior:
    lower, upper = positive(parse_range(ends))
    if upper < lower * 1.001:
        raise ValueError("This range leaves the shape no room. For a known shape, use known: {shape: ...}.")
    if lower < SHAPES[0] or upper > SHAPES[1]:
        raise ValueError(f"Found {shown(ends)}, but a shape lies between {SHAPES[0]:g} and {SHAPES[1]:,g}.")
    return ShapePrior(lower, upper)


def _lognormal(points: dict[Any, Any]) -> ShapePrior:
    try:
        shares = [0.5 if key == "median" else parse_number(key) for key in points]
    except ValueError:
        raise ValueError(f"Found {shown(list(points))}. {_WAYS}") from None
    if len(shares) != 2 or not 0 < min(shares) < max(shares) < 1:
        raise ValueError(f"Found {shown(list(points))}. {_WAYS}")
    (first, low), (last, high) = sorted(zip(shares, map(parse_number, points.values()), strict=True))
    if not 0 < low * 1.001 < high:
        raise ValueError("A shape is above 0, and the higher percentile must lie above the lower.")
    sigma = math.log(high / low) / float(special.ndtri(last) - special.ndtri(first))
    log_median = math.log(low) - sigma * float(special.ndtri(first))
    if min(log_median - math.log(SHAPES[0]), math.log(SHAPES[1]) - log_median) < _SIGMAS * sigma:
        raise ValueError(
            f"These percentiles put weight on shapes beyond {SHAPES[0]:g} to {SHAPES[1]:,g}. Move them "
            "closer together, or give a range, as in {between: [0.1, 100]}."
        )
    return ShapePrior(*SHAPES, math.exp(log_median), sigma)


def _shape(value: Any) -> ShapePrior:
    if not isinstance(value, dict):
        raise ValueError(f"Found {shown(value)}. {_WAYS} For a known shape, use known: {{shape: ...}}.")
    return _between(value["between"]) if list(value) == ["between"] else _lognormal(value)


Shape = Annotated[ShapePrior, Parsed(_shape, written=dict[str, Number | list[Number]])]


@dataclass(frozen=True, kw_only=True)
class ShapePriors(PriorSet):
    """All members believe the same of the shape. The y0 of its regions is the guess."""

    shape: ShapePrior

    @property
    def is_rectangle(self) -> bool:
        return len(self.regions) == 1 and isinstance(self.regions[0], Rectangle)

    def with_regions(self, *regions: Region) -> PriorSet:
        return ShapePriors(regions, shape=self.shape)


class InspectedSpace(PriorSpace):
    """With a known shape, inspections update any set of conjugate priors."""

    def check_form(self, key: str, histories: Sequence[DatasetSpec]) -> None:
        if key in ("mixture", "lognormal", "meta_analysis"):
            self.check_mixtures()
        if any(history.before is not None for history in histories):
            raise InputError(
                "Inspections have no total time from which to make a prior. Analyse the earlier data alone, "
                "and state the result with elicit.",
                key,
            )

    def check_mixtures(self) -> None:
        raise InputError(
            "Data with after and before take conjugate priors and their sets, such as n0 with guess."
        )


class ShapeSpace(PriorSpace):
    """A prior is a strength, a guess of a life, and a belief about the shape."""

    family: FreeWeibull

    def check_form(self, key: str, histories: Sequence[DatasetSpec]) -> None:
        if key not in ("guess", "n0", "preset"):
            raise InputError(
                f"With an unknown shape, a prior is n0 with a guess of the {self.family.y_words}, or preset: "
                f"jeffreys. To use {key}, add known: {{shape: ...}} to the scenario.",
                key,
            )

    def check_mixtures(self) -> None:
        raise InputError("A robust prior needs a known shape. Give n0 a range that starts low instead.")

    def guessed(self, n0: Span, guess: Span, key: str) -> PriorSet:
        if guess.lower <= 0:
            raise InputError(f"Found {guess}, but a guess of the {self.family.y_words} is above 0.", key)
        return PriorSet((Rectangle(n0, guess),), f"A guess of {guess} for the {self.family.y_words}")

    def with_shape(self, prior: PriorSet, shape: ShapePrior | None) -> PriorSet:
        if shape is None and not isinstance(prior.regions[0], Improper):
            raise InputError(
                f"The Weibull shape is unknown, so this prior must say what it believes of it. {_WAYS} "
                "If the shape is known, add known: {shape: ...} to the scenario."
            )
        own = prior.common_fields()
        own["undiscounted"] = prior.undiscounted and self.with_shape(prior.undiscounted, shape)
        return ShapePriors(**own, shape=shape or OPEN)

    def check_data(self, prior: PriorSet, name: str, sample: Sample) -> None:
        if isinstance(prior.regions[0], Improper) and not self.family.is_proper(sample.without_prior()).all():
            raise InputError(
                f"A flat prior needs at least two distinct failures to learn the shape from, and '{name}' "
                "has too few, or none that rule out one age for all. Give a proper prior, such as "
                f"{{n0: 1, guess: <the {self.family.y_words}>, shape: {{5%: 1, 95%: 3}}}}, or add known: "
                "{shape: ...}."
            )


prior_space.register(RecordedLifetimes, lambda family, categories=(): InspectedSpace(family))
prior_space.register(FreeWeibull, lambda family, categories=(): ShapeSpace(family))
