"""The results of a scenario in which each component has its own prior."""
