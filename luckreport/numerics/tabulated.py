"""Distributions that are known by their log density alone, up to a constant."""

from collections.abc import Callable
from functools import cached_property
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.polynomial import chebyshev

from luckreport.errors import SearchError
from luckreport.numerics import quadrature
from luckreport.numerics.arrays import Array, Mask, Values, array, blend, compute_where, distinct_rows
from luckreport.numerics.distribution import OUTSIDE_BULK, ParameterDistribution
from luckreport.numerics.interpolation import horner
from luckreport.numerics.links import IDENTITY, Link
from luckreport.numerics.quadrature import BLOCK, Panels
from luckreport.numerics.roots import find_root

_DEPTH = 36  # a table leaves out tails of about 1e-16
_FAINT = 1e-9  # so a smaller tail is integrated on its own


class Densities(NamedTuple):
    """Many densities of z, the link of a parameter. Rows choose among them."""

    log: quadrature.LogFunction
    landmarks: Callable[[Array], Array]  # for flat rows, the first edges of a quadrature along a second axis


def _integral_in_powers(terms: int) -> Array:
    """The matrix from a Chebyshev series to the coefficients of its integral from -1."""
    integrals = chebyshev.chebint(np.eye(terms), lbnd=-1).T
    return array(
        [np.pad(powers := chebyshev.cheb2poly(each), (0, terms + 1 - len(powers))) for each in integrals]
    )


_INTEGRAL = _integral_in_powers(quadrature.TERMS)


class Table:
    """The distribution functions of `count` densities, as a polynomial on each panel.

    All panels lie in flat arrays, ordered by row and then by place. A search for one is by a complex key,
    since NumPy orders complex numbers by their real part, here the row, and then by the imaginary.
    """

    def __init__(self, densities: Densities, count: int, link: Link) -> None:
        self.densities, self.count, self.link = densities, count, link
        blocks = []
        for rows in np.array_split(np.arange(count), count // BLOCK + 1):
            block = quadrature.panels(densities.log, rows, densities.landmarks(rows), _DEPTH)
            blocks.append(block._replace(row=rows[block.row]))
        unordered = Panels(*map(np.concatenate, zip(*blocks, strict=True)))
        order = np.lexsort((unordered.left, unordered.row))
        panels = Panels(*(part[order] for part in unordered))
        self.log_mass = panels.log_totals(count)
        if not np.isfinite(self.log_mass).all():
            raise SearchError("A posterior could not be computed: the data lie beyond floating-point range.")

        row, self._left, self._right = panels.row, panels.left, panels.right
        self._first = np.searchsorted(row, np.arange(count + 1))
        self._mass = np.exp(panels.log_masses() - self.log_mass[row])
        share = panels.series @ _INTEGRAL
        self._share = np.ascontiguousarray((share / share.sum(axis=1, keepdims=True)).T)  # from 0 to 1
        place = np.arange(len(row)) - self._first[row] + 1
        by_row = np.zeros((count, place.max(initial=0) + 2))
        by_row[row, place] = self._mass
        self._before = by_row.cumsum(axis=1)[row, place - 1]
        self._after = by_row[:, ::-1].cumsum(axis=1)[:, ::-1][row, place + 1]
        self._by_left, self._by_before = _key(row, self._left), _key(row, self._before)
        self._by_after = _key(row, -(self._after + self._mass))

    def _panel(self, keys: Array, rows: Array, value: Values) -> Array:
        """The row's last panel whose key is at most `value`, or else its first."""
        last = np.searchsorted(keys, _key(rows, value), side="right") - 1
        return np.asarray(np.maximum(last, self._first[rows]))

    def tail(self, rows: Array, z: Values, upper: Mask) -> Array:
        panel = self._panel(self._by_left, rows, z)
        left, right = self._left[panel], self._right[panel]
        place = np.clip(2 * (z - left) / (right - left) - 1, -1, 1)
        share = np.where(np.abs(place) == 1, place > 0, horner(self._share.take(panel, axis=1), place))
        inside = self._mass[panel] * np.clip(np.where(upper, 1 - share, share), 0, 1)
        return array(np.where(upper, self._after[panel], self._before[panel]) + inside)

    def quantile(self, rows: Array, p: Values, upper: Mask) -> Array:
        upper, p = np.not_equal(upper, p > 0.5), np.minimum(p, 1 - p)
        panel = np.where(upper, self._panel(self._by_after, rows, -p), self._panel(self._by_before, rows, p))
        inside = (p - np.where(upper, self._after[panel], self._before[panel])) / self._mass[panel]
        share = np.clip(np.where(upper, 1 - inside, inside), 0, 1)

        def excess(place: Array, panel: Array, share: Array) -> Array:
            return array(horner(self._share.take(panel, axis=1), place) - share)

        # The start is right for an exponential density that puts as much in the panel's first half.
        half = np.clip(self._share[0, panel], 1e-6, 1 - 1e-6)
        rate = np.log((1 - half) / half) + 1e-9
        start = np.clip(np.log1p(share * np.expm1(2 * rate)) / rate - 1, -1, 1)
        slope = rate * (share + 1 / np.expm1(2 * rate))
        place = find_root(excess, start, panel, share, slope=slope, bracket=(-1, 1), tolerance=1e-10)
        z = blend(self._left[panel], self._right[panel], (place + 1) / 2)
        return np.where(p > 0, z, np.where(upper, np.inf, -np.inf))

    def log_expectation(
        self, log_g: Callable[..., Array], rows: Array, *args: Array, marks: Array | None = None
    ) -> Array:
        """log E[g(z, *args)] for flat arguments; inf if it diverges. `marks` are landmarks of g."""

        def log_f(entries: Array, z: Array) -> Array:
            return array(self.densities.log(rows[entries], z) + log_g(z, *(arg[entries] for arg in args)))

        edges = self.densities.landmarks(rows)
        edges = edges if marks is None else np.hstack([edges, marks])
        return array(quadrature.log_integrals_over_line(log_f, edges) - self.log_mass[rows])

    def far_tail(self, rows: Array, z: Array, upper: Array) -> Array:
        """To full relative precision, for flat arguments."""
        z, upper, edges = z[:, None], upper[:, None], self.densities.landmarks(rows)
        edges = np.where(upper, np.maximum(edges, z), np.minimum(edges, z))
        beyond = quadrature.log_integrals(lambda entries, z: self.densities.log(rows[entries], z), edges)
        return array(np.exp(beyond - self.log_mass[rows]))

    @cached_property
    def bulk(self) -> Array:
        """Of each row, as (3, rows). A contrast asks for it at every step of a search."""
        p, upper = array([[OUTSIDE_BULK], [0.5], [OUTSIDE_BULK]]), np.array([[False], [False], [True]])
        return self.link.back(self.quantile(np.arange(self.count), p, upper))

    def _log_distance(self, z: Array, origin: Array) -> Array:
        """log |x - origin|, also where x itself would overflow."""
        if self.link is IDENTITY:
            return array(np.log(np.abs(z - origin)))
        log_x, log_origin = self.link.log_back(z), np.log(origin)
        return array(np.maximum(log_x, log_origin) + np.log(-np.expm1(-np.abs(log_x - log_origin))))

    @cached_property
    def mean(self) -> Array:
        """By the distance from a value below the whole distribution, since only logs are integrated."""
        origin = self._left[self._first[:-1]] if self.link is IDENTITY else np.zeros(self.count)
        return array(origin + np.exp(self.log_expectation(self._log_distance, np.arange(self.count), origin)))

    @cached_property
    def sd(self) -> Array:
        def finite_sd(rows: Array, mean: Array) -> Array:
            middle = self.quantile(rows[:, None], array([0.02, 0.5, 0.98]), False)  # parts the two peaks
            log_variance = self.log_expectation(
                lambda z, mean: 2 * self._log_distance(z, mean), rows, mean, marks=middle
            )
            return array(np.exp(log_variance / 2))

        endless = np.full(self.count, np.inf)
        return compute_where(endless, np.isfinite(self.mean), finite_sd, np.arange(self.count), self.mean)

    @cached_property
    def reciprocal_mean(self) -> Array:
        if self.link is IDENTITY:
            return np.full(self.count, np.nan)
        return array(np.exp(self.log_expectation(lambda z: -self.link.log_back(z), np.arange(self.count))))

    @cached_property
    def odds_mean(self) -> Array:
        return array(np.exp(self.log_expectation(lambda logit: logit, np.arange(self.count))))


def _key(rows: Array, values: Values) -> Array:
    keys = np.empty(np.broadcast_shapes(np.shape(rows), np.shape(values)), complex)
    keys.real, keys.imag = rows, values
    return keys


class Tabulated(ParameterDistribution):
    """An array of distributions, each a row of a table. It is accurate to about 1e-7."""

    nodes = 48  # a meta-analysis gives a sharp peak on long tails
    mismatch = 2e-7  # since that density is itself interpolated

    def __init__(self, table: Table, rows: Array) -> None:
        self.table, self.rows, self.link = table, rows, table.link

    @property
    def log_mass(self) -> Array:
        """The constant by which the density was divided."""
        return array(self.table.log_mass[self.rows])

    def link_tail(self, z: Values, upper: Mask) -> Array:
        return self.table.tail(self.rows, z, upper)

    def raw_tail(self, x: Values, upper: Mask) -> Array:
        z = self.link.forward(x)
        tail = self.link_tail(z, upper)
        return compute_where(tail, (tail < _FAINT) & np.isfinite(z), self.table.far_tail, self.rows, z, upper)

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        return self.table.quantile(self.rows, p, upper)

    def link_log_density(self, z: Values) -> Array:
        return array(self.table.densities.log(self.rows, array(z)) - self.log_mass)

    def log_density(self, x: Values) -> Array:
        z = self.link.forward(x)
        return array(self.link_log_density(z) - self.link.log_slope(z))

    def bulk(self) -> Array:
        return array(self.table.bulk[:, self.rows])

    def centre(self) -> Array:
        return self.quantile(0.5)

    def mean(self) -> Array:
        return array(self.table.mean[self.rows])

    def sd(self) -> Array:
        return array(self.table.sd[self.rows])

    def reciprocal_mean(self) -> Array:
        return array(self.table.reciprocal_mean[self.rows])

    def odds_mean(self) -> Array:
        return array(self.table.odds_mean[self.rows])

    def expectation(
        self, log_g: Callable[..., Array], *args: Values, marks: Callable[..., Array] | None = None
    ) -> Array:
        """E[g(z, *args)] for a positive g. `marks(*args)` gives the landmarks of any narrow feature."""
        (rows, *distinct), back = distinct_rows(self.rows, *args)
        own_marks = marks(*distinct) if marks else None
        return array(np.exp(self.table.log_expectation(log_g, rows, *distinct, marks=own_marks))[back])


class HasRows(Protocol):
    @property
    def count(self) -> int: ...


Kept = TypeVar("Kept", bound=HasRows)


class RecentTables(Generic[Kept]):
    """A search asks for the same members for one quantity after another, and a quadrature at each level."""

    _MOST_ROWS, _MOST_TABLES = 30_000, 100  # a row takes about 4 kB

    def __init__(self) -> None:
        self._kept: list[tuple[object, dict[tuple[float, ...], int], Kept]] = []

    def holding(self, owner: object, columns: list[Array], build: Callable[..., Kept]) -> tuple[Kept, Array]:
        """A table with a row for each entry of the flat `columns`, and those rows. `build` makes one."""
        wanted = list(zip(*(column.tolist() for column in columns), strict=True))
        for place, (whose, row_of, table) in enumerate(self._kept):
            if whose == owner and all(entry in row_of for entry in wanted):
                self._kept.insert(0, self._kept.pop(place))
                return table, np.array([row_of[entry] for entry in wanted], dtype=np.intp)
        table = build(*columns)
        self._kept.insert(0, (owner, {entry: row for row, entry in enumerate(wanted)}, table))
        older_rows = np.cumsum([table.count for *_, table in self._kept[1 : self._MOST_TABLES]])
        del self._kept[1 + np.count_nonzero(older_rows <= self._MOST_ROWS) :]
        return table, np.arange(len(wanted))
