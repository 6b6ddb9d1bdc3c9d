# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Rectangle against boat
description: >
  Two sets of priors, named for their shapes, span about the same best guesses. When the data agree with the centre, the boat of Walter and
  Coolen (2016) gives the narrower posterior: it rewards agreement, which a rectangle cannot. When
  the data lie beyond every best guess, both widen. The data are made up.
family: binomial
words: {parameter: success rate}
priors:
  rectangle: {n0: [3, 8], y0: [0.18, 0.82], label: Rectangle}
  boat: {boat: {n0: [3, 8], y0: 0.5, a: 2, b: 0.8}, label: Boat}
datasets:
  agree: {successes: 4, trials: 8, label: 4 of 8}
  clash: {successes: 8, trials: 8, label: 8 of 8}
