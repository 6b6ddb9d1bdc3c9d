"""Weibull posteriors without a sufficient statistic: the shape is unknown, or failures lie in intervals.

Throughout, k is the shape and u its log. Times are divided by a reference time of their sample, and kept as
logs, so that no result depends on the unit and a shape of 100 overflows nothing. In those terms a lifetime
exceeds t with probability exp(-λ t^k), and v is log λ.
"""
