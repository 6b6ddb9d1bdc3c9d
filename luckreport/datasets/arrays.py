"""Data given as arrays through the Python interface."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from luckreport.datasets.sample import Sample
from luckreport.errors import LuckError
from luckreport.families import BaseFamily
from luckreport.numerics.arrays import Array, array, no_float_warnings

ARRAY_ROLES = {"n", "mean", "tau", "values", "sd"}


def only_column(value: Any) -> Any:
    """A DataFrame as its one column. As an array, its rows would be taken for as many datasets."""
    if not hasattr(value, "columns"):
        return value
    if len(value.columns) != 1:
        raise LuckError(
            f"The DataFrame has {len(value.columns)} columns. Give the one that holds the data, as in "
            "frame['hours']. For one dataset per column, give frame.to_numpy().T."
        )
    return value[value.columns[0]]


def refuse_durations(value: Any) -> None:
    """As numbers, they would be counts of microseconds."""
    if getattr(getattr(value, "dtype", None), "kind", "") == "m":
        raise LuckError("Give durations as numbers in your unit, such as durations / pd.Timedelta(days=1).")


def as_numbers(value: Any) -> Array:
    """Refuses what NumPy would silently misread."""
    value = np.asanyarray(only_column(value))
    refuse_durations(value)
    if value.dtype.kind == "M":
        raise LuckError("These are dates, and not numbers. For ages from dates, give start and end.")
    if np.ma.is_masked(value):
        raise LuckError("Some entries are masked. Remove them, as compressed() does.")
    try:
        return array(value)
    except (TypeError, ValueError) as error:
        raise LuckError(f"Give numbers: {error}.") from None


@no_float_warnings
def sample_from(family: BaseFamily, **given: ArrayLike) -> Sample:
    """From some of the `ARRAY_ROLES`."""
    arrays = {name: as_numbers(part) for name, part in given.items()}
    n, mean, tau, values, sd = map(arrays.get, ("n", "mean", "tau", "values", "sd"))
    if not all(np.isfinite(part).all() for part in arrays.values()):
        raise LuckError("The data hold nan or inf. Remove those entries.")
    if values is not None and len(arrays) == 1:
        x = np.atleast_1d(values)
        t = _statistics(family, x)
        gaps = t - t.sum(axis=-1, keepdims=True) / max(x.shape[-1], 1)
        return Sample.of(x.shape[-1], t.sum(axis=-1), (gaps**2).sum(axis=-1))
    if values is not None or n is None or (mean is None) == (tau is None):
        raise LuckError("Give n with mean, n with tau, or values.")
    if (sd is None) == ("sd" in family.summary_roles):
        raise LuckError("Give sd with a summary for normal_unknown_sd, and for no other family.")
    rows = (family.read_total if mean is None else family.read_summary)({"sd": array(sd)} | arrays)
    return Sample.of(rows.n, rows.tau, rows.ss, rows.timed)


def _statistics(family: BaseFamily, x: Array) -> Array:
    if not family.known_shape:
        return family.read_values({"values": x.ravel()}).tau.reshape(x.shape)
    shape = np.broadcast_shapes(x.shape[:-1], family.known_shape)
    t = np.broadcast_to(x, (*shape, x.shape[-1])).reshape(np.prod(shape), -1).copy()
    for variant, rows in family.variants(shape):
        t[rows] = _statistics(variant, t[rows])
    return t.reshape(*shape, -1)
