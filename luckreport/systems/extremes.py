"""The least and the greatest chance that a system fails, over all of its components' sets at once.

The chance is linear in each component's law of failed units. With the others fixed, one search over its set
finds a component's best member. The components take turns at that until none gains. Two of them might still
gain by changing together, which `proof` rules out. Where it cannot, the bound is one that errs wide.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from luckreport.numerics.arrays import Array, array, no_float_warnings
from luckreport.numerics.distribution import flush
from luckreport.systems.diagram import Diagram, averaged
from luckreport.systems.laws import at_least
from luckreport.systems.members import Cases, Choice, Members
from luckreport.systems.proof import STATES_AT_ONCE, Proof

TOLERANCE = 1e-7  # relative, and a tenth of the accuracy that is promised
_ROUNDING = 1e-13
_SWEEPS = 60
_RESTARTS = 4
_MOST_SEARCHES = 200  # for one component in one case, in the bound that errs wide


class Extremes(NamedTuple):
    """The first two axes of each array are (lower, upper) and the time. A third goes by component."""

    bounds: Array
    attained: Array  # by some choice of priors; inside `bounds` where they are not proved the extremes
    without: Array  # the chance of failure if this component never failed
    is_redundant: Array  # the loss of all its units is worse than that of one
    prior_swing: Array  # the change as this component alone takes its prior from the other bound
    beta_swing: Array


class _Ascent:
    """A member of each set for each case, and the turns that improve them."""

    def __init__(self, diagram: Diagram, members: Mapping[str, Members], cases: Cases) -> None:
        self.diagram, self.members, self.cases = diagram, members, cases
        self.count = len(cases.time)
        self.choices: dict[str, Choice] = {}
        self.laws = {
            name: np.full((self.count, own.units + 1), 1 / (own.units + 1)) for name, own in members.items()
        }
        self.given: dict[str, Array] = {}  # the chance of failure by (case, failed units of this component)
        self._searched: dict[str, Array] = {}  # the weights for which each choice was made

    def climb(self) -> Array:
        value = self._sweep()
        for _ in range(_SWEEPS):
            before, value = value, self._sweep()
            if (np.abs(value - before) <= 0.01 * TOLERANCE * value).all():
                break
        return value

    def restart(self, rows: Array, choices: Mapping[str, Choice]) -> None:
        for name, choice in choices.items():
            self._take(name, rows, choice)
            self._searched[name][rows] = np.nan

    def _take(self, name: str, rows: Array, choice: Choice) -> None:
        self.choices.setdefault(name, choice).put(rows, choice)
        self.laws[name][rows] = self.members[name].law(choice)

    def _sweep(self) -> Array:
        """A state's chance of being reached depends on the earlier components, and its chance of failure on
        the later ones. So one pass down and one up give every component its turn.
        """
        arrivals = self.diagram.arrivals(self.laws)

        def average(name: str, given: Array) -> Array:
            self.given[name] = np.einsum("sc,skc->ck", arrivals[name], given)
            self._improve(name, _weights(np.einsum("sc,skc->ck", arrivals[name], _rises(given))))
            return averaged(given, self.laws[name])

        return self.diagram.upwards(average, self.count)

    def _improve(self, name: str, weights: Array) -> None:
        own = self.members[name]
        if name not in self.choices:
            self._take(name, np.arange(self.count), own.extreme(weights, self.cases))
            self._searched[name] = weights
        is_same = np.abs(weights - self._searched[name]) <= 0.1 * TOLERANCE * weights + 1e-15
        if own.has_trade_off and len(rows := np.flatnonzero(~is_same.all(axis=1))):
            cases, weights = self.cases.take(rows), weights[rows]
            found = own.extreme(weights, cases)
            gain = ((at_least(own.law(found)) - at_least(self.laws[name][rows])) * weights).sum(axis=1)
            is_better = cases.sign * gain > 0
            self._take(name, rows[is_better], found.take(is_better))
            self._searched[name][rows] = weights


def _rises(given: Array) -> Array:
    """What the k-th failed unit adds to the chance of failure, without rounding noise."""
    rises = np.diff(given, axis=1)
    return np.where(rises > _ROUNDING * given[:, 1:], rises, 0.0)


def _weights(rises: Array) -> Array:
    """Only their ratios matter."""
    largest = rises.max(axis=-1, keepdims=True)
    return np.where(largest > 0, rises / largest, 1.0)


def _erring_wide(ascent: _Ascent, rows: Array) -> Array:
    """As if each state could choose its own member. Where states are many, each k chooses its own."""
    cases = ascent.cases.take(rows)

    def average(name: str, given: Array) -> Array:
        own = ascent.members[name]
        if not own.has_trade_off:
            return averaged(given, ascent.laws[name][rows])
        rises = _rises(given).transpose(0, 2, 1)  # (states, cases, k)
        by_state = len(given) <= _MOST_SEARCHES
        weights = _weights(rises) if by_state else np.eye(own.units)[:, None].repeat(len(rows), axis=1)
        each = cases.take(np.tile(np.arange(len(rows)), len(weights)))
        tails = at_least(own.law(own.extreme(weights.reshape(-1, own.units), each))).reshape(weights.shape)
        return array(
            given[:, 0] + (rises * (tails if by_state else np.einsum("kck->ck", tails))).sum(axis=-1)
        )

    return ascent.diagram.upwards(average, len(rows))


def _extremes(diagram: Diagram, members: Mapping[str, Members], times: Array, tolerance: Array) -> Extremes:
    cases = Cases(np.tile(times, 2), np.repeat([False, True], len(times)))
    ascent, tolerance = _Ascent(diagram, members, cases), np.tile(tolerance, 2)
    attained = ascent.climb()
    is_proved = np.ones(len(attained), bool)
    if sum(own.has_trade_off for own in members.values()) > 1:
        proof, rows = Proof(diagram, members, cases, ascent.laws), np.arange(len(attained))
        for _ in range(_RESTARTS):
            is_proved[rows], rows, better = proof.challenge(rows, attained, tolerance)
            if not len(rows):
                break
            ascent.restart(rows, better)
            attained = ascent.climb()
    bounds = attained.copy()
    if len(rows := np.flatnonzero(~is_proved)):
        sign = cases.sign[rows]
        bounds[rows] = sign * np.maximum(sign * _erring_wide(ascent, rows), sign * attained[rows])
        attained = np.where(np.abs(bounds - attained) <= tolerance * attained, bounds, attained)
    by_component = zip(*(_effects(ascent, name) for name in members), strict=True)
    return Extremes(
        flush(bounds).reshape(2, -1),
        flush(attained).reshape(2, -1),
        *(np.stack(effect, axis=-1).reshape(2, len(times), -1) for effect in by_component),
    )


def _effects(ascent: _Ascent, name: str) -> tuple[Array, ...]:
    given, own = ascent.given[name], ascent.choices[name]
    opposite = own.take(np.roll(np.arange(ascent.count), ascent.count // 2))

    def swing(other: Choice) -> Array:
        change = at_least(ascent.laws[name]) - at_least(ascent.members[name].law(other))
        return array(np.maximum(ascent.cases.sign * (change * _rises(given)).sum(axis=1), 0))

    return (
        given[:, 0],
        given[:, -1] - given[:, 1] > 1e-9 * (given[:, -1] - given[:, 0]),
        swing(own._replace(independent=opposite.independent)),
        swing(own._replace(beta=opposite.beta)),
    )


@no_float_warnings
def extremes(diagram: Diagram, members: Mapping[str, Members], times: Array, tolerance: Array) -> Extremes:
    """At each of the `times`, to its relative `tolerance`."""
    blocks = min(2 * len(times) * diagram.states // STATES_AT_ONCE + 1, len(times))
    parts = [
        _extremes(diagram, members, times[some], tolerance[some])
        for some in np.array_split(np.arange(len(times)), blocks)
    ]
    return Extremes(*(np.concatenate(field, axis=1) for field in zip(*parts, strict=True)))
