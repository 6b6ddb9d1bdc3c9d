"""Speed against the goals: python -m benchmarks.speed [PART ...], with the parts listed at the end."""

import sys
import tempfile
from pathlib import Path

import numpy as np

import luckreport
from benchmarks import peer
from benchmarks.borrowing import borrowing
from benchmarks.lifetimes import lifetimes
from benchmarks.measure import best, no_op, peak_megabytes, project, snakemake
from benchmarks.survey import survey
from benchmarks.systems import systems
from benchmarks.trials import trials

THREE_PRIORS = """family: exponential
priors: {{a: {{n0: [1, 8], y0: [15, 25]}}, b: {{n0: [2, 20], y0: [10, 40]}}, c: {{n0: [5, 6], y0: [18, 22]}}}}
datasets: {{d: {data}}}
questions: {{long: {{parameter: {{above: 30}}}}, next: {{next: {{at_least: 30}}}}}}
"""


def _rows(count: int) -> np.ndarray:
    """Every row has its own prior set and data."""
    rng = np.random.default_rng(7)
    n0, y0 = rng.uniform(1, 10, count), rng.uniform(1, 5, count)
    ends = [n0, n0 * rng.uniform(1.5, 25, count), y0, y0 * rng.uniform(1.1, 2, count)]
    return np.column_stack([*ends, rng.integers(2, 60, count), rng.uniform(1, 10, count)])


def _posterior(family: str, rows: np.ndarray) -> luckreport.Model:
    settings = {"known": {"sd": 1}} if family == "normal" else {"parameter": "rate"}
    prior = luckreport.model(family, n0=tuple(rows.T[:2]), y0=tuple(rows.T[2:4]), **settings)
    return prior.update(n=rows.T[4], mean=rows.T[5])


def _line(work: str, ours: float, theirs: float, goal: str) -> None:
    print(
        f"{work:44} {ours * 1e6:9,.1f} µs  against {theirs * 1e6:9,.0f} µs  {theirs / ours:6.1f} ×  ({goal})"
    )


def engine(_: Path) -> None:
    print(f"Against {peer.name()}")
    rows, x = _rows(20_000), np.linspace(0.05, 1, 100)
    for family in ("normal", "exponential"):
        batch, theirs = _posterior(family, rows), peer.hdi_union(family, rows[:200])
        memory = f"goal 300; peak {peak_megabytes(batch.hdi):.0f} MB"
        _line(f"HDI union, batch of 20,000, {family}", best(batch.hdi) / len(rows), theirs, memory)
    singles = [_posterior("exponential", row) for row in rows[:200]]
    _line("One exponential HDI union", best(lambda: [one.hdi() for one in singles]) / 200, theirs, "goal 5")
    band = best(lambda: [one.cdf(x) for one in singles[:20]]) / 20
    _line("One 100-point cdf band", band, peer.cdf_band(rows[:20], x), "goal 20")
    arms = {
        "a": {"prior": "p", "dataset": "a"},
        "b": {"prior": "p", "dataset": "b"},
        "difference": {"above": 0.05},
    }
    trial = {
        "family": "binomial",
        "priors": {"p": {"n0": [5, 40], "y0": [0.2, 0.3]}, "flat": {"preset": "uniform"}},
        "datasets": {"a": {"successes": 14, "trials": 24}, "b": {"successes": 5, "trials": 20}},
        "contrasts": {"c": arms},
    }
    seconds = best(lambda: luckreport.analyse(trial).tables["contrasts"], 3)
    print(f"A contrast over two rectangles: {seconds:.3f} s (goal about 0.1 s)")
    trial["contrasts"] = {"c": arms | {"a": {"prior": "flat"}, "threshold": 0.9}}
    trial["designs"] = {
        "d": {"contrast": "c", "n": [[100, 100]], "truth": [[0.2 + i / 50, 0.25] for i in range(20)]}
    }
    seconds = best(lambda: luckreport.analyse(trial).tables["designs"], 1)
    print(f"A design of 100 against 100, 20 true values: {seconds:.2f} s (goal 10 s)")


def _many(folder: Path, count: int) -> Path:
    values = np.random.default_rng(count).exponential(30, (count, 10)).round(1).tolist()
    return project(folder / str(count), [THREE_PRIORS.format(data={"values": row}) for row in values])


def _grouped(folder: Path, groups: int) -> Path:
    rng = np.random.default_rng(groups)
    units = np.repeat(np.arange(groups), rng.integers(1, 9, groups))
    work = project(
        folder / f"groups{groups}", [THREE_PRIORS.format(data="{file: d.csv, values: hours, by: unit}")]
    )
    lines = (
        f"u{unit},{hours:.3f}\n" for unit, hours in zip(units, rng.exponential(30, len(units)), strict=True)
    )
    (work / "config/scenarios/d.csv").write_text("unit,hours\n" + "".join(lines))
    return work


def workflow(folder: Path) -> None:
    b, few, work = no_op(folder), snakemake(_many(folder, 10)), _many(folder, 100)
    cold, idle = snakemake(work), min(snakemake(work) for _ in range(3))
    with (work / "config/scenarios/s3.yaml").open("a") as file:
        file.write("level: 0.9\n")
    edited, groups = snakemake(work), snakemake(_grouped(folder, 20_000))
    added, theirs = (cold.cpu - few.cpu) / 90, peer.report_cpu()
    against = (
        f"{added / theirs:.2f} of R Markdown's {theirs:.2f} s" if theirs else "R Markdown is not installed"
    )
    print(f"CPU per added scenario: {added:.2f} s, {against} (goal 0.5)")
    runs = {"100 scenarios, cold": (cold, 12), "nothing changed": (idle, 1.5), "one edit": (edited, 2)}
    for name, (cost, goal) in (runs | {"20,000 groups": (groups, 4)}).items():
        print(
            f"{name:22} {cost.wall:6.2f} s = {cost.wall / b:5.1f} B (goal {goal}), peak "
            f"{cost.megabytes:.0f} MB"
        )


def scale(folder: Path) -> None:
    for make, count, what in ((_grouped, 200_000, "groups"), (_many, 1000, "scenarios")):
        small, large = snakemake(make(folder, count // 10)), snakemake(make(folder, count))
        ratio = f"{large.wall / small.wall:.1f} × a tenth the size (goal 11)"
        print(f"{count:,} {what}: {large.wall:.1f} s, {ratio}, peak {large.megabytes:.0f} MB")


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (engine, borrowing, lifetimes, workflow, scale, survey, trials, systems)
    }
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
