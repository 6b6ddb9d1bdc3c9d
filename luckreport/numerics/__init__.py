"""Distributions, roots and extrema: arrays in, arrays out."""
