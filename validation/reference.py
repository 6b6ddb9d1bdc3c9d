"""Every bounded quantity of a scenario, as a function of one prior and the set that it ranges over."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from validation.cores import Array, Number
from validation.families import ALIASES, PARAMETERS, make_model
from validation.laws import Event
from validation.model import EXACT, LONG, Model, Priors
from validation.samples import Sample, Spec, read_sample
from validation.search import Function, Search
from validation.sets import Region, read_set, rectangle
from validation.simplex import Box, category_names, read_boxes, read_counts

SIGNS = (-1, 1)


@dataclass(frozen=True)
class Key:
    table: str
    quantity: str
    stage: str = "posterior"
    component: str = ""


@dataclass(frozen=True)
class Bound:
    value: float
    yardstick: float = 0.0  # errors are relative to max(|value|, yardstick)


@dataclass
class Quantity:
    key: Key
    regions: Sequence[Region]
    lower: Function | None  # None where the quantity does not exist
    upper: Function | None = None  # only an interval has a second function
    yardstick: Callable[[Priors], Number] = lambda p: 0.0
    exact: Function | None = None  # for one prior, where doubles lose digits
    guide: Function | None = None  # see Search
    named: bool = True  # whether the table names the attaining priors
    jumps: bool = False

    def at(self, p: Priors, sign: int) -> Bound:
        f = self.exact or (self.upper if sign > 0 and self.upper else self.lower)
        assert f
        return Bound(float(np.ravel(f(p))[0]), float(np.ravel(self.yardstick(p))[0]))

    def bounds(self) -> dict[int, Bound]:
        assert self.lower
        found: dict[int, list[Bound]] = {sign: [] for sign in SIGNS}
        for region in self.regions:
            lower = Search(self.lower, region, self.guide)
            for sign, search in (-1, lower), (1, Search(self.upper, region) if self.upper else lower):
                p, value = search.extreme(sign)
                size = float(np.ravel(self.yardstick(p))[0])
                found[sign].append(self.at(p, sign) if self.exact else Bound(value, size))
        return _outermost(found)


def _outermost(found: dict[int, list[Bound]]) -> dict[int, Bound]:
    return {sign: (min if sign < 0 else max)(found[sign], key=lambda bound: bound.value) for sign in SIGNS}


@dataclass
class TailProbability(Quantity):
    """Twice the smaller of the two tails' extremes, piece by piece. `lower` and `upper` are the tails."""

    def bounds(self) -> dict[int, Bound]:
        found: dict[int, list[Bound]] = {sign: [] for sign in SIGNS}
        for region in self.regions:
            tails = [Search(f, region) for f in (self.lower, self.upper) if f]
            for sign in SIGNS:
                found[sign].append(Bound(min(1.0, 2 * min(tail.extreme(sign)[1] for tail in tails))))
        return _outermost(found)


@dataclass
class CategoricalEvidence(Quantity):
    boxes: Sequence[Box] = ()
    counts: Array = field(default_factory=lambda: np.zeros(0))

    def bounds(self) -> dict[int, Bound]:
        found: dict[int, list[Bound]] = {sign: [] for sign in SIGNS}
        for box in self.boxes:
            line = rectangle(box.n0, (0.0, 0.0))
            for sign in SIGNS:
                profile = partial(self._profile, box, sign)
                p, _ = Search(profile, line).extreme(sign)
                found[sign].append(Bound(float(profile(p, exact=True)[0]), 1.0))
        return _outermost(found)

    def _profile(self, box: Box, sign: int, p: Priors, exact: bool = False) -> Array:
        return box.evidence(p.n0, self.counts, sign, exact)


@dataclass(frozen=True)
class Problem:
    """One set and one sample of a family with a scalar parameter, or a margin of a categorical one."""

    model: Model
    regions: Sequence[Region]
    sample: Sample | None
    component: str = ""

    def stages(self) -> list[tuple[str, Sample]]:
        return [("prior", Sample())] + ([("posterior", self.sample)] if self.sample else [])

    def _corners(self) -> Iterator[Priors]:
        for region in self.regions:
            yield region.at(np.outer([0.0, 1.0], np.ones(len(region.axes()))))

    def proper(self, s: Sample) -> bool:
        return all(self.model.proper(p, s).all() for p in self._corners())

    def _quantity(self, key: Key, s: Sample, lower: Function, **options: Number) -> Quantity:
        return Quantity(key, self.regions, lower if self.proper(s) else None, **options)

    def summaries(self, stage: str, s: Sample, level: float) -> Iterator[Quantity]:
        law, following = partial(self.model.parameter, s=s), partial(self.model.predictive, s=s)
        tail = (1 - level) / 2

        def make(table: str, name: str, lower: Function, **options: Number) -> Quantity:
            return self._quantity(Key(table, name, stage, self.component), s, lower, **options)

        def size(p: Priors) -> Number:
            return law(p).yardstick()

        yield make("estimates", "mean", lambda p: law(p).mean(), yardstick=size)
        yield make("estimates", "sd", lambda p: law(p).sd())
        yield make("estimates", "median", lambda p: law(p).quantile(0.5), yardstick=size)
        yield make(
            "intervals",
            "hdi",
            lambda p: law(p).hdi(level)[0],
            upper=lambda p: law(p).hdi(level)[1],
            yardstick=size,
            jumps=True,
        )
        for name, source in (("central", law), ("predictive", following)):
            yield make(
                "intervals",
                name,
                lambda p, source=source: source(p).quantile(tail),  # type: ignore[misc]
                upper=lambda p, source=source: source(p).quantile(tail, upper=True),
                yardstick=lambda p, source=source: source(p).yardstick(),
                jumps=name == "predictive",
            )

    def question(self, name: str, spec: Spec, stage: str, s: Sample) -> Quantity:
        about = spec.get("parameter") or spec["next"]
        event, size = Event.read(about), about.get("trials", about.get("exposure", 1))

        def probability(event: Event, p: Priors) -> Array:
            law = self.model.parameter(p, s) if "parameter" in spec else self.model.predictive(p, s, size)
            return law.probability(event)

        guide = partial(probability, Event(high=event.low)) if np.isfinite(event.high - event.low) else None
        return self._quantity(Key("probabilities", name, stage), s, partial(probability, event), guide=guide)

    def update(self, s: Sample) -> Iterator[Quantity]:
        if all((p.n0 + s.n > 1e-12).all() for p in self._corners()):
            yield Quantity(
                Key("bounds", "yn", component=self.component),
                self.regions,
                lambda p: (p.tau0 + s.tau) / (p.n0 + s.n),
                yardstick=lambda p: self.model.yardstick(p, s),
                named=False,
            )
        if s.n or s.stopped:
            lower = (lambda p: self.model.tails(p, s)[0]) if self.proper(Sample()) else None
            key = Key("conflict", "tail_p", component=self.component)
            yield TailProbability(key, self.regions, lower, lambda p: self.model.tails(p, s)[1], named=False)

    def evidence(self, s: Sample) -> Quantity:
        base = LONG.number(str(s.log_base))

        def rough(p: Priors) -> Array:
            return np.asarray(self.model.log_kernel(Priors(*map(LONG.number, p)), s, LONG) + base, float)

        def exact(p: Priors) -> Array:
            one = Priors(*(EXACT.number(float(np.ravel(x)[0])) for x in p))
            return np.array([float(self.model.log_kernel(one, s, EXACT) + s.log_base)])

        return self._quantity(
            Key("evidence", "log_marginal_likelihood"),
            Sample(),
            rough,
            yardstick=lambda p: 1.0,
            exact=exact,
        )


class Reference:
    """Reads a scenario with one prior, at most one inline dataset and one level."""

    def __init__(self, scenario: Spec) -> None:
        self.scenario = scenario
        name: str = scenario["family"]
        self.family = ALIASES.get(name, name)
        self.known = scenario.get("known", {})
        self.model = make_model(
            self.family, scenario.get("parameter", PARAMETERS[self.family][0]), self.known
        )
        (self.prior,) = scenario["priors"].values()
        self.dataset: Spec = next(iter(scenario.get("datasets", {}).values()), {})
        self.names = category_names(self.prior, self.dataset) if self.family == "categorical" else []

    def problem(self, category: str | list[str] = "") -> Problem:
        if not self.names:
            sample = read_sample(self.family, self.known, self.dataset) if self.dataset else None
            return Problem(
                self.model, read_set(self.prior, self.model, bool(sample and sample.stopped)), sample
            )
        chosen, counts = np.isin(self.names, category), read_counts(self.dataset, self.names)
        sample = Sample(float(counts.sum()), float(counts[chosen].sum())) if self.dataset else None
        margins = [box.margin(chosen) for box in read_boxes(self.prior, self.names)]
        return Problem(self.model, margins, sample, category if isinstance(category, str) else "")

    def quantities(self) -> Iterator[Quantity]:
        problems = {name: self.problem(name) for name in self.names or [""]}
        for problem in problems.values():
            for stage, sample in problem.stages():
                yield from problem.summaries(stage, sample, self.scenario.get("level", 0.95))
            if problem.sample:
                yield from problem.update(problem.sample)
                if not self.names:
                    yield problem.evidence(problem.sample)
        if self.names and self.dataset:
            yield CategoricalEvidence(
                Key("evidence", "log_marginal_likelihood"),
                (),
                lambda p: p.n0,
                named=False,
                boxes=read_boxes(self.prior, self.names),
                counts=read_counts(self.dataset, self.names),
            )
        for name, spec in self.scenario.get("questions", {}).items():
            category = (spec.get("parameter") or spec["next"]).get("category")
            problem = self.problem(category) if category else problems[""]
            for stage, sample in problem.stages():
                yield problem.question(name, spec, stage, sample)
