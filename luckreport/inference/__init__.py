"""Bounds over sets of priors, for any family and shape."""
