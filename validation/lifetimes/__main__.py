"""Check Weibull posteriors with an unknown shape, or with inspections, against two-dimensional quadrature."""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

from validation.lifetimes.compare import QUANTITIES, errors
from validation.lifetimes.generate import KINDS, generate, kind_of
from validation.sweeps import conclude, options

TOLERANCE = 1e-4


def main(arguments: Sequence[str] | None = None) -> int:
    args = options("lifetimes", __doc__, 200, arguments)
    cases = {index: generate(args.seed, index) for index in range(args.first, args.first + args.count)}
    worst, failing = defaultdict[tuple[str, str], float](float), []
    with ProcessPoolExecutor(args.jobs) as pool:
        for index, found in zip(cases, pool.map(errors, cases.values()), strict=True):
            for quantity, error in found.items():
                worst[kind_of(index), quantity] = max(error, worst[kind_of(index), quantity])
            if failures := {quantity: error for quantity, error in found.items() if not error <= TOLERANCE}:
                failing.append(index)
                print(f"case {index}: {json.dumps(cases[index])}\n    {failures}", flush=True)
    return conclude(worst, KINDS, QUANTITIES, failing, args)


if __name__ == "__main__":
    sys.exit(main())
