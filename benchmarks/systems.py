"""Systems against R ReliabilityTheory, and large plants through the workflow."""

import time
import timeit
from pathlib import Path

import numpy as np
import yaml

import luckreport
from benchmarks import peer
from benchmarks.measure import ROOT, no_op, project, snakemake

_TIMES = np.linspace(0, 10, 301)
_BRAKES_IN_R = """createSystem(s -- M -- C1 -- P1 -- t, M -- C2 -- P2 -- t, M -- C3 -- P3 -- t,
    M -- C4 -- P4 -- t, s -- H -- P3, H -- P4,
    types=list(C=paste0("C", 1:4), H="H", M="M", P=paste0("P", 1:4)))"""
_STAGES = {stage: [f"{stage}{unit}" for unit in range(1, 5)] for stage in "ABCD"}
_STAGES_IN_R = """createSystem(s -- A1:A2:A3:A4 -- B1:B2:B3:B4 -- C1:C2:C3:C4 -- D1:D2:D3:D4 -- t,
    types=sapply(LETTERS[1:4], function(stage) paste0(stage, 1:4), simplify=FALSE))"""


def _component(rng: np.random.Generator) -> dict:
    rate, exposure = float(10 ** rng.uniform(-5, -3.5)), int(rng.integers(2_000, 60_000))
    prior = {"n0": [0.3 / rate, float(rng.uniform(1, 20)) / rate], "y0": [rate / 2, 2 * rate]}
    return {
        "family": "poisson",
        "prior": prior,
        "events": int(rng.poisson(rate * exposure)),
        "exposure": exposure,
    }


def _brakes() -> dict:
    scenario = yaml.safe_load((ROOT / "config/scenarios/brakes.yaml").read_text("utf-8"))
    scenario["systems"]["brakes"]["mission"] = _TIMES.tolist()
    return scenario


def _stages() -> dict:
    rng = np.random.default_rng(1)
    works = {"series": [{"parallel": units} for units in _STAGES.values()]}
    system = {"units": _STAGES, "works": works, "mission": 720}
    return {"components": {stage: _component(rng) for stage in _STAGES}, "systems": {"stages": system}}


def _three_of_each(as_trains: bool) -> dict:
    """A hundred votes in series, or three trains of a hundred units of which two must work."""
    rng = np.random.default_rng(2)
    units = {f"c{i}": [f"c{i}{train}" for train in "abc"] for i in range(100)}
    works = {"series": [{"at_least": 2, "of": own} for own in units.values()]}
    if as_trains:
        works = {
            "at_least": 2,
            "of": [{"series": list(train)} for train in zip(*units.values(), strict=True)],
        }
    system = {"units": units, "works": works, "mission": 24}
    return {"components": {name: _component(rng) for name in units}, "systems": {"plant": system}}


def _table(folder: Path, count: int) -> Path:
    rng = np.random.default_rng(3)
    shape, rate, hours = (
        rng.uniform(0.3, 20, count),
        10 ** rng.uniform(-7, -3, count),
        10 ** rng.uniform(3, 6, count),
    )
    cells = zip(
        shape, shape / rate, rng.poisson(rate * hours * rng.lognormal(0, 0.7, count)), hours, strict=True
    )
    rows = [f"c{i},{a:.3g},{b:.3g},{failures},{time:.0f}" for i, (a, b, failures, time) in enumerate(cells)]
    prior = {"gamma": {"shape": "a", "rate": "b"}, "discount": [0.2, 1]}
    entry = {"file": "plant.csv", "by": "name", "family": "poisson", "prior": prior}
    scenario = {"components": {"all": entry | {"events": "failures", "exposure": "hours"}}}
    work = project(folder / f"table{count}", [yaml.safe_dump(scenario)])
    (work / "config/scenarios/plant.csv").write_text("\n".join(["name,a,b,failures,hours", *rows]))
    return work


def _compare(work: str, scenario: dict, in_r: str, times: int, goal: int) -> None:
    def analyse() -> object:
        return luckreport.analyse(scenario).tables["systems"]

    seconds = min(timeit.repeat(analyse, timer=time.process_time, number=1, repeat=5))
    against = "R ReliabilityTheory is not installed"
    if peer.has("ReliabilityTheory"):
        theirs = peer.in_reliability_theory(in_r, times)
        against = f"ReliabilityTheory: {theirs:.2f} s, {theirs / seconds:.1f} × (goal {goal})"
    print(f"{work}: {seconds:.3f} s; {against}")


def systems(folder: Path) -> None:
    _compare("The braking system at 301 times", _brakes(), _BRAKES_IN_R, len(_TIMES), 5)
    _compare("Four stages of four units", _stages(), _STAGES_IN_R, 1, 200)
    b = no_op(folder)
    runs = {
        "300 units in a hundred votes": (
            project(folder / "votes", [yaml.safe_dump(_three_of_each(False))]),
            5,
        ),
        "300 units in three trains": (project(folder / "trains", [yaml.safe_dump(_three_of_each(True))]), 5),
        "5,000 components": (_table(folder, 5_000), 10),
    }
    for name, (work, goal) in runs.items():
        cost = snakemake(work)
        print(
            f"{name}: {cost.wall:.2f} s = {cost.wall / b:.1f} B (goal {goal}), "
            f"CPU {cost.cpu:.2f} s, peak {cost.megabytes:.0f} MB"
        )
