"""Checks of the sampling model, in which no prior takes part: its fit, and whether groups differ."""
