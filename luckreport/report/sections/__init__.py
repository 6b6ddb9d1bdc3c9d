"""One file per section of a scenario's report."""
