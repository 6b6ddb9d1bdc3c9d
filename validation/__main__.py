"""Check luckreport's bounds on random scenarios against an independent brute-force reference."""

import argparse
import json
import os
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, islice

from validation.compare import NOT_ATTAINED, TOLERANCE, TOO_NARROW, Finding, check
from validation.generate import FAMILIES, family_of, generate

COLUMNS = (
    *("yn", "tail_p", "mean", "sd", "median", "hdi", "central", "predictive"),
    *("P(parameter)", "P(next)", "evidence"),
)
PATIENCE = 120  # processor seconds for one case
Worst = dict[tuple[str, str, str], float]  # by measure, family and quantity


def _give_up(*_: object) -> None:
    raise TimeoutError(f"no result after {PATIENCE} s")


def run_case(seed: int, index: int) -> list[Finding]:
    """A case that never ends fails instead of stalling the sweep."""
    signal.signal(signal.SIGPROF, _give_up)
    signal.setitimer(signal.ITIMER_PROF, PATIENCE)
    try:
        return check(generate(seed, index))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def sweep(seed: int, cases: Sequence[int], jobs: int) -> Iterator[list[Finding]]:
    if jobs == 1 or len(cases) == 1:
        yield from map(partial(run_case, seed), cases)
        return
    with ProcessPoolExecutor(jobs) as pool:
        yield from pool.map(partial(run_case, seed), cases, chunksize=len(FAMILIES))


def table(worst: Worst, measure: str) -> str:
    lines = [[measure, *COLUMNS]]
    for family in FAMILIES:
        errors = [worst.get((measure, family, quantity)) for quantity in COLUMNS]
        if any(error is not None for error in errors):
            lines.append([family, *("-" if e is None else f"{e:.0e}" if e else "0" for e in errors)])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m validation", description=__doc__)
    parser.add_argument("--count", type=int, default=10_000, help="scenarios to run (default 10000)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--jobs", type=int, default=os.cpu_count() or 1, help="processes (default: all cores)"
    )
    parser.add_argument(
        "--family", choices=FAMILIES, help="only this family's cases; they keep their numbers"
    )
    parser.add_argument("--case", type=int, metavar="INDEX", help="only this case")
    args = parser.parse_args(arguments)
    if min(args.count, args.jobs) < 1 or min(args.seed, args.case or 0) < 0:
        parser.error("--count and --jobs must be positive, --seed and --case not negative")
    return args


def main(arguments: Sequence[str] | None = None) -> int:
    args, start = parse(arguments), time.monotonic()
    wanted = (index for index in count() if args.family in (None, family_of(index)))
    cases = list(islice(wanted, args.count)) if args.case is None else [args.case]
    worst: Worst = defaultdict(float)
    failing = []
    for index, findings in zip(cases, sweep(args.seed, cases, args.jobs), strict=True):
        for f in findings:
            key = f.measure, family_of(index), f.quantity
            worst[key] = max(f.error, worst[key])
        failures = [f for f in findings if f.failed]
        if failures or args.case is not None:
            print(f"case {index}: {json.dumps(generate(args.seed, index))}")
            print(*(f"    {f.measure} ({f.error:.0e}): {f.detail}\n" for f in failures), sep="", flush=True)
        if failures:
            failing.append(index)
    print("Worst relative errors", table(worst, TOO_NARROW), table(worst, NOT_ATTAINED), sep="\n\n")
    print(f"\n{len(failing)} of {len(cases)} scenarios fail at {TOLERANCE:g}", end=" ")
    print(f"(seed {args.seed}, {time.monotonic() - start:.0f} s)", *failing)
    return 1 if failing else 0


if __name__ == "__main__":
    sys.exit(main())
