"""A two-arm rule's critical outcome in arm a for every outcome in arm b, and the chances that follow.

The edge is costly and smooth, so a spline stands in for it. For counts only its ceiling matters. Wherever
the spline comes near a whole number, that outcome's own verdict settles it, so the counts are exact.
"""

from collections.abc import Callable

import numpy as np

from luckreport.inference.designs.outcomes import Outcomes, likely_range, outcomes
from luckreport.inference.designs.two_arm import Edge, Members, Sizes, TwoArm
from luckreport.numerics.arrays import Array, array, in_blocks

NODES = 3001  # the integrand over arm b is nearly a step if arm a is much the larger

# These are in counts or, for measurements, in standard deviations of arm a's outcome.
_TOLERANCE = 1e-3  # of the spline, where whatever turns on it is checked
DOUBT = 5 * _TOLERANCE
_FINE_TOLERANCE = 1e-5  # where it is final: once the last knots are added, a chance is off by under 1e-6


class Boundary:
    """For the outcomes that are likely under `truths`, an array of (a, b) rows.

    With a `shortlist`, the edge is that of those priors alone, and is good to within `DOUBT`.
    """

    def __init__(
        self,
        rule: TwoArm,
        sizes: Sizes,
        truths: Array,
        by_some: bool = False,
        shortlist: Members | None = None,
    ) -> None:
        self.family, self.sizes, self.axis = rule.family, sizes, rule.axis
        self.edge = Edge(rule, sizes, truths[:, 0], by_some)
        self._verdicts: dict[float, bool] = {}  # by arm b's count, of the doubtful count in arm a

        def exact(position_b: Array) -> Array:
            tau_b = self.axis.tau(position_b)
            return self.edge.over_sets(tau_b)[0] if shortlist is None else self.edge.over(shortlist, tau_b)

        likely = self.axis.position(likely_range(self.family, sizes[1], truths[:, 1]))
        tolerance = (_TOLERANCE if self.family.discrete or shortlist else _FINE_TOLERANCE) * self.edge.unit
        self._curve = _spline(exact, likely.min(), likely.max(), tolerance, self.family.discrete)

    def smooth(self, tau_b: Array) -> Array:
        """The edge, as a position on the rule's axis."""
        return self._curve(self.axis.position(tau_b))

    def rounded(self, edge: Array) -> Array:
        """The first outcome at or past an edge. A count that is never reached lies one past the span."""
        first, last = self.edge.span
        return np.clip(np.ceil(edge), first, last + 1) if self.family.discrete else edge

    def critical(self, tau_b: Array, doubt: float = DOUBT) -> Array:
        """The first position in arm a that reaches the threshold. Counts within `doubt` are settled."""
        edge = self.smooth(tau_b)
        if not self.family.discrete:
            return edge
        nearest = edge.round()
        doubtful = (np.abs(edge - nearest) < doubt) & (nearest == np.clip(nearest, *self.edge.span))
        if len(new := np.setdiff1d(tau_b[doubtful], list(self._verdicts))):
            self._verdicts.update(zip(new, self.edge.reached(self.smooth(new).round(), new), strict=True))
        reached = [self._verdicts[count] for count in tau_b[doubtful]]
        edge[doubtful] = np.where(reached, nearest[doubtful], nearest[doubtful] + 1)
        return self.rounded(edge)

    def chance_from(self, critical: Array, truth_a: Array, control: Outcomes) -> Array:
        """That arm a reaches `critical`, which has an entry per outcome of the `control` arm."""
        return control.expect(self.axis.chance_from(critical, self.sizes[0], truth_a[..., None])).clip(0, 1)

    def chance(self, truths: Array, doubt: float = DOUBT, nodes: int = NODES) -> Array:
        """Of reaching the threshold, for each (a, b) row."""

        def block(truths: Array) -> Array:
            control = outcomes(self.family, self.sizes[1], truths[:, 1], nodes)
            return self.chance_from(self.critical(control.tau, doubt), truths[:, 0], control)

        return in_blocks(block, 64, truths)


def _spline(
    f: Callable[[Array], Array], first: float, last: float, tolerance: float, whole: bool
) -> Callable[[Array], Array]:
    """A cubic spline of `f`. Each gap between knots is halved until the spline has predicted its middle.

    If `whole`, the knots are whole numbers, so at worst every one of them is computed.
    """
    from scipy.interpolate import CubicSpline  # slow to import, and seldom needed

    def placed(x: Array) -> Array:
        return np.floor(x) if whole else x

    # The first two rounds share one call, since a call costs as much as a dozen points.
    knots = np.unique(placed(np.linspace(first, last, 17 if whole else 33)))
    values = f(knots)
    if whole and len(knots) > last - first:
        return lambda x: array(np.interp(x, knots, values))
    new = np.arange(len(knots)) % 2 == 1
    while new.any():
        missed = np.abs(values - CubicSpline(knots[~new], values[~new])(knots)) > tolerance
        halved = (missed[:-1] | missed[1:]) & (np.diff(knots) > (1 if whole else 1e-9 * (last - first)))
        if not halved.any():
            break
        middles = placed((knots[:-1] + knots[1:]) / 2)[halved]
        order = np.argsort(np.concatenate([knots, middles]))
        new = order >= len(knots)
        knots, values = np.concatenate([knots, middles])[order], np.concatenate([values, f(middles)])[order]
    spline = CubicSpline(knots, values)
    return lambda x: array(spline(x))
