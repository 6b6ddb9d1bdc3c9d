"""The command line and the closing table that the smaller sweeps share."""

import argparse
import os
from collections.abc import Mapping, Sequence


def options(
    name: str, description: str | None, count: int, arguments: Sequence[str] | None
) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"python -m validation.{name}", description=description)
    parser.add_argument("--count", type=int, default=count, help=f"scenarios to run (default {count})")
    parser.add_argument("--first", type=int, default=0, help="the number of the first")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="processes (default: all)")
    return parser.parse_args(arguments)


def conclude(
    worst: Mapping[tuple[str, str], float],
    kinds: Sequence[str],
    columns: Sequence[str],
    failing: Sequence[int],
    args: argparse.Namespace,
) -> int:
    """Prints the worst error by kind and column, and gives the exit status."""
    print(f"{'Worst errors':14}", *(f"{column:8}" for column in columns))
    for kind in kinds:
        print(f"{kind:14}", *(f"{worst[kind, column]:<8.0e}" for column in columns))
    print(f"\n{len(failing)} of {args.count} scenarios fail (seed {args.seed})", *failing)
    return 1 if failing else 0
