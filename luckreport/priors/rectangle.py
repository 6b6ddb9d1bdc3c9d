"""Ranges for n0 and y0."""

from typing import Annotated, Any

from luckreport.errors import InputError
from luckreport.fields import Parsed, Range, RangeFromZero, Span, Text, adapter, parse_range
from luckreport.priors.form import Context, Form
from luckreport.priors.sets import PriorSet

_BY_CATEGORY = adapter(dict[Text, Range])


def _shares(value: Any) -> Span | dict[str, Span]:
    return _BY_CATEGORY.validate_python(value) if isinstance(value, dict) else parse_range(value)


Y0 = Annotated[Span | dict[str, Span], Parsed(_shares, written=Range | dict[str, Range])]


class RectangleForm(Form):
    """Every prior whose strength and expectation lie in these ranges."""

    keys = ("y0", "guess", "n0")
    for_categories = True

    n0: RangeFromZero
    """How many observations the prior is worth."""
    y0: Y0 | None = None
    """The prior expectation of the family's statistic."""
    guess: Y0 | None = None
    """The same, stated for the reported parameter."""

    def categories(self) -> list[str]:
        stated = self.y0 or self.guess
        return list(stated) if isinstance(stated, dict) else []

    def shape(self, context: Context) -> PriorSet:
        stated, key = self.y0 or self.guess, self._key()
        if stated is None or (self.y0 and self.guess):
            raise InputError("Give either y0 or guess beside n0.")
        region = context.space.stated(self.n0, stated, key)
        if isinstance(stated, dict):
            return PriorSet((region,), "Ranges per category")
        if self.y0:
            return PriorSet((region,), "Stated as n0 and y0")
        context.space.check_guess(key)
        return context.space.guessed(self.n0, stated, key)
