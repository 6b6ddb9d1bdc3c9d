"""Says what long work is doing. Work that ends within a few seconds says nothing."""

import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread
from typing import TypeVar

T = TypeVar("T")

FIRST_AFTER, THEN_EVERY = 4.0, 8.0  # seconds

_steps: ContextVar[list[str] | None] = ContextVar("steps", default=None)  # from the outermost inwards


def _watch(steps: list[str], finished: Event) -> None:
    start, wait = time.monotonic(), FIRST_AFTER
    while not finished.wait(wait):
        name, *inner = steps.copy()
        doing = f" ({', '.join(inner)})" if inner else ""
        sys.stderr.write(f"{name}: still working after {time.monotonic() - start:.0f} s{doing}\n")
        sys.stderr.flush()
        wait = THEN_EVERY


@contextmanager
def watched(name: str) -> Iterator[None]:
    """Report on the work inside under this name, unless it is part of other watched work."""
    if _steps.get() is not None:
        yield
        return
    steps, finished = [name], Event()
    token = _steps.set(steps)
    Thread(target=_watch, args=(steps, finished), daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        _steps.reset(token)


@contextmanager
def step(label: str) -> Iterator[None]:
    steps = _steps.get() or []
    depth = len(steps)
    steps.append(label)
    try:
        yield
    finally:
        del steps[depth:]


def counted(items: Collection[T], noun: str) -> Iterator[T]:
    """The items, each as a step such as "look 2 of 4". If the loop fails, the enclosing step clears up."""
    steps = _steps.get() or []
    depth = len(steps)
    for number, item in enumerate(items, start=1):
        steps[depth:] = [f"{noun} {number} of {len(items)}"] if len(items) > 1 else []
        yield item
    del steps[depth:]
