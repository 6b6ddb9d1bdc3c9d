"""A distribution under its usual name."""

import numpy as np

from luckreport.families.base import Textbook
from luckreport.wording import rounding


def _spread(named: Textbook) -> float:
    """Of a normal distribution, or roughly of the mean of a normal-inverse-gamma one."""
    numbers = named.parameters
    if "sd" in numbers:
        return float(numbers["sd"])
    return float(np.nan_to_num(np.sqrt(numbers["scale"] / numbers["shape"] / numbers["n"]), nan=np.inf))


def textbook_words(named: Textbook) -> str:
    """Such as "Beta(8, 2)". Where books differ in what the numbers mean, they are named."""
    if not all(
        np.isfinite(value) and (value >= 0 or name == "mean") for name, value in named.parameters.items()
    ):
        return "improper"
    values = {name: rounding.stated(value, value) for name, value in named.parameters.items()}
    if "mean" in values:  # its digits are those that its spread makes matter
        values["mean"] = rounding.brief(named.parameters["mean"], 100 * _spread(named))
    if list(values) == ["a", "b"]:
        return f"{named.name}({values['a']}, {values['b']})"
    return f"{named.name}({', '.join(f'{name} {value}' for name, value in values.items())})"
