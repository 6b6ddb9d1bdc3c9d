"""Named priors."""

import numpy as np

from luckreport.errors import InputError, suggest
from luckreport.fields import RangeFromZero, Span, Text
from luckreport.priors.form import Context, Form
from luckreport.priors.sets import PriorSet

_IGNORANT = "near_ignorance"
_WORDS = {"jeffreys": "Jeffreys' prior", "uniform": "A flat prior", _IGNORANT: "Near-ignorance"}


class PresetForm(Form):
    """A named prior."""

    keys = ("preset",)
    for_categories = True

    preset: Text
    """jeffreys, uniform or near_ignorance."""
    n0: RangeFromZero | None = None
    """The strength of near_ignorance; 2 by default."""

    def shape(self, context: Context) -> PriorSet:
        family = context.family
        presets, bounded = family.component.presets(), np.isfinite(family.y_domain).all()
        names = [*presets, *([_IGNORANT] if bounded else [])]
        if self.preset not in names:
            why = " Near-ignorance needs a bounded y0; give a wide range." if self.preset == _IGNORANT else ""
            message = f"The {family.name} family has no preset '{self.preset}'.{why}"
            raise InputError(f"{message} {suggest(self.preset, names)}", "preset")
        if self.preset == _IGNORANT:
            region = context.space.near_ignorance(self.n0 or Span(2.0, 2.0))
        elif self.n0:
            raise InputError(f"The preset {self.preset} fixes its own n0. Remove this one.", "n0")
        else:
            region = context.space.preset(self.preset)
        region.is_preset = True
        return PriorSet((region,), _WORDS.get(self.preset, self.preset))
