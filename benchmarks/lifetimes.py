"""The Weibull with an unknown shape: one report, many rows and many groups."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import ROOT, no_op, project, snakemake

_SCENARIO = """family: weibull
parameter: b10
priors:
  open: {{preset: jeffreys, shape: {{between: [0.5, 10]}}}}
  engineer: {{n0: 1, guess: 5000, shape: {{5%: 1.5, 95%: 3}}}}
  set: {{n0: [0.5, 6], guess: [3000, 20000], shape: {{between: [1.2, 4]}}}}
datasets:
  field: {{file: {file}, values: hours, failed: failed, count: count{more}}}
questions:
  design_life: {{parameter: {{above: 8000}}, threshold: 0.9}}
  survives: {{next: {{above: 8000}}}}
"""


def _fleet(path: Path, rows: int, groups: int) -> Path:
    """About a fifth of the rows are failures."""
    rng = np.random.default_rng(0)
    life, age = 15_000 * rng.weibull(2, rows), rng.uniform(0, 13_000, rows)
    columns = {"hours": np.minimum(life, age).round(3) + 0.001, "failed": (life < age).astype(int)}
    columns |= {"count": rng.integers(1, 4, rows), "site": rng.integers(groups, size=rows)}
    pd.DataFrame(columns).to_csv(path, index=False, float_format="%.3f")
    return path


def lifetimes(folder: Path) -> None:
    b = no_op(folder)
    cases = {
        "The bearing cage (goal 5 B)": (ROOT / "config/data/bearing_cage.csv", ""),
        "100,000 rows": (_fleet(folder / "tenth.csv", 100_000, 1), ""),
        "A million rows (goal: linear, 2 GB)": (_fleet(folder / "million.csv", 1_000_000, 1), ""),
        "2,000 groups (goal 30 B)": (_fleet(folder / "groups.csv", 60_000, 2000), ", by: site"),
    }
    for place, (name, (file, more)) in enumerate(cases.items()):
        cost = snakemake(project(folder / str(place), [_SCENARIO.format(file=file, more=more)]))
        print(
            f"{name:38} {cost.wall:5.1f} s = {cost.wall / b:4.1f} B,",
            f"CPU {cost.cpu:.1f} s, {cost.megabytes:.0f} MB",
        )
