"""The report on a scenario in which each component has its own prior."""
