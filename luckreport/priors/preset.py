"""Named priors."""

import numpy as np

from luckreport.errors import InputError, suggest
from luckreport.fields import RangeFromZero, Span, Text
from luckreport.priors.box import Box
from luckreport.priors.form import Context, Form, single_prior
from luckreport.priors.region import PriorSet, Rectangle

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
        family, count = context.family, len(context.categories)
        presets, bounded = family.presets(), np.isfinite(family.y_domain).all()
        names = [*presets, *([_IGNORANT] if bounded else [])]
        if self.preset not in names:
            why = " Near-ignorance needs a bounded y0; give a wide range." if self.preset == _IGNORANT else ""
            message = f"The {family.name} family has no preset '{self.preset}'.{why}"
            raise InputError(f"{message} {suggest(self.preset, names)}", "preset")
        if self.preset == _IGNORANT:
            n0 = self.n0 or Span(2.0, 2.0)
            region = Box(n0, np.zeros(count), np.ones(count)) if count else Rectangle(n0, family.y_domain)
        elif self.n0:
            raise InputError(f"The preset {self.preset} fixes its own n0. Remove this one.", "n0")
        elif count:
            total, shares = presets[self.preset][1] * count, np.full(count, 1 / count)
            region = Box((total, total), shares, shares)
        else:
            region = single_prior(family, *presets[self.preset], family.censored_n0(self.preset))
        region.is_preset = True
        return PriorSet((region,), _WORDS.get(self.preset, self.preset))
