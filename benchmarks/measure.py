"""Timing helpers."""

import os
import subprocess
import sys
import time
import timeit
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parents[1]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # of the largest process; never less than the benchmark itself, from which it forks


def best(work: Callable[[], object], repeats: int = 5) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def command(*words: object) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status):
        raise RuntimeError(f"failed: {' '.join(map(str, words))}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3)


def snakemake(folder: Path, *targets: str) -> Cost:
    return command(BIN / "snakemake", *targets, "-s", ROOT / "Snakefile", "-d", folder, "--cores", 2)


def project(folder: Path, scenarios: list[str]) -> Path:
    (folder / "config/scenarios").mkdir(parents=True)
    for i, text in enumerate(scenarios):
        (folder / f"config/scenarios/s{i}.yaml").write_text(text)
    return folder


def no_op(folder: Path) -> float:
    """B: Snakemake with nothing to do, on a workflow of one rule."""
    (folder / "Snakefile").write_text("rule one:\n    output: touch('done')\n")
    seconds = min(
        command(BIN / "snakemake", "-c1", "-s", folder / "Snakefile", "-d", folder).wall for _ in range(5)
    )
    print(f"B = {seconds:.2f} s")
    return seconds
