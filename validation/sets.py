"""A prior set as connected pieces, each the image of a unit cube."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq

from validation.cores import Array, Number
from validation.laws import Pair
from validation.model import Model, Priors
from validation.samples import Spec

Range = tuple[float, float]
SLACK = 1e-9  # how far, relatively, rounding may put a named prior outside its set
TEXTBOOK = ("beta", "gamma", "inverse_gamma", "normal")


def as_range(value: Any) -> Range:
    return (float(value[0]), float(value[1])) if isinstance(value, list) else (float(value), float(value))


def _spread(ends: Range, u: Array) -> Array:
    """Evenly in logs, and exact at both ends."""
    low, high = ends
    return np.full_like(u, low) if low == high else np.where(u == 1, high, low * (high / low) ** u)


def _position(ends: Range, x: Number) -> Number:
    low, high = ends
    return 0 * x if low == high else np.clip(np.log(x / low) / np.log(high / low), 0, 1)


def _within(ends: Range, x: float) -> bool:
    return ends[0] * (1 - SLACK) <= x <= ends[1] * (1 + SLACK)


class Axis(NamedTuple):
    nodes: Array  # of the first grid
    anchors: Array  # the ends and bends, where an extreme need not be flat


def _axis(free: bool, count: int, bends: Number = ()) -> Axis:
    if not free:
        return Axis(np.zeros(1), np.zeros(1))
    anchors = np.union1d([0.0, 1.0], np.round(bends, 14))
    close = np.add.outer(anchors, [-1e-3, -1e-7, 1e-7, 1e-3]).ravel()
    return Axis(np.unique(np.clip([*np.linspace(0, 1, count), *anchors, *close], 0, 1)), anchors)


@dataclass(frozen=True)
class Piece:
    """The axes are the discounted n0, sd0, and y0 from its least to its greatest at that n0."""

    n0: Range
    edges: Callable[[Array], Pair]  # before any discount
    corners: tuple[float, ...] = ()  # the n0 at which an edge bends or turns
    discount: Range = (1.0, 1.0)
    sd0: Range | None = None

    @property
    def span(self) -> Range:
        return self.n0[0] * self.discount[0], self.n0[1] * self.discount[1]

    def _y0_range(self, n0: Array, slack: float = 0.0) -> Pair:
        """Over all the priors that some discount brings to this n0."""
        if not self.corners:
            return self.edges(n0)
        first, last = np.clip(
            [n0 / self.discount[1] * (1 - slack), n0 / self.discount[0] * (1 + slack)], *self.n0
        )
        for corner in self.corners:  # a corner may touch the domain's edge, so rounding must not miss it
            first, last = (np.where(np.abs(n / corner - 1) < 1e-12, corner, n) for n in (first, last))
        if self.discount[0] == self.discount[1] and not slack:
            return self.edges(first)
        full = np.clip(np.array([*self.n0, *self.corners])[:, None], first, last)
        low, high = (edge.reshape(full.shape) for edge in self.edges(full.ravel()))
        return low.min(axis=0), high.max(axis=0)

    def axes(self) -> list[Axis]:
        bends = np.outer([*self.n0, *self.corners], self.discount).ravel() if self.corners else np.zeros(0)
        along = _axis(self.span[0] < self.span[1], 17, _position(self.span, bends))
        low, high = self._y0_range(_spread(self.span, along.nodes))
        return [
            along,
            _axis(bool(self.sd0 and self.sd0[0] < self.sd0[1]), 3),
            _axis(bool((low < high).any()), 5),
        ]

    def at(self, u: Array) -> Priors:
        n0 = _spread(self.span, u[:, 0])
        low, high = self._y0_range(n0)
        y0 = np.clip(low * (1 - u[:, 2]) + high * u[:, 2], low, high)
        return Priors(n0, n0 * y0, _spread(self.sd0, u[:, 1]) if self.sd0 else np.full_like(n0, np.nan))

    def locate(self, prior: Priors) -> Array | None:
        """Where the prior lies in the cube, or None if it is not a member."""
        if not _within(self.span, prior.n0) or (self.sd0 and not _within(self.sd0, prior.sd0)):
            return None
        y0 = prior.tau0 / prior.n0
        (low,), (high,) = self._y0_range(np.array([prior.n0]), slack=1e-13)
        if not max(low - y0, y0 - high) <= SLACK * max(abs(low), abs(high)):
            return None
        across = np.clip((y0 - low) / (high - low), 0, 1) if low < high else 0.0
        spread = _position(self.sd0, prior.sd0) if self.sd0 else 0.0
        return np.array([_position(self.span, prior.n0), spread, across])


@dataclass(frozen=True)
class Ray:
    """One prior, whose y0 need not exist, and its discounted multiples."""

    n0: float
    tau0: float
    discount: Range = (1.0, 1.0)
    faded: float = 0.0  # the n0 that a discount of 0 leads to
    improper: bool = False  # and so not changed by a discount

    def _n0(self, factor: Number) -> Number:
        return self.faded + factor * (self.n0 - self.faded)

    def axes(self) -> list[Axis]:
        return [_axis(self.discount[0] < self.discount[1], 17)]

    def at(self, u: Array) -> Priors:
        factor = _spread(self.discount, u[:, 0])
        return Priors(self._n0(factor), self.tau0 * factor, np.full_like(factor, np.nan))

    def locate(self, prior: Priors) -> Array | None:
        factor = prior.tau0 / self.tau0 if self.tau0 else prior.n0 / self.n0 if self.n0 else self.discount[0]
        wanted = [self._n0(factor), self.tau0 * factor]
        if not (_within(self.discount, factor) and np.allclose(prior[:2], wanted, rtol=SLACK, atol=0)):
            return None
        return np.array([_position(self.discount, factor)])


Region = Piece | Ray


def rectangle(n0: Range, y0: Range) -> Piece:
    return Piece(n0, lambda n: (np.full_like(n, y0[0]), np.full_like(n, y0[1])))


def _polygon(vertices: list[list[float]]) -> Piece:
    """A convex polygon's edges at n0 are the extremes of all the chords between its vertices."""
    chords = np.array([(*p, *q) for p, q in combinations(sorted(vertices), 2) if p[0] < q[0]])
    n1, y1, n2, y2 = chords.T[:, :, None]
    corners = sorted({float(n) for n, _ in vertices})

    def edges(n: Array) -> Pair:
        y = y1 * ((n2 - n) / (n2 - n1)) + y2 * ((n - n1) / (n2 - n1))
        y, spans = np.clip(y, np.minimum(y1, y2), np.maximum(y1, y2)), (n1 <= n) & (n <= n2)
        return np.where(spans, y, np.inf).min(axis=0), np.where(spans, y, -np.inf).max(axis=0)

    return Piece((corners[0], corners[-1]), edges, tuple(corners))


def _boat(spec: Spec) -> Piece:
    n0 = as_range(spec["n0"])

    def edges(n: Array) -> Pair:
        half = -spec["a"] * np.expm1(-spec["b"] * (n - n0[0])) / n
        return spec["y0"] - half, spec["y0"] + half

    def widening(n: float) -> float:
        return float((spec["b"] * n + 1) * np.exp(-spec["b"] * (n - n0[0])) - 1)

    widest = brentq(widening, *n0, xtol=1e-300, rtol=1e-14) if widening(n0[1]) < 0 else n0[1]
    return Piece(n0, edges, (widest,))


def _undiscounted(spec: Spec, model: Model, stopped: bool) -> list[Region]:
    if "any_of" in spec:
        return [piece for member in spec["any_of"] for piece in read_set(member, model, stopped)]
    if "polygon" in spec:
        return [_polygon(spec["polygon"])]
    if "boat" in spec:
        return [_boat(spec["boat"])]
    if spec.get("preset") == "jeffreys":
        n0, tau0 = model.jeffreys
        return [Ray(n0 + 0.5 if stopped else n0, tau0, improper=n0 <= 0)]
    if spec.get("preset") == "near_ignorance":
        return [rectangle(as_range(spec["n0"]), (0.0, 1.0))]
    for form in TEXTBOOK:
        if form in spec:
            n0, tau0 = model.textbook(form, spec[form])
            # With a shape of at most 1, the shape is what is multiplied. It is 0 at Jeffreys' n0.
            return [Ray(n0, tau0, faded=model.jeffreys[0] if n0 <= 0 else 0.0)]
    y0 = as_range(sorted(map(model.y_of, as_range(spec["guess"]))) if "guess" in spec else spec["y0"])
    return [
        replace(rectangle(as_range(spec["n0"]), y0), sd0=as_range(spec["sd0"]) if "sd0" in spec else None)
    ]


def read_set(spec: Spec, model: Model, stopped: bool = False) -> list[Region]:
    """`stopped` says that the data come from a test that ended at a fixed time."""
    low, high = as_range(spec.get("discount", 1))
    return [
        piece
        if isinstance(piece, Ray) and piece.improper
        else replace(piece, discount=(piece.discount[0] * low, piece.discount[1] * high))
        for piece in _undiscounted(spec, model, stopped)
    ]
