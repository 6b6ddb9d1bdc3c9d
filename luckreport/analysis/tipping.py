"""Where a verdict flips: in the (n0, y0) plane, and along the degree of borrowing."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from luckreport.analysis import contrasts
from luckreport.analysis.axes import weighty, y_range
from luckreport.analysis.study import Block, Study
from luckreport.fields import Span
from luckreport.inference.bounds import margin, verdict
from luckreport.inference.model import Model
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.roots import crossings
from luckreport.priors.region import PriorSet, Rectangle
from luckreport.scenario.items import Contrast, Question


class Decision(NamedTuple):
    """A verdict, seen as depending on one prior."""

    name: str  # of the question or contrast
    arm: str
    prior: str
    row: int
    rule: Question | Contrast
    verdict: str

    @property
    def categories(self) -> tuple[int, ...]:
        return self.rule.categories if isinstance(self.rule, Question) else ()


class Map(NamedTuple):
    n0_range: Span
    y0_range: Span
    n0: Array  # the curve
    y0: Array
    rising: Array  # the threshold is reached above the curve
    reached: Array  # on the grid of n0 by y0
    grid: tuple[Array, Array]
    simple: bool  # one curve at most at each n0, with no tip between two grid lines

    def branches(self) -> list[tuple[Array, Array]]:
        """The unbroken stretches of the curve."""
        step = self.grid[0][1] / self.grid[0][0]
        breaks = np.flatnonzero((self.n0[1:] > 1.001 * step * self.n0[:-1]) | np.diff(self.rising)) + 1
        return list(zip(np.split(self.n0, breaks), np.split(self.y0, breaks), strict=True))

    def shaded(self) -> tuple[Array, Array]:
        """The outline of the priors that miss the threshold, as one path of (n0, y0)."""
        n0, (bottom, top) = np.union1d(self.grid[0], self.n0), self.y0_range
        at = np.searchsorted(self.grid[0], n0).clip(max=len(self.grid[0]) - 1)
        reaches = self.reached[at].any(axis=1) | np.isin(n0, self.n0)
        # Between these two the threshold is reached; without a crossing, up to the frame.
        lower, upper = np.where(reaches, bottom, top), np.full(len(n0), top)
        for edge, side in ((lower, self.rising), (upper, ~self.rising)):
            edge[np.searchsorted(n0, self.n0[side])] = self.y0[side]
        frame = [(n0[0], bottom), (n0[-1], bottom), *zip(n0[::-1], lower[::-1], strict=True)]
        frame += [*zip(n0, np.maximum(upper, lower), strict=True), (n0[-1], top), (n0[0], top)]
        x, y = array(frame).T
        return x, y

    def flips(self, met: bool) -> "Flips | None":
        """The priors in the frame that give the other verdict."""
        rows, columns = np.nonzero(self.reached != met)
        if not len(rows):
            return None
        n0, y0 = np.append(self.grid[0][rows], self.n0), np.append(self.grid[1][columns], self.y0)
        # Where the curve can have a tip between grid lines, the box is widened by one step.
        factor, pad = (1, 0) if self.simple else (self.grid[0][1] / self.grid[0][0], np.diff(self.grid[1])[0])
        return Flips(
            Span(*np.clip([n0.min() / factor, n0.max() * factor], *self.n0_range)),
            Span(*np.clip([y0.min() - pad, y0.max() + pad], *self.y0_range)),
            (self.grid[0][rows[len(rows) // 2]], self.grid[1][columns[len(rows) // 2]]),
        )


class Flips(NamedTuple):
    n0: Span  # a box that holds them all
    y0: Span
    example: tuple[float, float]


def decisions(study: Study) -> list[Decision]:
    found = []
    for (prior, name), bounds in study.answers.items():
        asked = study.scenario.questions[name]
        for row in study.curved[1:] if study.pooled else [0]:
            outcome = str(verdict(bounds.lower[row], bounds.upper[row], asked.threshold))
            found.append(Decision(name, "", prior, int(row), asked, outcome))
    for name, answer in study.get(contrasts.answers).items():
        contrast = study.scenario.contrasts[name]
        for key, arm in zip("ab", contrast[:2], strict=True):
            found.append(
                Decision(name, key, arm.prior, study.row(arm.dataset, arm.group), contrast, answer.verdict)
            )
    return found


def _chance(study: Study, decision: Decision, prior: PriorSet, side: int | None = None) -> Array:
    """Bounds on the probability with another prior in this one's place."""
    model = Model(
        study.family, prior, study.fit(decision.prior, decision.categories).sample.take(decision.row)
    )
    if isinstance(decision.rule, Question):
        return array(model.probability(decision.rule.event, decision.rule.size)[:2])[
            slice(None) if side is None else side
        ]
    pair = replace(contrasts.pair_of(study, decision.rule), **{decision.arm: model})  # type: ignore[arg-type]
    return pair.probability(decision.rule.event, None if side is None else bool(side))[0]


def _ranges(study: Study, decision: Decision) -> tuple[Span, Span]:
    """One frame serves all priors and datasets of a question, so that its panels can be compared."""
    priors = [decision.prior] if decision.arm else list(study.scenario.priors)
    rows = np.array(
        [decision.row] if decision.arm or study.group[decision.row] else [0, *study.pooled.values()]
    )
    about_y = not study.family.free_spread or study.family.parameter.domain == study.family.y_domain
    if decision.arm:
        other = getattr(decision.rule, "b" if decision.arm == "a" else "a")
        marks = array(study.fit(other.prior).y.take(study.row(other.dataset, other.group))[:2]).tolist()
    elif isinstance(decision.rule, Question) and decision.rule.size is None and about_y:
        marks = study.family.y_of(
            array([end for end in decision.rule.event[:2] if np.isfinite(end)])
        ).tolist()
    else:
        marks = []
    fits = weighty(study, [study.fit(prior, decision.categories) for prior in priors], rows)
    sizes = [size for fit in fits for size in fit.prior.n0 if size > 0]
    data = [size for size in study.sample.n[rows] if size > 0]
    n0 = Span(min(sizes + data, default=1.0) / 4, max(sizes + data, default=1.0) * 10)
    return n0, y_range(study, priors, rows, decision.categories, *marks)


def _slack(study: Study, decision: Decision, y0: Array, n0: Array) -> Array:
    region = Rectangle((n0, n0), (y0, y0))
    region.sd0 = study.scenario.priors[decision.prior].sd0
    chance = _chance(study, decision, PriorSet((region,)), int(decision.verdict == "not_met"))
    return margin(chance, decision.rule.threshold or 0.0)


def _map(study: Study, decision: Decision) -> Map:
    n0_range, y0_range = _ranges(study, decision)
    simple = bool(decision.rule.event.side) and study.family.ordered
    n0 = np.geomspace(*n0_range, (25 if simple else 13) if decision.arm else 49)
    y0 = np.linspace(*y0_range, 5 if simple else 9 if decision.arm else 65)
    found = crossings(partial(_slack, study, decision), np.tile(y0, (len(n0), 1)), n0)
    flips = np.zeros((len(n0), len(y0)), dtype=int)
    np.add.at(flips, (found.row, np.clip(np.searchsorted(y0, found.x), 1, len(y0) - 1)), 1)
    reached = found.starts_true[:, None] ^ (flips.cumsum(axis=1) % 2 == 1)
    # Where the curve leaves through the bottom or the top of the frame.
    n0_all, y0_all, rising = [n0[found.row]], [found.x], [found.rising]
    for edge in (0, -1):
        for at in np.flatnonzero(np.diff(reached[:, edge])):
            along = crossings(
                lambda n, y=y0[edge]: _slack(study, decision, np.full(n.shape, y), n), n0[None, at : at + 2]
            )
            side = found.rising[0] if simple and len(found.x) else edge == 0
            n0_all, y0_all = [*n0_all, along.x], [*y0_all, np.full(len(along.x), y0[edge])]
            rising = [*rising, np.full(len(along.x), side)]
    curve = [np.concatenate(parts) for parts in (n0_all, y0_all, rising)]
    order = np.lexsort((curve[0], curve[2]))
    return Map(
        n0_range, y0_range, curve[0][order], curve[1][order], curve[2][order], reached, (n0, y0), simple
    )


def maps(study: Study) -> list[tuple[Decision, Map]]:
    known: dict[tuple[object, ...], Map] = {}
    found = []
    for decision in study.get(decisions):
        if decision.verdict:
            # For a question, the curve does not depend on the user's prior, except through sd0.
            own = (decision.prior, decision.verdict) if decision.arm or study.family.free_spread else ()
            if (key := (decision.name, decision.arm, decision.row, *own)) not in known:
                known[key] = _map(study, decision)
            found.append((decision, known[key]))
    return found


def _keys(study: Study, decision: Decision) -> Block:
    return study.keys(decision.prior, decision.row) | {"question": decision.name, "arm": decision.arm}


def tipping(study: Study) -> list[Block]:
    return [_keys(study, decision) | {"n0": found.n0, "y0": found.y0} for decision, found in study.get(maps)]


def _borrowing(study: Study) -> Iterator[Block]:
    for decision in study.get(decisions):
        prior = study.fit(decision.prior, decision.categories).prior
        if prior.undiscounted and prior.discount and (decision.arm or not study.group[decision.row]):
            shares = np.union1d(
                np.linspace(0.3, 1, 8),
                [*prior.discount, *np.geomspace(min(0.01, prior.discount.lower), 0.2, 7)],
            )
            lower, upper = array(
                [_chance(study, decision, prior.undiscounted.discounted(Span(d, d))) for d in shares]
            ).T
            yield _keys(study, decision) | {"discount": shares, "lower": lower, "upper": upper}


def borrowing(study: Study) -> list[Block]:
    return list(_borrowing(study))
