"""Extremes of a quantity over named axes, for many rows at once. It knows nothing of what the axes mean."""
