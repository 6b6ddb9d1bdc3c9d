import math
import random
from decimal import Decimal

import pytest

from luckreport.wording import rounding
from luckreport.wording.amounts import PERCENT


def read(text):
    return Decimal(
        text.replace("\xa0×\xa010", "e").translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-", ","))
    )


@pytest.mark.parametrize(
    ("ends", "text"),
    [
        ((0.29, 0.58), "0.290 to 0.580"),
        ((-660_500, 11.9), "−661,000 to 12"),
        ((-8.16, 33.51), "−8.2 to 33.6"),
        ((-0.036, 33.51), "−0.04 to 33.6"),
        ((0.2761, 0.4331), "0.276 to 0.434"),
        ((-0.4331, -0.2761), "−0.434 to −0.276"),
        ((299836.72, 299868.08), "299,836.7 to 299,868.1"),
        ((2.1049e-10, 7.771e-10), "2.10 × 10⁻¹⁰ to 7.78 × 10⁻¹⁰"),
        ((0.0036102, 0.70958), "0.0036 to 0.710"),
        ((0, 0.0000123), "0 to 0.0000123"),
        ((0, 0.00000123), "0 to 1.23 × 10⁻⁶"),
        ((1.234e8, 5.551e9), "1.2 × 10⁸ to 5.56 × 10⁹"),
        ((1e12 + 1.5, 1e12 + 30.5), "1,000,000,000,001.5 to 1,000,000,000,030.5"),
        ((5.66947, math.inf), "5.66 to ∞"),
        ((-math.inf, -5.471), "−∞ to −5.47"),
        ((1e6 + 1.2e-6, 1e6 + 3.4e-5), "1,000,000.0000012 to 1,000,000.0000340"),
        ((0.1 + 0.2, 0.3), "0.300"),
        ((2 / 3, 2 / 3), "0.667"),
        ((math.nan, 1), "–"),
        ((1, math.nan), "–"),
    ],
)
def test_span(ends, text):
    assert rounding.span(*ends).replace("\xa0", " ") == text


def test_a_printed_range_holds_the_true_one_and_little_more():
    rng = random.Random(1)
    for _ in range(3000):
        lower = rng.choice([-1, 1]) * 10 ** rng.uniform(-12, 12)
        upper = lower + abs(lower) * 10 ** rng.uniform(-7, 3)
        first, last = map(read, rounding.span(lower, upper).split(" to "))
        assert first <= Decimal(f"{lower:.12g}") and last >= Decimal(f"{upper:.12g}")
        assert last - first <= Decimal(upper - lower) * Decimal("1.021")


def test_digits_follow_a_given_width():
    assert rounding.span(299852.44, 299852.44, 31) == "299,852.4"
    assert rounding.span(0.50001, 0.50002, 0.2) == "0.500 to 0.501"
    assert rounding.number(1234.5, digits=2) == "1,200"


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((0.36714,), "0.3671"),
        ((2.4e-4,), "2.4 × 10⁻⁴"),
        ((0.00099,), "9.9 × 10⁻⁴"),
        ((0.001,), "0.0010"),
        ((0.999,), "0.9990"),
        ((1 - 8e-6,), "0.9999920"),
        ((0.0,), "less than 10⁻⁹⁹"),
        ((1.0,), "more than 0.9999999"),
        ((3e-9, 3e-9, None, 1e-6), "less than 10⁻⁶"),
        ((1 - 3e-9, 1.0, None, 1e-6), "more than 0.999999"),
        ((0.0, 0.2261), "0 to 0.227"),
        ((2.46e-4, 0.2261), "0.00024 to 0.227"),
        ((8.07e-12, 0.2261), "0 to 0.227"),
        ((0.9458, 1.0), "0.945 to 1"),
        ((0.9458, 0.999561), "0.945 to 0.99957"),
        ((1.29e-9, 1.21e-5), "1.2 × 10⁻⁹ to 1.3 × 10⁻⁵"),
        ((0.29, 0.57), "0.290 to 0.570"),
        ((0.89996, 0.89996, 0.9), "0.8999"),
        ((0.90004, 0.90004, 0.9), "0.9000"),
        ((0.5, 0.7, 0.9), "0.500 to 0.700"),
        ((0.5, 0.8996, 0.9), "0.5000 to 0.8996"),
        ((0.99951, 0.99981, 0.9999), "0.99951 to 0.99981"),
        ((math.nan,), "–"),
    ],
)
def test_probability(arguments, text):
    assert rounding.probability(*arguments).replace("\xa0", " ") == text


def test_inputs_are_echoed_as_typed():
    assert rounding.stated(299950, 300050) == "299,950 to 300,050"
    assert rounding.stated(0.1 * 43, 43) == "4.3 to 43"
    assert rounding.stated(11 / 43, 11 / 43) == "0.2558"
    assert rounding.stated(1 / 3, 2 / 3) == "0.333 to 0.667"
    assert [rounding.exact(x) for x in (100, 0.1 + 0.2, 12345678901234, math.inf)] == [
        *("100", "0.3", "12,345,678,901,234", "∞")
    ]
    assert [rounding.brief(x) for x in (299852.4, 85 / 3.6, 25.401, 1 - 1e-5 / 3)] == [
        "299,852.4",
        "23.61",
        "25.401",
        "0.99999667",
    ]
    assert rounding.brief(25.40723333, 0.004) == "25.407233"
    assert rounding.percent(0.999) == "99.9%"
    assert [PERCENT.span(*x) for x in ((1 / 7, 5 / 11), (math.nan,) * 2)] == ["14.2% to 45.5%", "–"]
