"""Measure how often the checks of the model raise an alarm on data for which the model is true."""

import argparse
import os
import sys
import zlib
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy import stats

import luckreport
from validation.true_models import CASES, Case

LEVEL = 0.05
RUNS = 300
CHANCE_OF_FAILING = 0.01  # for the whole table, if every rate is exactly the level
_DATASETS_AT_ONCE = 50  # in one scenario, which spreads the cost of loading it


def p_values(case: Case, runs: int, seed: int = 0) -> np.ndarray:
    """Of the case's check, through the public interface; nan where the data allow no check."""
    rng = np.random.default_rng([seed, zlib.crc32(case.name.encode())])
    found = np.full(runs, np.nan)
    for start in range(0, runs, _DATASETS_AT_ONCE):
        datasets = {f"d{run}": case.draw(rng) for run in range(start, min(start + _DATASETS_AT_ONCE, runs))}
        table = luckreport.analyse(case.model | {"datasets": datasets}).tables.get(case.table)
        if table is not None:
            found[[int(name[1:]) for name in table.dataset]] = table.p
    return found


def most_alarms(runs: int, cases: int) -> int:
    """More than this many is significantly above the level, allowing for the number of cases."""
    return int(stats.binom.isf(CHANCE_OF_FAILING / cases, runs, LEVEL))


def report(cases: Sequence[Case], runs: int, seed: int, jobs: int) -> bool:
    """Print the rates, and say whether they all hold: each one, and their mean."""
    measure = partial(p_values, runs=runs, seed=seed)
    with ProcessPoolExecutor(jobs) as pool:
        found = np.array(list(pool.map(measure, cases) if jobs > 1 else map(measure, cases)))
    alarms, most = (found < LEVEL).sum(axis=1), most_alarms(runs, len(cases))
    width = max(len(case.name) for case in cases)
    print(f"{'False alarms':{width}}  {'check':11}  checked  alarms")
    for case, count, p in zip(cases, alarms, found, strict=True):
        checked, flag = np.isfinite(p).mean(), "  TOO MANY" if count > most else ""
        print(f"{case.name:{width}}  {case.table:11}  {checked:7.0%}  {count / runs:6.1%}{flag}")
    print(f"\n{(alarms > most).sum()} of {len(cases)} rates are above {most / runs:.1%}", end=" ")
    print(f"({runs} datasets each, seed {seed}); their mean is {alarms.mean() / runs:.1%}")
    return bool(alarms.max() <= most and alarms.sum() <= most_alarms(runs * len(cases), 1))


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m validation.alarms", description=__doc__)
    parser.add_argument("--runs", type=int, default=RUNS, help=f"datasets for each case (default {RUNS})")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--jobs", type=int, default=os.cpu_count() or 1, help="processes (default: all cores)"
    )
    parser.add_argument("--only", default="", metavar="TEXT", help="only the cases whose name holds this")
    args = parser.parse_args(arguments)
    cases = [case for case in CASES if args.only in case.name]
    if min(args.runs, args.jobs) < 1 or args.seed < 0:
        parser.error("--runs and --jobs must be positive, and --seed not negative")
    if not cases:
        parser.error(f"no case has '{args.only}' in its name")
    return 0 if report(cases, args.runs, args.seed, args.jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
