# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: How much data does it take to overrule a prior?
description: >
  An optimist expects a success rate of 0.8, but the truth is 0.25. With 25 trials the posterior is still
  far off; with 1,000 the prior hardly matters. The conflict stays strong throughout, although the single
  prior's intervals never show it. The experiment follows Purdue's Econ 690 slides, with simulated data.
family: binomial
words: {parameter: success rate}
priors:
  optimist: {beta: {a: 8, b: 2}, label: Optimist}
  cautious: {beta: {a: 8, b: 2}, discount: [0.5, 1], label: 'Optimist, half to fully sure'}
datasets:
  small: {simulate: {truth: 0.25, n: 25, seed: 1}, label: N = 25}
  medium: {simulate: {truth: 0.25, n: 100, seed: 2}, label: N = 100}
  large: {simulate: {truth: 0.25, n: 1000, seed: 3}, label: 'N = 1,000'}
