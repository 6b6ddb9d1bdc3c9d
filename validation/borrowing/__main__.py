"""Check the bounds under mixture, robust, meta-analytic and lognormal priors against brute force."""

import argparse
import json
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from validation.borrowing.compare import Finding, check
from validation.borrowing.generate import KINDS, generate, kind_of

TOLERANCE = {"mixture": 1e-6, "robust set": 1e-6, "meta_analysis": 1e-4, "lognormal": 1e-4}
COLUMNS = ("mean", "sd", "median", "central", "below", "within", "next", "weight", "tail_p")


def run_case(seed: int, index: int) -> list[Finding]:
    return check(generate(seed, index))


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m validation.borrowing", description=__doc__)
    parser.add_argument("--count", type=int, default=400, help="scenarios to run (default 400)")
    parser.add_argument("--first", type=int, default=0, help="the number of the first")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--jobs", type=int, default=os.cpu_count() or 1, help="processes (default: all cores)"
    )
    args = parser.parse_args(arguments)
    cases, failing = range(args.first, args.first + args.count), []
    worst: dict[tuple[str, str], float] = defaultdict(float)
    with ProcessPoolExecutor(args.jobs) as pool:
        for index, findings in zip(cases, pool.map(partial(run_case, args.seed), cases), strict=True):
            kind = kind_of(index)
            for finding in findings:
                worst[kind, finding.quantity] = max(finding.error, worst[kind, finding.quantity])
            if failures := [finding for finding in findings if not finding.error <= TOLERANCE[kind]]:
                failing.append(index)
                print(f"case {index}: {json.dumps(generate(args.seed, index))}")
                print(*(f"    {each.detail} ({each.error:.0e})" for each in failures), sep="\n", flush=True)
    print(f"{'Worst errors':14}", *(f"{column:8}" for column in COLUMNS))
    for kind in KINDS:
        print(f"{kind:14}", *(f"{worst[kind, column]:<8.0e}" for column in COLUMNS))
    print(f"\n{len(failing)} of {len(cases)} scenarios fail (seed {args.seed})", *failing)
    return 1 if failing else 0


if __name__ == "__main__":
    sys.exit(main())
