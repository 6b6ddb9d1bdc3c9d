"""What the Snakemake rules call. Only `jobs` loads NumPy, and it runs in worker processes."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it one level up.
SNAKEFILE = (_PACKAGE / "_workflow" if (_PACKAGE / "_workflow").is_dir() else _PACKAGE.parent) / "Snakefile"
