"""python -m validation.systems [--first SEED] [--count N]"""

import argparse
import sys

from validation.systems.compare import errors
from validation.systems.generate import scenario

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--first", type=int, default=0)
parser.add_argument("--count", type=int, default=300)
arguments = parser.parse_args()

found = []
for seed in range(arguments.first, arguments.first + arguments.count):
    found.append(errors(scenario(seed)))
    if found[-1].is_fault or found[-1].errs_wide:
        print(f"seed {seed}: {found[-1]}", flush=True)
proved = [each for each in found if not each.errs_wide]
print(
    f"{len(found)} systems, {len(proved)} with proved bounds. "
    f"At worst too narrow by {max(each.too_narrow for each in found):.1e}, "
    f"and if proved too wide by {max(each.too_wide for each in proved):.1e}. "
    f"Central intervals are within {max(each.central for each in found):.1%}."
)
sys.exit(any(each.is_fault for each in found))
