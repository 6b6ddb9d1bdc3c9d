"""From a scenario to its tables."""
