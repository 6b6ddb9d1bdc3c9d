"""What a joint posterior gives: the distribution of a life, of a hazard, and of the next unit's time.

Each is a mixture over the nodes of a `Rule`. Members have different numbers of nodes, and often hundreds, so
the parts lie in flat arrays and not in the list that a `Mixture` has.
"""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, Mask, Values, array, compute_where, in_blocks
from luckreport.numerics.distribution import Continuous, ParameterDistribution, flush
from luckreport.numerics.events import Event
from luckreport.numerics.links import LOG
from luckreport.numerics.roots import find_root
from luckreport.numerics.tabulated import Densities, Table
from luckreport.numerics.weibull.members import DEPTH, Line, Members, Rule, Slices

_FAINT = 1e-7  # a smaller probability may come from shapes that the rule leaves out
_BLOCK = 1024  # values at a time, each with all its parts


Form = Callable[[Members, Array, Array], Line]  # of some of these members, at these shapes


class Parts:
    """A quantity's distribution at each node of each member, with its weight."""

    def __init__(self, members: Members, form: Form, of_next: bool = False, tilt: int = 0) -> None:
        """With `of_next`, the quantity is the scale, and what is wanted is the lifetime of one more unit.

        `tilt` is as for a `Rule`.
        """
        self.members, self.form, self.of_next = members, form, of_next
        rule = Rule.of(members, self._bulk, tilt)
        self.runs, self.member, self.u = rule.runs, rule.member, rule.u
        self.slices = members.at(rule.member, rule.u)
        self.line = self._line(rule.member, self.slices)
        logs, firsts = self.slices.log_density() + rule.log_width, rule.runs.starts[:-1]
        peak = np.maximum.reduceat(logs, firsts)
        self.log_evidence = peak + np.log(np.add.reduceat(np.exp(logs - peak[rule.member]), firsts))
        self.weight = np.exp(logs - self.log_evidence[rule.member])

    @property
    def count(self) -> int:
        """Its size, in the rows of a `Table` that take as much memory."""
        return (len(self.weight) + 20 * int(self.slices.rates.is_inspected.sum())) // 50 + 1

    def _line(self, members: Array, slices: Slices) -> tuple[Array, Array]:
        """The same in terms of w, which is v + log b."""
        origin, slope = self.form(self.members, members, slices.shape)
        return array(origin - slope * slices.rates.log_b), np.broadcast_to(slope, members.shape)

    def _bulk(self, members: Array, slices: Slices) -> tuple[Array, Array]:
        """Centre and width, at each of these slices."""
        (origin, slope), (mode, _, curvature) = self._line(members, slices), slices.rates.top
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

    def tail(self, members: Array, z: Values, upper: Mask) -> Array:
        return self.average(partial(self._tail, self.slices, self.line), members, z, upper)

    def far_tail(self, members: Array, z: Array, upper: Array) -> Array:
        """To full relative precision, for flat arguments."""

        def log_f(entries: Array, u: Array) -> Array:
            slices = self.members.at(members[entries], u)
            line, parts = self._line(members[entries], slices), np.arange(len(u))
            tail = self._tail(slices, line, parts, z[entries], upper[entries])
            return array(slices.log_density() + np.log(tail))

        return array(np.exp(self.members.take(members).log_integral(log_f) - self.log_evidence[members]))

    def density(self, members: Array, z: Values) -> Array:
        def of_parts(parts: Array, z: Array) -> Array:
            origin, slope = (part[parts] for part in self.line)
            return array(self.slices.rates.density(parts, (z - origin) / slope) / np.abs(slope))

        return self.average(of_parts, members, z)

    @cached_property
    def spread(self) -> tuple[Array, Array]:
        """Roughly the mean and the standard deviation of each member's log."""
        (centre, width), firsts = self._bulk(self.member, self.slices), self.runs.starts[:-1]
        mean = np.add.reduceat(self.weight * centre, firsts)
        variance = np.add.reduceat(self.weight * (width**2 + (centre - mean[self.member]) ** 2), firsts)
        return mean, np.sqrt(variance)

    def quantile(self, members: Array, p: Values, upper: Mask) -> Array:
        """Solved on the scale of normal scores, where the distribution function is nearly a line."""

        def solve(members: Array, p: Array, upper: Array) -> Array:
            (mean, sd), sign = (part[members] for part in self.spread), np.where(upper, -1, 1)
            score = special.ndtri(p)

            def excess(z: Array, entries: Array) -> Array:
                tail = np.clip(self.tail(members[entries], z, upper[entries]), 1e-300, 1 - 1e-16)
                return array(sign[entries] * (special.ndtri(tail) - score[entries]))

            return find_root(
                excess, mean + sign * score * sd, np.arange(len(p)), slope=1 / sd, tolerance=1e-6
            )

        upper, p = np.not_equal(upper, p > 0.5), np.minimum(p, 1 - p)
        ends, *inputs = np.broadcast_arrays(np.where(upper, np.inf, -np.inf), members, p, upper)
        return compute_where(ends, inputs[1] > 0, solve, *inputs)

    def log_moment(self, order: int) -> Array:
        """log E[X^order] of each member. At a given shape, it only changes the power of λ in the density."""
        members, prior = self.members, self.members.model.shape
        every, facts = np.arange(len(members)), members.model.records.facts

        def log_f(members: Array, u: Array) -> Array:
            origin, slope = self.form(self.members, members, np.exp(u))
            return array(self.members.at(members, u, order * slope).log_density() + order * origin)

        # What is left of the power of λ at the least shape decides whether the integral converges at 0.
        slope = self.form(members, every, np.full(len(every), prior.least)).slope
        power = members.n0 + 1 + (facts.exact + facts.inspected)[members.record] + order * slope
        moments, finite = np.full(len(every), np.inf), np.flatnonzero(power > 1e-12)
        if not len(finite):
            return moments
        owner, parts, firsts = self.runs.spread(finite)
        logs = log_f(finite[owner], self.u[parts])
        terms = logs - self.slices.log_density()[parts] + np.log(self.weight[parts])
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
        if len(hard := finite[spills | (power < 0.5 * np.abs(order * slope))[finite]]):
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
        return array(np.exp(self.parts.spread[0][self.members]))

    def probability(self, event: Event) -> Array:
        chance = super().probability(event)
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

        return compute_where(chance, faint, of_faint, self.members)


class HazardDistribution(OverShapes):
    """Of the cumulative hazard H by some time. A unit has failed by then with the chance 1 - exp(-H)."""

    def expectation(
        self, under_gamma: Callable[[Array, Array], Array], at: Callable[[Array], Array]
    ) -> Array:
        """E[g(H)], for a g whose values run along a new last axis.

        `under_gamma(shape, log_scale)` gives it where H has that gamma distribution, as it has at each
        Weibull shape unless there are inspections. Then `at(log_hazard)`, which gives g itself, is used.
        """
        parts, (origin, _) = self.parts, self.parts.line
        distinct, back = np.unique(self.members, return_inverse=True)
        _, own, firsts = parts.runs.spread(distinct)
        terms = parts.weight[own, None] * parts.slices.rates.expectation(own, origin[own], under_gamma, at)
        return array(np.add.reduceat(terms, firsts)[back.reshape(self.members.shape)])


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
