"""Blocks of a large batch, side by side. NumPy and SciPy let other threads run while they compute."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_count: ContextVar[int] = ContextVar("threads", default=1)


@contextmanager
def allowed(count: int) -> Iterator[None]:
    """For work that keeps nothing between calls, such as a table of recent results."""
    token = _count.set(count)
    try:
        yield
    finally:
        _count.reset(token)


def each(compute: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """In their order, on as many threads as are `allowed`. Each has the caller's `np.errstate`."""
    items = list(items)
    if (count := min(_count.get(), len(items))) < 2:
        return [compute(item) for item in items]
    with allowed(1):
        contexts = [copy_context() for _ in items]
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda context, item: context.run(compute, item), contexts, items))
