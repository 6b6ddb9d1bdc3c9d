"""The sweep of Weibull models with an unknown shape, and of inspections."""
