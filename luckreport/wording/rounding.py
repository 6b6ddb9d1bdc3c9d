"""Numbers as readers see them. Bounds are rounded outward, so a printed range holds the true one."""

import math
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from functools import lru_cache
from typing import SupportsFloat

MISSING = "–"
FULL_ACCURACY = 1e-99  # of a probability whose error is relative, however small it is
_EXACT = Context(prec=700)  # enough digits for any double at any decimal place
_NEAREST_TO_ONE = 1e-7  # more nines are hard to count, and the search for a bound does not settle them
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def _decimal(value: float, place: int) -> Decimal:
    """Cut to 12 digits, so that 0.29 is not taken for 0.28999..., or to 15 if the place needs them."""
    digits = 12 if not value or _magnitude(value) - place < 10 else 15
    return Decimal(f"{value:.{digits}g}")


@lru_cache(maxsize=16)  # writing one number asks for it several times
def _magnitude(value: float) -> int:
    """The power of ten of the leading digit."""
    return Decimal(f"{abs(value):.12g}").adjusted()


def _ten_to(exponent: int) -> str:
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def _power_of_ten(number: Decimal) -> str:
    """Such as 2.4 × 10⁻⁴, with no break inside."""
    lead = number.scaleb(-number.adjusted())
    return f"{lead:f}\u00a0×\u00a0{_ten_to(number.adjusted())}"


def _needs_power(number: Decimal) -> bool:
    """Whether it would take a long run of zeros."""
    if not number or not number.is_finite():
        return False
    return number.adjusted() <= -6 or (number.adjusted() >= 9 and len(number.as_tuple().digits) <= 6)


def _written(number: Decimal, as_power: bool = False) -> str:
    if number.is_nan():
        return MISSING
    if number.is_infinite():
        return "∞" if number > 0 else "−∞"
    if not number:
        return "0"
    text = _power_of_ten(number) if as_power or _needs_power(number) else f"{number:,f}"
    return text.replace("-", "−")


def _kept(value: float, size: float, mode: str, digits: int = 3) -> Decimal:
    """Down to the place of that many digits of `size`, and at most 15 in all."""
    if value == 0 or not math.isfinite(value):
        return Decimal(value)
    place = max(_magnitude(size) - digits + 1, _magnitude(value) - 14)
    return _decimal(value, place).quantize(Decimal(1).scaleb(place), mode, _EXACT)


def _rounded(value: float, width: float, mode: str, digits: int = 3) -> str:
    """Keeps `digits` digits of the value or of `width`, whichever is smaller."""
    return _written(_kept(value, min(abs(value), width) if width > 0 else abs(value), mode, digits))


def number(value: SupportsFloat, width: SupportsFloat = math.inf, digits: int = 3) -> str:
    """To `digits` significant digits, or more where it must be read against a narrow `width`."""
    return _rounded(float(value), float(width), ROUND_HALF_EVEN, digits)


def exact(value: SupportsFloat, digits: int = 10) -> str:
    """An input or a count, without padding."""
    value = float(value)
    if not math.isfinite(value):
        return number(value)
    is_count = value.is_integer() and abs(value) <= 1e15
    decimal = Decimal(int(value)) if is_count else Decimal(f"{value:.{digits}g}")
    return _written(decimal.normalize(_EXACT))


def _looks_typed(value: float) -> bool:
    """Whether it has at most seven digits, apart from rounding error."""
    return float(f"{value:.7g}") == float(f"{value:.13g}")


def brief(value: SupportsFloat, width: SupportsFloat = math.inf) -> str:
    """For following a calculation: a typed number in full, any other to four digits of it or `width`."""
    value = float(value)
    if not math.isfinite(value) or _looks_typed(value):
        return exact(value)
    near_one = 10 * abs(1 - value)  # so that 0.99996 does not become 1
    return number(value, min(float(width) or math.inf, near_one), digits=4)


def down(value: SupportsFloat, width: SupportsFloat = math.inf) -> str:
    """A lower bound, rounded down."""
    return _rounded(float(value), float(width), ROUND_FLOOR)


def up(value: SupportsFloat, width: SupportsFloat = math.inf) -> str:
    """An upper bound, rounded up."""
    return _rounded(float(value), float(width), ROUND_CEILING)


def is_point(lower: SupportsFloat, upper: SupportsFloat) -> bool:
    """Whether the ends differ by no more than rounding error."""
    return math.isclose(float(lower), float(upper), rel_tol=1e-13)


def span(lower: SupportsFloat, upper: SupportsFloat, width: SupportsFloat | None = None) -> str:
    """A range, or one number if it has no width. Digits follow `width`: by default its own, none if nan."""
    lower, upper = float(lower), float(upper)
    if math.isnan(lower) or math.isnan(upper):
        return MISSING
    if is_point(lower, upper):
        return number(lower, math.inf if width is None else width)
    width = upper - lower if width is None else float(width)
    largest = max((abs(end) for end in (lower, upper) if math.isfinite(end)), default=1.0)
    size = min(width, largest) if width > 0 else largest

    def end(value: float, mode: str) -> Decimal:
        if abs(value) < 1e-5 and largest >= 1e-2:  # as good as 0 beside the other
            return _kept(value, size, mode)
        # A small end keeps two digits. Where the range crosses 0, one will do unless the other dwarfs it.
        one_will_do = lower < 0 < upper and 1000 * abs(value) > size
        return _kept(value, min(size, (100 if one_will_do else 10) * abs(value)), mode)

    ends = [end(lower, ROUND_FLOOR), end(upper, ROUND_CEILING)]
    as_powers = any(map(_needs_power, ends))
    return " to ".join(_written(end, as_powers and not Decimal("0.01") <= abs(end) < 1000) for end in ends)


def small_span(lower: SupportsFloat, upper: SupportsFloat, width: SupportsFloat | None = None) -> str:
    """As `span`, with one power of ten for all that lies below 0.001, so that rates are easy to compare.

    >>> small_span(3.379e-5, 5.79e-5).replace("\u00a0", " "), small_span(0.002, 0.002)
    ('(3.37 to 5.79) × 10⁻⁵', '0.00200')
    """
    if not (float(lower) >= 0 and 1e-280 < float(upper) < 1e-3):
        return span(lower, upper, width)
    exponent = _magnitude(float(upper))
    scaled = [float(value) / 10.0**exponent for value in (lower, upper, math.inf if width is None else width)]
    lead = span(scaled[0], scaled[1], None if width is None else scaled[2])
    return f"{f'({lead})' if ' to ' in lead else lead}\u00a0×\u00a0{_ten_to(exponent)}"


def stated(lower: SupportsFloat, upper: SupportsFloat) -> str:
    """A range of inputs: short numbers stay as they were typed, others are rounded outward."""
    lower, upper = float(lower), float(upper)
    if _looks_typed(lower) and _looks_typed(upper):
        return exact(lower) if is_point(lower, upper) else f"{exact(lower)} to {exact(upper)}"
    return number(lower, digits=4) if is_point(lower, upper) else span(lower, upper)


def _places(value: float, least: int) -> int:
    """Decimal places that show two digits of a probability's distance from 0 or 1, if that is small."""
    distance = value if value <= 0.999 else 1 - value
    return max(least, 1 - _magnitude(distance)) if distance > 0 else least


def _probability(value: float, places: int, mode: str, accuracy: float, decimals_down_to: float) -> str:
    """One probability, or one end of a range. Below `decimals_down_to` it is written with a power of ten."""
    margin = max(accuracy, _NEAREST_TO_ONE)
    if value < accuracy:
        return "0" if mode == ROUND_FLOOR else f"less than {_ten_to(_magnitude(accuracy))}"
    if 1 - value < margin:
        return "1" if mode == ROUND_CEILING else f"more than {1 - Decimal(repr(margin)):f}"
    places = _places(value, places)
    rounded = _decimal(value, -places).quantize(Decimal(1).scaleb(-places), mode, _EXACT)
    return _power_of_ten(rounded) if rounded < Decimal(repr(decimals_down_to)) else f"{rounded:f}"


def probability(
    lower: SupportsFloat,
    upper: SupportsFloat | None = None,
    threshold: float | None = None,
    accuracy: float = FULL_ACCURACY,
) -> str:
    """A probability or a range of them, never on the wrong side of the threshold.

    A small probability keeps two digits, and so does its complement. `accuracy` is the absolute error of
    the computation, as a power of ten: nothing nearer than that to 0 or 1 is printed.
    """
    lower, upper = float(lower), float(lower if upper is None else upper)
    if math.isnan(lower):
        return MISSING
    threshold_places = -int(Decimal(repr(threshold)).as_tuple().exponent) if threshold else 0
    places = min(max(3, threshold_places), 8)
    all_at_an_end = upper < accuracy or 1 - lower < max(accuracy, _NEAREST_TO_ONE)
    if is_point(lower, upper) or all_at_an_end:
        places = max(places, 4)
        just_under = threshold is not None and 0 < threshold - lower < 10.0 ** -_places(lower, places)
        return _probability(lower, places, ROUND_DOWN if just_under else ROUND_HALF_EVEN, accuracy, 1e-3)
    while threshold is not None and 0 < threshold - upper < 10.0**-places and places < 12:
        places += 1  # or rounding up would reach the threshold
    # Both ends get one format. Beside a plain decimal, a lower end that would need a power of ten is 0.
    decimals_down_to = 1e-6 if upper >= 1e-3 else 1.0
    if upper >= 1e-3 and lower < 1e-6:
        lower = 0.0
    first = _probability(lower, places, ROUND_FLOOR, accuracy, decimals_down_to)
    last = _probability(upper, places, ROUND_CEILING, accuracy, decimals_down_to)
    return first if first == last else f"{first} to {last}"


def tail(lower: SupportsFloat, upper: SupportsFloat, level: float) -> str:
    """A two-sided tail probability. It is capped at 1, and so can be exactly that."""
    return "1" if float(lower) == 1 else probability(lower, upper, level)


def p_value(p: float, least: float) -> str:
    """Never below the `least` that a simulation can give, and never rounded up across a level."""
    if least and p <= least * 1.001:
        return f"p ≤ {up(least).rstrip('0')}"
    if p < 0.001:
        return f"p = {probability(p, accuracy=1e-12)}".replace("= less than", "<")
    return f"p = {_rounded(p, math.inf, ROUND_DOWN, digits=2)}"


def percent(share: SupportsFloat) -> str:
    return f"{exact(100 * float(share))}%"


def chance(lower: float, upper: float | None = None, limit: float | None = None) -> str:
    """How often something happens, in percent. It is never on the wrong side of `limit`.

    >>> chance(0.01244), chance(0.7996, limit=0.8), chance(3e-7), chance(0.0124, 0.1151)
    ('1.24%', '79.9%', 'less than 0.001%', '1.2% to 11.6%')
    """
    if upper is not None and chance(lower) != chance(upper):
        return " to ".join(f"{end}%" for end in span(100 * lower, 100 * upper).split(" to "))
    if lower < 1e-5 or lower > 1 - 1e-5:
        return "0%" if lower == 0 else "less than 0.001%" if lower < 0.5 else "more than 99.999%"
    width = 100 * min(100 * (1 - lower), 1.0)
    text = number(100 * lower, width)
    if limit is not None and abs(lower - limit) > 1e-7 * limit and float(text) == round(100 * limit, 10):
        text = (up if lower > limit else down)(100 * lower, width)
    return f"{text}%"
