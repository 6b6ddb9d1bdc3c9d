"""Time and peak memory of reading data files: python benchmarks/datafiles.py [ROWS ...]"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from luckreport.datafiles import Column, read_table

COLUMNS = {"values": Column("hours", "number"), "by": Column("unit", "label")}


def write(path: Path, rows: int, saved: bool) -> None:
    """Three columns and 1,000 groups. As saved: a title, semicolons, decimal commas, gaps and a total."""
    hours = np.random.default_rng(1).exponential(500, rows).round(4)
    if saved:
        hours[::100] = np.nan
    with path.open("w") as file:
        file.write("Pump trial;;\n\nid;unit;hours\n" if saved else "id,unit,hours\n")
        for start in range(0, rows, 100_000):
            part = enumerate(hours[start : start + 100_000].tolist(), start)
            text = "".join(f"{i},pump {i % 1000},{value}\n" for i, value in part)
            file.write(text.replace(",", ";").replace(".", ",").replace("nan", "NA") if saved else text)
        if saved:
            file.write(f"Total;;{np.nansum(hours):.4f}\n".replace(".", ","))


def measure(path: Path, repeats: int) -> tuple[float, float]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        read_table(path, COLUMNS).complete()
        seconds.append(time.perf_counter() - start)
    return min(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    print("| Rows | File | MB | Seconds | Peak MB |\n| --- | --- | --- | --- | --- |")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        path = Path(folder) / "data.csv"
        for rows in map(int, sys.argv[1:] or ["10", "1000000", "10000000"]):
            for saved in (False, True):
                pool.submit(write, path, rows, saved).result()
                seconds, peak = pool.submit(measure, path, 5 if rows < 10_000 else 1).result()
                kind, size = "as saved" if saved else "clean", path.stat().st_size / 1e6
                print(f"| {rows:,} | {kind} | {size:.0f} | {seconds:.2g} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
