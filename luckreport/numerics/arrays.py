"""Array types and the few helpers that all numerical code shares."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Values: TypeAlias = Array | float
Mask: TypeAlias = Array | bool

# Limits at the edge of a prior set pass through 0 and inf on purpose. The searches reject nan themselves.
no_float_warnings = np.errstate(all="ignore")
_LARGE_BATCH = 1000  # elements, from which sorting them costs little beside a special function's inverse


def array(values: Any) -> Array:
    return np.asarray(values, dtype=float)


def compute_where(out: Values, mask: Mask, compute: Callable[..., Any], *args: Values) -> Array:
    """`out`, with `compute(*args)` where the mask holds. Other elements cost nothing."""
    if not np.count_nonzero(mask):
        return array(out)
    result, chosen, *inputs = np.broadcast_arrays(out, mask, *args)
    result = result.astype(float)
    result[chosen] = compute(*(arg[chosen] for arg in inputs))
    return result


def either(mask: Mask, yes: Callable[..., Any], no: Callable[..., Any], *args: Values) -> Array:
    """Like `where(mask, yes(*args), no(*args))`, computing each element once."""
    if np.ndim(mask) == 0:
        return array((yes if mask else no)(*args))
    return compute_where(compute_where(0.0, mask, yes, *args), np.logical_not(mask), no, *args)


def swap_where(mask: Mask, first: Values, second: Values) -> tuple[Array, Array]:
    """The two arrays, with their elements exchanged where the mask holds."""
    return np.where(mask, second, first), np.where(mask, first, second)


def in_blocks(compute: Callable[..., Array], size: int, *args: Array) -> Array:
    """Apply `compute` to one-dimensional arguments a block at a time, which bounds memory."""
    starts = range(0, max(len(args[0]), 1), size)
    return np.concatenate([compute(*(arg[i : i + size] for arg in args)) for i in starts], axis=-1)


def blend(lower: Values, upper: Values, share: Values) -> Array:
    """Linear interpolation that is exact at both ends."""
    return array(lower * (1 - share) + upper * share)


def log_blend(lower: Values, upper: Values, share: Values) -> Array:
    """Geometric interpolation that is exact at both ends."""
    blended = array(lower * np.exp(share * np.log(upper / lower)))
    np.copyto(blended, upper, where=share == 1)
    return blended


def thinned(count: int, most: int) -> Array:
    """At most `most` evenly spread indices into `count` items, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def distinct_rows(*columns: Values) -> tuple[list[Array], Array]:
    """The distinct combinations of some arrays that broadcast, and each element's place among them."""
    spread = np.broadcast_arrays(*columns)
    flat = [column.ravel() for column in spread]
    order = np.lexsort(flat)
    is_new = np.ones(len(order), bool)
    is_new[1:] = np.any([column[order[1:]] != column[order[:-1]] for column in flat], axis=0)
    back = np.empty(len(order), np.intp)
    back[order] = is_new.cumsum() - 1
    return [column[order[is_new]] for column in flat], back.reshape(spread[0].shape)


def once_each(compute: Callable[..., Array], *args: Values | Mask) -> Array:
    """`compute(*args)` for a slow function, which in a large batch is spared the arguments that repeat."""
    if np.broadcast(*args).size < _LARGE_BATCH:
        return compute(*args)
    distinct, back = distinct_rows(*args)
    return array(compute(*distinct)[back])
