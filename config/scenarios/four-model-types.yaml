# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Which sets of priors notice a conflict?
description: >
  A prior worth 8 trials expects 75% successes. It meets 12 of 16, and then 0 of 16. The single prior and
  the set with a fixed strength are just as precise after either. Only the sets with a *range* of
  strengths widen when the data contradict them. The numbers are from Walter's 2015 lecture notes.
family: binomial
words: {parameter: success rate}
priors:
  precise: {n0: 8, y0: 0.75, label: Precise}
  fixed_n: {n0: 8, y0: [0.7, 0.8], label: Fixed strength}
  fixed_y: {n0: [1, 8], y0: 0.75, label: Fixed expectation}
  rectangle: {n0: [1, 8], y0: [0.7, 0.8], label: Rectangle}
datasets:
  agree: {successes: 12, trials: 16, label: 12 of 16}
  clash: {successes: 0, trials: 16, label: 0 of 16}
