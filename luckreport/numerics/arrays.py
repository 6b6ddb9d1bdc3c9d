"""Array types and the few helpers that all numerical code shares."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from luckreport.numerics import threads

Array: TypeAlias = NDArray[Any]
Values: TypeAlias = Array | float
Mask: TypeAlias = Array | bool

# Limits at the edge of a prior set pass through 0 and inf on purpose. The searches reject nan themselves.
no_float_warnings = np.errstate(all="ignore")
_LARGE_BATCH = 1000  # elements, from which sorting them costs little beside a special function's inverse


def array(values: Any) -> Array:
    return np.asarray(values, dtype=float)


def shape_of(*values: Values | Mask) -> tuple[int, ...]:
    """The shape to which all of these broadcast."""
    shapes = {getattr(value, "shape", ()) for value in values} - {()}
    return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)


def spread(values: Values | Mask, shape: tuple[int, ...]) -> Array:
    """As `np.broadcast_to`, which takes several times as long for a small array."""
    values = np.asarray(values)
    if values.shape == shape:
        return values
    whole = np.empty(shape, values.dtype)
    whole[...] = values
    return whole


def compute_where(out: Values, mask: Mask, compute: Callable[..., Any], *args: Values) -> Array:
    """`out`, with `compute(*args)` where the mask holds. Other elements cost nothing."""
    if not np.count_nonzero(mask):
        return array(out)
    result = np.empty(np.broadcast(out, mask, *args).shape)
    result[...] = out
    chosen = spread(mask, result.shape)
    result[chosen] = compute(*(spread(arg, result.shape)[chosen] for arg in args))
    return result


def either(mask: Mask, yes: Callable[..., Any], no: Callable[..., Any], *args: Values) -> Array:
    """Like `where(mask, yes(*args), no(*args))`, computing each element once."""
    chosen = np.count_nonzero(mask)
    if chosen in (0, np.size(mask)):
        result = array((yes if chosen else no)(*args))
        return result if np.ndim(mask) == 0 else result + np.zeros(np.shape(mask))
    return compute_where(compute_where(0.0, mask, yes, *args), np.logical_not(mask), no, *args)


def swap_where(mask: Mask, first: Values, second: Values) -> tuple[Array, Array]:
    """The two arrays, with their elements exchanged where the mask holds."""
    return np.where(mask, second, first), np.where(mask, first, second)


def in_blocks(compute: Callable[..., Array], size: int, *args: Array) -> Array:
    """Apply `compute` to one-dimensional arguments a block at a time, which bounds memory."""
    blocks = [slice(start, start + size) for start in range(0, max(len(args[0]), 1), size)]
    results = threads.each(lambda block: compute(*(arg[block] for arg in args)), blocks)
    return np.concatenate(results, axis=-1)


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
    shape = np.broadcast(*columns).shape
    flat = [spread(column, shape).ravel() for column in columns]
    first, back = distinct_places(*flat)
    return [column[first] for column in flat], back.reshape(shape)


def distinct_places(*columns: Array) -> tuple[Array, Array]:
    """For flat columns: where each distinct combination first stands, and each row's place among those."""
    order = np.lexsort(columns)
    is_new = np.arange(len(order)) == 0
    for in_order in (column[order] for column in columns):
        is_new[1:] |= in_order[1:] != in_order[:-1]
    back = np.empty(len(order), np.intp)
    back[order] = is_new.cumsum() - 1
    return order[is_new], back


def once_each(compute: Callable[..., Array], *args: Values | Mask) -> Array:
    """`compute(*args)` for a slow function, which in a large batch is spared the arguments that repeat."""
    if np.broadcast(*args).size < _LARGE_BATCH:
        return compute(*args)
    distinct, back = distinct_rows(*args)
    return array(compute(*distinct)[back])
