"""One part of a mixture."""

from luckreport.errors import InputError
from luckreport.families.base import State
from luckreport.fields import Number, Positive, Span, Text
from luckreport.priors.named import NamedDistribution
from luckreport.priors.region import Improper, Rectangle
from luckreport.priors.space import PriorSpace


class Part(NamedDistribution):
    """One proper conjugate prior: by its name, as a preset, or as n0 and y0."""

    preset: Text | None = None
    n0: Positive | None = None
    y0: Number | None = None
    sd0: Positive | None = None

    def ways(self) -> list[str]:
        """The keys by which a prior is stated here. There should be one."""
        return [*self.names(), *(key for key in ("preset", "n0") if getattr(self, key) is not None)]

    def state(self, space: PriorSpace) -> State:
        space.check_mixtures()
        region, key = self._region(space), self.ways()[0]
        space.complete(region, Span(self.sd0, self.sd0) if self.sd0 else None)
        space.check_y0(region, key)
        strength = region.knots[0]
        state = State(region.n0_at(strength), strength * region.parameters[0], region.sd0[0])
        if isinstance(region, Improper) or not space.family.component.is_proper(state):
            raise InputError(
                "This part is improper, so the data could give it no weight. Use a wide proper prior.", key
            )
        return state

    def _region(self, space: PriorSpace) -> Rectangle:
        family = space.family.component
        if len(self.ways()) != 1 or (self.n0 is None) != (self.y0 is None):
            choices = " or ".join((*family.textbook_forms, "n0 with y0"))
            raise InputError(f"Give one prior beside the weight: {choices}.")
        if self.n0 is not None and self.y0 is not None:
            return space.stated(Span(self.n0, self.n0), Span(self.y0, self.y0), "y0")
        if self.preset is None:
            return space.single(*self.pseudo_data(family))
        if self.preset not in family.presets():
            raise InputError(f"The {family.name} family has no single prior '{self.preset}'.", "preset")
        return space.preset(self.preset)
