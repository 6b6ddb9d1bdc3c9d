"""The central interval of a system's chance of failure, under the uncertainty of its parameters.

A draw gives each component a level of its quantiles. The chance of failure rises with each q, so the least
quantile of any member gives a lower end that holds for all priors, and the greatest an upper one. Both err
wide for sets. So do beta factors: the upper end has the most common failures and the most independent ones.

The draws are the multiples of the square roots of primes, modulo 1 (Richtmyer), under several seeded shifts
whose scatter gives the error (Cranley and Patterson 1976). Sobol' points would need `scipy.stats`, which
takes longer to import than this does to run.
"""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, array, no_float_warnings
from luckreport.numerics.distribution import flush
from luckreport.numerics.interpolation import monotone_curves
from luckreport.systems.diagram import Diagram, Shock
from luckreport.systems.failures import PROBITS
from luckreport.systems.members import Members
from luckreport.systems.nodes import Nodes

ACCURACY = 0.02
_ERROR = ACCURACY / 4  # the relative standard error at which draws stop
_SHIFTS = 8
_FEWEST, _MOST = 512, 1 << 17  # draws under each shift
_WORK = 400_000_000  # nodes times draws at one time, past which the ends are widened by their error
_VALUES_AT_ONCE = 4_000_000
_FEW_TIMES = 14  # with more, the ends are interpolated between some
_LOG_NEGLIGIBLE = -30.0  # a lower end that is so far below the upper is widened at once
_TINY = 1e-300


class Central(NamedTuple):
    """Each has the shape (2, times)."""

    ends: Array
    is_accurate: Array  # otherwise the end errs wide


def _primes(count: int) -> Array:
    is_prime = np.ones(15 * count + 15, bool)
    is_prime[:2] = False
    for factor in range(2, int(len(is_prime) ** 0.5) + 1):
        is_prime[factor * factor :: factor] = False
    return np.flatnonzero(is_prime)[:count]


class Draws:
    def __init__(self, diagram: Diagram, nodes: Nodes, members: Mapping[str, Members], level: float) -> None:
        """`nodes` are those with the members' shocks."""
        self._component_of, self._nodes, self._members = diagram.component_of, nodes, members
        self._tails = (1 - level) / 2, (1 + level) / 2
        self._steps = np.sqrt(_primes(len(members))) % 1
        self._shifts = np.random.default_rng(0).random((len(members), _SHIFTS, 1))
        self._size = len(nodes) + 8 * len(members)  # the work of a draw

    def _chance(self, chances: Mapping[str, Array], event: Hashable) -> Array:
        name = event.component if isinstance(event, Shock) else self._component_of[str(event)]
        if beta := self._members[name].beta:
            shares = array(beta) if isinstance(event, Shock) else 1 - array(beta[::-1])
            return array(chances[name] * shares[:, None]).ravel()
        return chances[name].ravel()

    def _failure(self, times: Array, first: int, last: int) -> Array:
        """For these draws under each shift, as (times, 2, shifts, draws)."""
        block = int(np.clip(_VALUES_AT_ONCE // (2 * _SHIFTS * self._size), 1, _FEWEST))
        failure = np.empty((len(times), 2, _SHIFTS, last - first))
        for start in range(first, last, block):
            draws, drawn = np.arange(start, min(start + block, last)), {}
            for (name, own), step, shifts in zip(
                self._members.items(), self._steps, self._shifts, strict=True
            ):
                probits = special.ndtri((draws * step % 1 + shifts).ravel() % 1)
                places = (probits - PROBITS[0]) / (PROBITS[1] - PROBITS[0])
                drawn[name] = own.failures.drawn(places.clip(0, len(PROBITS) - 1.001))
            for own_failure, time in zip(failure, times, strict=True):
                chance_of = partial(self._chance, {name: at(time) for name, at in drawn.items()})
                values = self._nodes.failure(chance_of, 2 * _SHIFTS * len(draws))
                own_failure[..., draws - first] = values.reshape(2, _SHIFTS, -1)
        return failure

    def _log_ends(self, failure: Array) -> Array:
        """Over the last axis, with (lower, upper) moved from the second axis to the first."""
        places = [min(int(tail * failure.shape[-1]), failure.shape[-1] - 1) for tail in self._tails]
        ends = [np.partition(failure[:, side], at, axis=-1)[..., at] for side, at in enumerate(places)]
        return array(np.log(np.maximum(ends, _TINY)))

    def _settled(self, times: Array, most: int) -> Array:
        """The logs of the ends, and then how far each was widened, as (4, times)."""
        found, unsettled = np.empty((4, len(times))), np.arange(len(times))
        failure = self._failure(times, 0, min(_FEWEST, most))
        while True:
            count = failure.shape[-1]
            ends = self._log_ends(failure.reshape(len(failure), 2, -1))
            error = self._log_ends(failure).std(axis=-1, ddof=1) / np.sqrt(_SHIFTS)
            widening = np.where(error > _ERROR, 4 * error, 0.0)
            found[:, unsettled] = np.vstack([ends + widening * [[-1], [1]], widening])
            # At best, the error falls in proportion to the draws.
            may_settle = (
                (error > _ERROR) & (error * count <= _ERROR * most) & (ends > ends[1] + _LOG_NEGLIGIBLE)
            )
            if not (is_open := may_settle.any(axis=0)).any():
                return found
            unsettled = unsettled[is_open]
            more = self._failure(times[unsettled], count, 2 * count)
            failure = np.concatenate([failure[is_open], more], axis=-1)

    @no_float_warnings
    def central(self, times: Array) -> Central:
        """At sorted times."""
        most = int(np.clip(_WORK // (2 * _SHIFTS * self._size), _FEWEST // 8, _MOST))

        def at(times: Array) -> Array:
            blocks = np.array_split(times, (len(times) - 1) // _FEW_TIMES + 1)
            return np.hstack([self._settled(some, most) for some in blocks])

        if len(times) <= _FEW_TIMES:
            found = at(times)
        else:
            later = monotone_curves(lambda logs: at(np.exp(logs)), np.log(times[times > 0]), 5, ACCURACY / 2)
            found = np.hstack([at(times[:1]), later]) if times[0] == 0 else later
        return Central(_from_logs(found[:2]), found[2:] == 0)

    @no_float_warnings
    def sketch(self, times: Array) -> Array:
        """The ends from few draws, which will do for a figure."""
        count = int(np.clip(_WORK // (20 * _SHIFTS * self._size * len(times)), 32, _FEWEST))
        return _from_logs(self._log_ends(self._failure(times, 0, count).reshape(len(times), 2, -1)))


def _from_logs(logs: Array) -> Array:
    return flush(np.exp(logs))
