"""Check the bounds under mixture, robust, meta-analytic and lognormal priors against brute force."""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from validation.borrowing.compare import Finding, check
from validation.borrowing.generate import KINDS, generate, kind_of
from validation.sweeps import conclude, options

TOLERANCE = {"mixture": 1e-6, "robust set": 1e-6, "meta_analysis": 1e-4, "lognormal": 1e-4}
COLUMNS = ("mean", "sd", "median", "central", "below", "within", "next", "weight", "tail_p")


def run_case(seed: int, index: int) -> list[Finding]:
    return check(generate(seed, index))


def main(arguments: Sequence[str] | None = None) -> int:
    args = options("borrowing", __doc__, 400, arguments)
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
    return conclude(worst, KINDS, COLUMNS, failing, args)


if __name__ == "__main__":
    sys.exit(main())
