"""One prior that is a weighted sum of conjugate ones."""

from dataclasses import dataclass

from pydantic import Field

from luckreport import limits
from luckreport.errors import InputError, faults_under
from luckreport.families.base import State
from luckreport.fields import Number, shown
from luckreport.priors.form import Context, Form
from luckreport.priors.part import Part
from luckreport.priors.sets import PriorSet

_ROUNDING = 1e-3  # printed weights may miss 1 by this much


@dataclass(frozen=True, kw_only=True)
class MixturePrior(PriorSet):
    weights: tuple[float, ...]  # above 0, and adding up to 1
    parts: tuple[State, ...]

    @property
    def is_single(self) -> bool:
        return True


class WeightedPart(Part):
    weight: Number


class MixtureForm(Form):
    """A mixture of conjugate priors, whose weights the data update."""

    keys = ("mixture",)

    mixture: list[WeightedPart] = Field(min_length=1, max_length=limits.MIXTURE_PARTS)

    def shape(self, context: Context) -> PriorSet:
        weights, parts = [], []
        for index, part in enumerate(self.mixture):
            with faults_under("mixture", index):
                if part.weight < 0:
                    raise InputError(
                        f"Found {shown(part.weight)}, but a weight cannot be negative.", "weight"
                    )
                state = part.state(context.space)
            if part.weight > 0:
                weights.append(part.weight)
                parts.append(state)
        total = sum(weights)
        if round(abs(total - 1), 12) > _ROUNDING:
            advice = " The weight under robust is not one of them." if self.robust else ""
            raise InputError(
                f"The weights add up to {total:.6g}, but they must add up to 1.{advice}", "mixture"
            )
        shares = tuple(weight / total for weight in weights)
        return MixturePrior((), weights=shares, parts=tuple(parts))
