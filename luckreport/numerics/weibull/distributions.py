"""What a joint posterior gives: the distribution of a life, of a hazard, and of the next unit's time.

Each is a mixture over the nodes of a `Rule`. Members have different numbers of nodes, and often hundreds, so
the parts lie in flat arrays and not in the list that a `Mixture` has.
"""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, Mask, Values, array, compute_where, distinct_rows, in_blocks
from luckreport.numerics.distribution import Continuous, ParameterDistribution, flush
from luckreport.numerics.events import Event
from luckreport.numerics.links import LOG
from luckreport.numerics.roots import find_root
from luckreport.numerics.tabulated import Densities, Table
from luckreport.numerics.weibull.members import DEPTH, Line, Members, Rule, Slices

_FAINT = 1e-7  # a smaller probability may come from shapes that the rule leaves out
_BLOCK = 512  # values at a time, each with all its parts


Form = Callable[[Members, Array, Array], Line]  # of some of these members, at these shapes


class Parts:
    """A quantity's distribution at each node of each member, with its weight."""

    def __init__(
        self, members: Members, form: Form, *others: Form, of_next: bool = False, tilt: int = 0
    ) -> None:
        """With `of_next`, the quantity is the scale, and what is wanted is the lifetime of one more unit.

        The rule serves the `others` too. `tilt` is as for a `Rule`.
        """
        self.members, self.form, self.of_next = members, form, of_next
        rule = Rule.of(members, [partial(self._bulk, each) for each in (form, *others)], tilt)
        self._log_moments: dict[int, Array] = {}
        self.runs, self.member, self.u = rule.runs, rule.member, rule.u
        self.slices = members.at(rule.member, rule.u)
        self.line = self._line(form, rule.member, self.slices)
        logs, firsts = self.slices.log_density() + rule.log_width, rule.runs.starts[:-1]
        peak = np.maximum.reduceat(logs, firsts)
        heights = np.exp(logs - peak[rule.member])
        totals = np.add.reduceat(heights, firsts)
        self.weight, self.log_evidence = heights / totals[rule.member], peak + np.log(totals)

    @cached_property
    def count(self) -> int:
        """Its size, in the rows of a `Table` that take as much memory."""
        return (len(self.weight) + 20 * int(self.slices.rates.is_inspected.sum())) // 50 + 1

    def _line(self, form: Form, members: Array, slices: Slices) -> tuple[Array, Array]:
        """The same in terms of w, which is v + log b."""
        origin, slope = form(self.members, members, slices.shape)
        return array(origin - slope * slices.rates.log_b), np.broadcast_to(slope, members.shape)

    def _bulk(self, form: Form, members: Array, slices: Slices) -> tuple[Array, Array]:
        """Centre and width, at each of these slices."""
        (origin, slope), (mode, _, curvature) = self._line(form, members, slices), slices.rates.top
        return origin + slope * mode, np.abs(slope) / (1.0 if self.of_next else np.sqrt(curvature + 0.5))

    def _tail(self, slices: Slices, line: tuple[Array, Array], parts: Array, z: Array, upper: Array) -> Array:
        origin, slope = (part[parts] for part in line)
        w = (z - origin) / slope
        if self.of_next:
            return slices.rates.next_tail(parts, -w, upper)
        return slices.rates.tail(parts, w, upper == (slope > 0))

    def average(self, of: Callable[..., Array], members: Array, *args: Mask | Values) -> Array:
        """The weighted mean of `of(parts, *args)`. The arguments broadcast."""

        def of_block(members: Array, *args: Array) -> Array:
            owner, parts, firsts = self.runs.spread(members)
            values = self.weight[parts] * of(parts, *(arg[owner] for arg in args))
            return array(np.add.reduceat(values, firsts))

        inputs = np.broadcast_arrays(members, *args)
        if not inputs[0].size:
            return np.zeros(inputs[0].shape)
        return in_blocks(of_block, _BLOCK, *(each.ravel() for each in inputs)).reshape(inputs[0].shape)

    def tail(self, members: Array, z: Values, upper: Mask, later: Values = 0.0) -> Array:
        """Of the quantity times exp(shape × `later`), which turns a hazard into that by a later time."""

        def of_parts(parts: Array, z: Array, upper: Array, later: Array) -> Array:
            return self._tail(self.slices, self.line, parts, z - self.slices.shape[parts] * later, upper)

        return self.average(of_parts, members, z, upper, later)

    def far_tail(self, members: Array, z: Array, upper: Array) -> Array:
        """To a few digits, however small, for flat arguments."""

        def log_f(entries: Array, u: Array) -> Array:
            slices = self.members.at(members[entries], u)
            line, parts = self._line(self.form, members[entries], slices), np.arange(len(u))
            tail = self._tail(slices, line, parts, z[entries], upper[entries])
            return array(slices.log_density() + np.log(tail))

        log_joint = self.members.take(members).log_integral(log_f, adaptive=False)
        return array(np.exp(log_joint - self.log_evidence[members]))

    def density(self, members: Array, z: Values) -> Array:
        def of_parts(parts: Array, z: Array) -> Array:
            origin, slope = (part[parts] for part in self.line)
            return array(self.slices.rates.density(parts, (z - origin) / slope) / np.abs(slope))

        return self.average(of_parts, members, z)

    @cached_property
    def _moments(self) -> list[Array]:
        """Of each member: the means of the centre and the shape, and their variances and covariance."""
        centre, width = self._bulk(self.form, self.member, self.slices)

        def mean(values: Array) -> Array:
            return array(np.add.reduceat(self.weight * values, self.runs.starts[:-1]))

        means = [mean(centre), mean(self.slices.shape)]
        centre, shape = centre - means[0][self.member], self.slices.shape - means[1][self.member]
        return [*means, mean(centre**2 + width**2), mean(shape**2), mean(centre * shape)]

    def spread(self, members: Array, later: Values = 0.0) -> tuple[Array, Array]:
        """Roughly the mean and the standard deviation of each member's log."""
        centre, shape, variance, of_shape, covariance = (moment[members] for moment in self._moments)
        return centre + later * shape, np.sqrt(variance + later * (2 * covariance + later * of_shape))

    def quantile(self, members: Array, p: Values, upper: Mask, later: Values = 0.0) -> Array:
        """Solved on the scale of normal scores, where the distribution function is nearly a line."""

        def excess(z: Array, members: Array, score: Array, upper: Array, later: Array) -> Array:
            tail = np.clip(self.tail(members, z, upper, later), 1e-300, 1 - 1e-16)
            return array(np.where(upper, -1, 1) * (special.ndtri(tail) - score))

        def solve(members: Array, p: Array, upper: Array, later: Array) -> Array:
            (mean, sd), score = self.spread(members, later), special.ndtri(p)
            start = mean + np.where(upper, -1, 1) * score * sd
            return find_root(excess, start, members, score, upper, later, slope=1 / sd, tolerance=1e-4)

        upper, p = np.not_equal(upper, p > 0.5), np.minimum(p, 1 - p)
        ends, *inputs = np.broadcast_arrays(np.where(upper, np.inf, -np.inf), members, p, upper, later)
        distinct, back = distinct_rows(*inputs)  # both bounds on a median ask for the same
        return np.where(
            inputs[1] > 0, compute_where(0.0 * distinct[1], distinct[1] > 0, solve, *distinct)[back], ends
        )

    def log_moment(self, order: int) -> Array:
        """log E[X^order] of each member."""
        if order not in self._log_moments:
            self._log_moments[order] = self._log_moment(order)
        return self._log_moments[order]

    def _log_moment(self, order: int) -> Array:
        """At a given shape, it only changes the power of λ in the density."""
        members, prior = self.members, self.members.model.shape
        every, facts = np.arange(len(members)), members.model.records.facts

        def log_f(members: Array, u: Array) -> Array:
            origin, slope = self.form(self.members, members, np.exp(u))
            return array(self.members.at(members, u, order * slope).log_density() + order * origin)

        # What is left of the power of λ at the least shape decides whether the integral converges at 0.
        lost = order * self.form(members, every, np.full(len(every), prior.least)).slope
        power = members.n0 + 1 + (facts.exact + facts.inspected)[members.record] + lost
        moments, finite = np.full(len(every), np.inf), np.flatnonzero(power > 1e-12)
        if not len(finite):
            return moments
        owner, parts, firsts = self.runs.spread(finite)
        origin, slope = (part[parts] for part in self.line)
        given_shape = order * origin + self.slices.rates.log_moment(parts, order * slope)
        terms, logs = given_shape + np.log(self.weight[parts]), given_shape + self.slices.log_density()[parts]
        peak = np.maximum.reduceat(terms, firsts)
        moments[finite] = peak + np.log(np.add.reduceat(np.exp(terms - peak[owner]), firsts))
        if prior.is_known:
            return moments

        # The rule will not do where the moment comes from shapes that it leaves out, or is nearly infinite.
        top, lasts = np.maximum.reduceat(logs, firsts), np.append(firsts[1:], len(logs)) - 1
        least, most = np.log(prior[:2])
        step = self.u[parts[firsts + 1]] - self.u[parts[firsts]]
        at_least = np.maximum(log_f(finite, np.full(len(finite), least)), logs[firsts])
        spills = (at_least > top + 4 - DEPTH) & (self.u[parts[firsts]] - least > step)
        spills |= (logs[lasts] > top + 4 - DEPTH) & (most - self.u[parts[lasts]] > step)
        if len(hard := finite[spills | (power < 0.5 * np.abs(lost))[finite]]):
            exact = members.take(hard).log_integral(lambda entries, u: log_f(hard[entries], u))
            moments[hard] = exact - self.log_evidence[hard]
        return moments


class OverShapes(Continuous):
    """An array of distributions, each that of one member. Probabilities are accurate to about 1e-6."""

    link = LOG

    def __init__(self, parts: Parts, members: Array) -> None:
        self.parts, self.members = parts, members

    def link_tail(self, z: Values, upper: Mask) -> Array:
        return self.parts.tail(self.members, z, upper)

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        return self.parts.quantile(self.members, p, upper)

    def centre(self) -> Array:
        return array(np.exp(self.parts.spread(self.members)[0]))

    def probability(self, event: Event) -> Array:
        members, back = np.unique(self.members, return_inverse=True)  # both bounds ask for the same
        return array(self._probability(members, event)[back.reshape(self.members.shape)])

    def _probability(self, members: Array, event: Event) -> Array:
        chance = OverShapes(self.parts, members).between(*event.ends)
        faint = chance < _FAINT
        if not faint.any() or self.parts.members.model.shape.is_known:
            return chance

        def of_faint(members: Array) -> Array:
            lower, upper = (np.full(len(members), end) for end in self.link.forward(array(event.ends)))
            above = self.parts.tail(members, lower, False) > 0.5
            tails = [
                compute_where(0.0, np.isfinite(z), self.parts.far_tail, members, z, above)
                for z in (lower, upper)
            ]
            return flush(np.abs(tails[1] - tails[0]))

        return compute_where(chance, faint, of_faint, members)


class HazardDistribution(Continuous):
    """Of the cumulative hazard H by some time. A unit has failed by then with the chance 1 - exp(-H)."""

    link = LOG

    def __init__(self, parts: Parts, members: Array, later: Array) -> None:
        """`later` is the log of each time over that which the parts are about."""
        self.parts, (self.members, self.later) = parts, np.broadcast_arrays(members, later)

    def link_tail(self, z: Values, upper: Mask) -> Array:
        return self.parts.tail(self.members, z, upper, self.later)

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        return self.parts.quantile(self.members, p, upper, self.later)

    def centre(self) -> Array:
        return array(np.exp(self.parts.spread(self.members, self.later)[0]))

    def expectation(
        self, under_gamma: Callable[[Array, Array], Array], at: Callable[[Array], Array]
    ) -> Array:
        """E[g(H)], for a g whose values run along a new last axis.

        `under_gamma(shape, log_scale)` gives it where H has that gamma distribution, as it has at each
        Weibull shape unless there are inspections. Then `at(log_hazard)`, which gives g itself, is used.
        """
        parts, (origin, _) = self.parts, self.parts.line

        def of_block(members: Array, later: Array) -> Array:
            owner, own, firsts = parts.runs.spread(members)
            shift = origin[own] + parts.slices.shape[own] * later[owner]
            terms = parts.weight[own, None] * parts.slices.rates.expectation(own, shift, under_gamma, at)
            return array(np.add.reduceat(terms, firsts).T)

        distinct, back = distinct_rows(self.members, self.later)
        return array(in_blocks(of_block, _BLOCK // 8, *distinct).T[back])


class LifeDistribution(OverShapes, ParameterDistribution):
    """Of a parameter that the scale fixes once the shape is given."""

    def link_log_density(self, z: Values) -> Array:
        return array(np.log(self.parts.density(self.members, z)))

    def log_density(self, x: Values) -> Array:
        z = self.link.forward(x)
        return np.where(np.isfinite(z), self.link_log_density(z) - z, -np.inf)

    def mean(self) -> Array:
        return array(np.exp(self.parts.log_moment(1))[self.members])

    def sd(self) -> Array:
        first, second = self.parts.log_moment(1), self.parts.log_moment(2)
        sd = np.exp(second / 2) * np.sqrt(np.maximum(-np.expm1(2 * first - second), 0))
        return array(np.where(np.isinf(second), np.inf, sd)[self.members])

    def reciprocal_mean(self) -> Array:
        return array(np.exp(self.parts.log_moment(-1))[self.members])


def shape_table(members: Members) -> Table:
    """The distribution of the shape itself."""
    least, most = np.log(members.model.shape[:2])
    low, high = members.bulk()
    # The density leaps to 0 at the ends of the range, and a table asks to see it die away beyond.
    outside = [least - 1, np.nextafter(least, -np.inf), least, most, np.nextafter(most, np.inf), most + 1]
    edges = np.hstack([np.linspace(low, high, 5, axis=1), np.tile(outside, (len(members), 1))])

    def log_density(own: Array, u: Array) -> Array:
        inside = (u >= least) & (u <= most)
        nowhere = np.full(np.broadcast_shapes(own.shape, u.shape), -np.inf)
        return compute_where(nowhere, inside, lambda own, u: members.at(own, u).log_density(), own, u)

    return Table(Densities(log_density, lambda own: edges[own]), len(members), LOG)
