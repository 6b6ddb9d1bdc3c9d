"""Check designs with looks, assurance and data so far against seeded simulation, for every family."""

import argparse
import json
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

import luckreport
from validation.simulated_trials import Keys, Outcome, Simulation
from validation.textbook import BY_NAME, TEXTBOOKS, Textbook

TRIALS = 40_000
STANDARD_ERRORS = 4.5
# The reference's probabilities are off by up to this, so it is run with thresholds both lower and higher.
DOUBT = 3e-4
TWO_ARMS = [
    BY_NAME[name] for name in ("binomial-probability", "normal-mean", "poisson-rate", "exponential-rate")
]
KINDS = [(book, 1) for book in TEXTBOOKS] + [(book, 2) for book in TWO_ARMS + TWO_ARMS[:2]]
_MIXED = ("binomial", "poisson", "normal")  # the families whose parts the reference can state


class Miss(NamedTuple):
    what: str
    found: float
    simulated: float
    standard_errors: float


def _theta(book: Textbook, score: float) -> float:
    """A value so many standard errors, of 25 observations, from the typical one."""
    law = book.conjugate(25, 25 * book.y)
    return round(float(law.ppf(0.5 + np.tanh(0.8 * score) / 2)), 4)


def _part(book: Textbook, n0: float, y0: float) -> Keys:
    if book.family == "binomial":
        return {"beta": {"a": n0 * y0, "b": n0 * (1 - y0)}}
    if book.family == "poisson":
        return {"gamma": {"shape": n0 * y0, "rate": n0}}
    return {"normal": {"mean": y0, "sd": book.known["sd"] / n0**0.5}}


def _prior(rng: np.random.Generator, book: Textbook, one_end: bool) -> Keys:
    def member() -> Keys:
        return {"n0": int(rng.integers(4, 16)), "y0": round(book.y * rng.uniform(0.8, 1.25), 3)}

    forms = [member(), {"any_of": [member(), member()]}]
    if one_end:
        forms.append(member() | {"y0": [0.85 * book.y, 1.15 * book.y]})
    if book.family in ("poisson", "exponential", "weibull"):
        forms.append({"lognormal": {"median": _theta(book, rng.normal()), "error_factor": 1.8}})
    if book.family in _MIXED:
        forms.append({"mixture": [{"weight": w, **_part(book, **member())} for w in (0.3, 0.7)]})
        forms.append(member() | {"robust": {"weight": [0.1, 0.6], **_part(book, 3, book.y)}})
    return forms[rng.integers(len(forms))]


def _events(rng: np.random.Generator, book: Textbook, arms: int) -> tuple[list[Keys], float]:
    """The criteria, and how far from the typical value a truth lies that favours them."""
    scales = ["parameter"] if arms == 1 else ["difference"]
    if arms == 2 and book.family != "normal":
        scales += ["ratio", "efficacy"] + ["odds_ratio"] * (book.family == "binomial")
    scale, sign, b = rng.choice(scales).item(), rng.choice([-1, 1]).item(), _theta(book, 0)

    def event(*ends: tuple[int, float]) -> Keys:
        stated = {}
        for side, score in ends:
            a = _theta(book, score)
            values = {"parameter": a, "difference": a - b, "ratio": a / b, "efficacy": 1 - a / b}
            value = values[scale] if scale in values else a * (1 - b) / (b * (1 - a))
            stated["above" if (side > 0) != (scale == "efficacy") else "below"] = round(value, 4)
        return {scale: stated, "threshold": round(rng.uniform(0.7, 0.95), 3)}

    kind = rng.choice(["one", "two criteria", "two ends"], p=[0.6, 0.2, 0.2])
    if kind == "two ends":
        return [event((1, -2.2 * arms**0.5), (-1, 2.5 * arms**0.5))], -2.0
    second = [event((sign, 1.5 * sign)) | {"threshold": 0.503}] if kind == "two criteria" else []
    return [event((sign, 0)), *second], 2.0 * sign


def generate(seed: int, index: int) -> Keys:
    rng, (book, arms) = np.random.default_rng([seed, index]), KINDS[index % len(KINDS)]
    criteria, effect = _events(rng, book, arms)
    one_end = all(len(event) == 1 for own in criteria for event in own.values() if isinstance(event, dict))
    priors = {name: _prior(rng, book, one_end) for name in ("a", "b")[:arms]}
    hopes = {f"hope_{name}": _prior(rng, book, one_end) for name in priors}
    so_far = rng.integers(2, 7, arms) * (rng.random() < 0.3)
    sizes = (so_far + rng.integers(1, 16, (4, arms)).cumsum(axis=0)).tolist()
    sizes[-1] = [n + 10 for n in sizes[-1]]
    names = [f"rule{i}" for i in range(len(criteria))]
    truths = [[_theta(book, score), _theta(book, 0)][:arms] for score in (0, effect)]
    design: Keys = {"n": sizes[-1:], "truth": truths, "assurance": list(hopes)}
    if (arms == 1 or book.family != "exponential") and rng.random() < 0.85:
        design["looks"] = sizes[: rng.integers(1, 4)]
        if rng.random() < 0.8:
            design["efficacy"] = round(rng.uniform(0.95, 0.995), 4)
        if rng.random() < 0.8:
            design["futility"] = {
                rng.choice(["posterior", "predictive"]).item(): round(rng.uniform(0.05, 0.4), 3)
            }
    scenario = {**book.keys, "priors": priors | hopes, "designs": {"d": design}}
    if so_far.any():
        design["given"] = [f"so_far_{name}" for name in priors]
        drawn = (book.observation(_theta(book, 0)).rvs(n, rng).tolist() for n in so_far)
        scenario["datasets"] = {name: {"values": x} for name, x in zip(design["given"], drawn, strict=True)}
    if arms == 1:
        design |= {"question": names, "prior": "a"}
        return scenario | {"questions": dict(zip(names, criteria, strict=True))}
    design["contrast"] = names
    stated = {arm: {"prior": arm} for arm in "ab"}
    return scenario | {"contrasts": {name: stated | own for name, own in zip(names, criteria, strict=True)}}


def _miss(what: str, found: float, samples: Sequence[Any], step: float = 1.0) -> Miss:
    """How far a value lies outside the means of the runs.

    An outcome that moves it by up to `step` may be too rare to have come up, so the error allows for ten.
    """
    means = [float(np.mean(sample)) for sample in samples]
    error = max(np.sqrt((np.var(samples[0]) + 10 * step**2 / TRIALS) / TRIALS), 1e-12)
    return Miss(what, found, means[0], max(min(means) - found, found - max(means), 0) / error)


def check(seed: int, index: int) -> Iterator[Miss]:
    scenario, (book, _) = generate(seed, index), KINDS[index % len(KINDS)]
    tables, simulation = luckreport.analyse(scenario).tables, Simulation(book, scenario)
    rng, design = np.random.default_rng([seed, index, 1]), scenario["designs"]["d"]
    listed = [simulation.totals(rng, [np.full(TRIALS, t) for t in truth]) for truth in design["truth"]]
    drawn = [simulation.totals(rng, truths) for truths in simulation.drawn_truths(rng, TRIALS)]
    simulation.tabulate(np.concatenate([*listed, *drawn], axis=-1))

    def runs(totals: Any) -> list[Outcome]:
        return [simulation.run(totals, shift) for shift in (-DOUBT, DOUBT)]

    for place, (totals, row) in enumerate(zip(listed, tables["designs"].itertuples(), strict=True)):
        outcomes = runs(totals)
        for name, verdict in (("p_met", 1), ("p_undecided", 0), ("p_not_met", -1)):
            yield _miss(name, getattr(row, name), [run.verdict == verdict for run in outcomes])
        sizes = simulation.sizes.sum(axis=1)
        yield _miss("expected_n", row.expected_n, [sizes[run.stage] for run in outcomes], np.ptp(sizes))
        for stage in range(len(design.get("looks", []))):
            look = tables["design_looks"].iloc[stage * len(listed) + place]
            for name, verdict in (("p_efficacy", 1), ("p_futility", -1)):
                stops = [(run.stage == stage) & (run.verdict == verdict) for run in outcomes]
                yield _miss(f"{name} at look {stage + 1}", look[name], stops)
    by_prior = sorted(([run.verdict == 1 for run in runs(totals)] for totals in drawn), key=np.mean)
    yield _miss("lower assurance", tables["assurance"].lower[0], by_prior[0])
    yield _miss("upper assurance", tables["assurance"].upper[0], by_prior[-1])


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m validation.trials", description=__doc__)
    parser.add_argument("--count", type=int, default=4 * len(KINDS), help="designs to run")
    parser.add_argument("--first", type=int, default=0, help="the number of the first")
    parser.add_argument("--seed", type=int, default=0)
    args, start = parser.parse_args(arguments), time.monotonic()
    failing, compared, worst = [], 0, 0.0
    for index in range(args.first, args.first + args.count):
        misses = list(check(args.seed, index))
        compared, worst = compared + len(misses), max(worst, *(miss.standard_errors for miss in misses))
        if faults := [miss for miss in misses if not miss.standard_errors <= STANDARD_ERRORS]:
            print(
                f"case {index}: {json.dumps(generate(args.seed, index))}", *faults, sep="\n    ", flush=True
            )
            failing.append(index)
    print(f"{compared} values; the worst lies {worst:.1f} standard errors from its simulation")
    print(
        f"{len(failing)} of {args.count} designs fail (seed {args.seed}, {time.monotonic() - start:.0f} s)",
        *failing,
    )
    return 1 if failing else 0


if __name__ == "__main__":
    sys.exit(main())
