"""Check Weibull posteriors with an unknown shape, or with inspections, against two-dimensional quadrature."""

import argparse
import json
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

from validation.lifetimes.compare import QUANTITIES, errors
from validation.lifetimes.generate import KINDS, generate, kind_of

TOLERANCE = 1e-4


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m validation.lifetimes", description=__doc__)
    parser.add_argument("--count", type=int, default=200, help="scenarios to run (default 200)")
    parser.add_argument("--first", type=int, default=0, help="the number of the first")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="processes (default: all)")
    args = parser.parse_args(arguments)
    cases = {index: generate(args.seed, index) for index in range(args.first, args.first + args.count)}
    worst, failing = defaultdict[tuple[str, str], float](float), []
    with ProcessPoolExecutor(args.jobs) as pool:
        for index, found in zip(cases, pool.map(errors, cases.values()), strict=True):
            for quantity, error in found.items():
                worst[kind_of(index), quantity] = max(error, worst[kind_of(index), quantity])
            if failures := {quantity: error for quantity, error in found.items() if not error <= TOLERANCE}:
                failing.append(index)
                print(f"case {index}: {json.dumps(cases[index])}\n    {failures}", flush=True)
    print(f"{'Worst errors':14}", *(f"{quantity:8}" for quantity in QUANTITIES))
    for kind in KINDS:
        print(f"{kind:14}", *(f"{worst[kind, quantity]:<8.0e}" for quantity in QUANTITIES))
    print(f"\n{len(failing)} of {len(cases)} scenarios fail (seed {args.seed})", *failing)
    return 1 if failing else 0


if __name__ == "__main__":
    sys.exit(main())
