"""Bayesian reports from sets of conjugate priors."""

__version__ = "0.1.0"
