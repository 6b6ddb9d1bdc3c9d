"""Results over grids of priors that the user did not choose, for a reader to try.

A *sweep* puts an array of priors in the place of one dataset's own. Its cells run over one dial, or over two
with the last varying fastest. A new kind of sweep is a function here and a line in `sweeps`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from luckreport.analysis import decisions
from luckreport.analysis.axes import padded, weighty
from luckreport.analysis.decisions import Decision, probability_under
from luckreport.analysis.fit import Fit, Interval
from luckreport.analysis.study import Study
from luckreport.analysis.tipping import NO_BORROWING, WEIGHTS
from luckreport.inference.conflict import tail_bounds
from luckreport.numerics.arrays import Array, array, thinned
from luckreport.posteriors.base import HasHdi
from luckreport.priors.region import Rectangle
from luckreport.priors.robust import RobustPriors
from luckreport.priors.sets import PriorSet
from luckreport.priors.shape import ShapePriors
from luckreport.priors.space import prior_space
from luckreport.scenario.items import Question
from luckreport.scenario.rows import BEFORE_DATA

MOST_PLACES = 4
_MOST_QUESTIONS, _MOST_CONTRASTS, _MOST_DISCOUNTS = 4, 2, 2  # in each place
_STRENGTHS, _GUESSES = 11, 19  # steps, at most
_GUESSES_IN_A_CONTRAST = 11  # there, each cell takes a search over the other arm's set
_SHARES = array([0, 1, 2, 5, *range(10, 101, 10)]) / 100


class Dial(NamedTuple):
    kind: str  # strength, guess, share or weight
    values: Array


class Place(NamedTuple):
    """The data whose prior is replaced."""

    row: int
    categories: tuple[int, ...]


class Sweep(NamedTuple):
    """Results have the shape (2, cells): their lower and upper bounds."""

    kind: str
    place: Place
    prior: str  # the one that it starts from
    dials: list[Dial]
    used: list[int]  # the cells of the user's own priors, the first prior's first
    mean: Array
    interval: Array
    tail: Array
    probabilities: dict[Decision, Array]


def _round_logs(lowest: float, highest: float, most: int) -> Array:
    """Such as 1, 2, 5, 10, 20, from just outside one end to just outside the other."""
    decades = np.arange(np.floor(np.log10(lowest)), np.ceil(np.log10(highest)) + 1)
    values = array([float(f"{lead}e{decade:.0f}") for decade in decades for lead in (1, 2, 5)])
    values = values[(values > lowest / 2.5) & (values < highest * 2.5)]
    return array(values[thinned(len(values), most)])


def _round_steps(lowest: float, highest: float, most: int) -> Array:
    least_step = (highest - lowest) / (most + 1)
    step = min(step for step in _round_logs(least_step, 3 * least_step, 9) if step >= least_step * 0.999)
    multiples = np.arange(np.ceil(lowest / step), np.floor(highest / step) + 1)
    return array([float(f"{step * multiple:.14g}") for multiple in multiples])


def _including(grid: Array, own: list[float]) -> Array:
    """Each of the user's own values takes the place of the nearest round one, so that the steps stay even."""
    nearest = [int(np.abs(grid - value).argmin()) for value in own]
    return np.union1d(np.delete(grid, nearest), own)


def _corners(study: Study, fits: list[Fit]) -> list[tuple[float, float]]:
    """(n0, best guess) of the single priors, and of the corners of the rectangles."""
    lower, upper = study.family.y_domain
    corners = [
        (n0, y0) for fit in fits if fit.prior.is_rectangle for n0 in fit.prior.n0 for y0 in fit.prior.y0
    ]
    guesses = [(n0, float(study.family.guess_of(y0))) for n0, y0 in corners if n0 > 0 and lower < y0 < upper]
    return list(dict.fromkeys((float(f"{n0:.14g}"), float(f"{guess:.14g}")) for n0, guess in guesses))[:8]


def _guess_grid(study: Study, place: Place, fits: list[Fit], own: list[Decision]) -> Array:
    """Around the priors' best guesses, the data and the events."""
    family, sample = study.family, fits[0].sample.take(place.row)
    noise = fits[0].standard_error[place.row] * array([-2, 0, 2])
    marks = [
        *(
            (sample.mean if family.has_statistic else family.y_of(fits[0].mle[place.row]))
            + np.nan_to_num(noise)
        ),
        *(y for each in own for y in decisions.landmarks(study, each)),
    ]
    marks += [y for fit in fits for y in fit.prior.y0]
    inside = array([y for y in marks if family.y_domain[0] < y < family.y_domain[1]])
    guesses = family.guess_of(inside)
    if family.y_fixes_parameter:
        guesses = np.append(guesses, [fit.estimates["median"].take(place.row).ends for fit in fits])
    lower, upper = np.sort(family.guess_of(array(family.y_domain)))
    guesses = guesses[(guesses > lower) & (guesses < upper)]
    if not len(guesses):
        return np.empty(0)
    most = _GUESSES_IN_A_CONTRAST if any(each.arm for each in own) else _GUESSES
    if lower == 0 and guesses.max() > 20 * guesses.min() and guesses.max() < upper / 10:
        grid = _round_logs(guesses.min() / 2, guesses.max() * 2, most)
    else:
        grid = _round_steps(*padded(guesses, (lower, upper), 0.5), most)
    return array(grid[(grid > lower) & (grid < upper)])


def sweep(
    study: Study, kind: str, place: Place, name: str, priors: PriorSet, dials: list[Dial], used: list[int]
) -> Sweep:
    """Under `priors`, an array with an entry per cell, in place of the prior with this name."""
    fit = study.fit(name, place.categories)
    posteriors, level = fit.varied(priors, fit.sample.take(place.row)), fit.levels[0]
    if fit.headline is Interval.HDI and isinstance(posteriors, HasHdi):
        interval = posteriors.hdi(level)
    else:
        interval = posteriors.central(level)
    own = _decisions(study, place, None if kind == "any_prior" else name)
    probabilities = {
        each: array([probability_under(study, each, priors, upper)[0] for upper in (False, True)])
        for each in own
    }
    tail = np.fmin(tail_bounds(posteriors), fit.shape_tail[place.row])
    estimate = posteriors.mean() if fit.family.estimated_by == "mean" else posteriors.quantile(0.5)
    return Sweep(kind, place, name, dials, used, estimate.ends, interval.ends, tail, probabilities)


def _decisions(study: Study, place: Place, prior: str | None = None) -> list[Decision]:
    """The contrasts and questions that rest on these data, each once; under one prior, if it is given."""
    here = [each for each in study.get(decisions.decisions) if (each.row, each.categories) == place]
    by_name = {each.name: each for each in reversed(here) if prior in (None, each.prior)}
    contrasts = [by_name[name] for name in study.scenario.contrasts if name in by_name]
    questions = [by_name[name] for name in study.scenario.questions if name in by_name]
    return contrasts[:_MOST_CONTRASTS] + questions[:_MOST_QUESTIONS]


def _any_prior(study: Study, place: Place) -> Iterator[Sweep]:
    """Single conjugate priors, over strength and best guess."""
    priors = {name: study.scenario.priors[name] for name in study.shown.priors_of(place.row)}
    # Where a prior also guesses the spread, the first guess that there is stays in place.
    names = [name for name, prior in priors.items() if prior.guessed_sd] or list(priors)
    # So does the first belief about a Weibull shape that comes with a guess.
    shapes = {name: prior.shape for name, prior in priors.items() if isinstance(prior, ShapePriors)}
    if shapes:
        names = sorted(shapes, key=lambda name: np.isnan(priors[name].y0.lower))
    needs_spread = "sd0" in prior_space(study.family.component).coordinates
    if study.family.missing_sd or (needs_spread and not priors[names[0]].guessed_sd):
        return
    fits = weighty(study, [study.fit(name, place.categories) for name in priors], np.array([place.row]))
    grid = _guess_grid(study, place, fits, _decisions(study, place)) if fits else np.empty(0)
    if len(grid) < 2:
        return
    alike = [study.fit(name) for name in shapes if shapes[name] == shapes[names[0]]]
    corners = _corners(study, alike or fits)
    sizes = [
        size for size in (fits[0].sample.n[place.row], *(fit.prior.n0.upper for fit in fits)) if size > 0
    ] or [1.0]
    strengths = _including(_round_logs(min(sizes) / 5, max(sizes) * 5, _STRENGTHS), [n0 for n0, _ in corners])
    guesses = _including(grid, [guess for _, guess in corners])
    n0, y0 = (
        part.ravel() for part in np.meshgrid(strengths, study.family.y_of_guess(guesses), indexing="ij")
    )
    region = Rectangle((n0, n0), (y0, y0))
    region.sd0 = study.scenario.priors[names[0]].sd0
    used = [
        int(strengths.searchsorted(n0) * len(guesses) + guesses.searchsorted(guess)) for n0, guess in corners
    ]
    dials = [Dial("strength", strengths), Dial("guess", guesses)]
    yield sweep(study, "any_prior", place, names[0], priors[names[0]].with_regions(region), dials, used)


def _discounts(study: Study, place: Place) -> Iterator[Sweep]:
    priors = {name: study.fit(name, place.categories).prior for name in study.shown.priors_of(place.row)}
    discounts = {name: prior.discount for name, prior in priors.items() if prior.discount}
    for name, own in list(discounts.items())[:_MOST_DISCOUNTS]:
        shares = np.union1d(_SHARES, own)
        borrowed, used = (
            priors[name].borrowing(np.maximum(shares, NO_BORROWING)),
            shares.searchsorted(own).tolist(),
        )
        found = sweep(study, "discount", place, name, borrowed, [Dial("share", shares)], used)
        yield found._replace(tail=np.where(shares > 0, found.tail, np.nan))  # a faded prior claims nothing


def _weights(study: Study, place: Place) -> Iterator[Sweep]:
    priors = {name: study.fit(name, place.categories).prior for name in study.shown.priors_of(place.row)}
    robust = {name: prior for name, prior in priors.items() if isinstance(prior, RobustPriors)}
    for name, prior in list(robust.items())[:_MOST_DISCOUNTS]:
        weights = np.union1d(WEIGHTS, array(prior.weight))
        used = weights.searchsorted(array(prior.weight)).tolist()
        yield sweep(study, "weight", place, name, prior.weighted(weights), [Dial("weight", weights)], used)


def places(study: Study) -> list[Place]:
    """Those that a decision rests on, or else the leading ones."""
    decided = [each for each in study.get(decisions.decisions) if decisions.is_reported(study, each)]
    # A contrast's second arm is the control, whose prior is the one most often in doubt.
    decided.sort(key=lambda each: (isinstance(each.rule, Question), each.arm != "b"))
    every = [Place(each.row, each.categories) for each in decided]
    every = every or [Place(case.row, study.categories_of(case.component)) for case in study.shown.cases]
    return [place for place in dict.fromkeys(every) if place.row != BEFORE_DATA][:MOST_PLACES]


def sweeps(study: Study) -> list[Sweep]:
    return [
        own
        for place in places(study)
        for kind in (_weights, _discounts, _any_prior)
        for own in kind(study, place)
    ]
