# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Ten light bulbs
description: >
  Two questions sound alike and are not: is the *mean* life above 30 days, and will the *next* bulb last
  30 days? Under the lecture's prior they have probability 0.3671 and 0.3383. Under a set of priors the
  first varies far more than the second, which is mostly the luck of one bulb. Data and prior from
  Purdue's Econ 690 slides.
family: exponential
unit: days
words: {observation: bulb, parameter: mean life}
priors:
  lecture: {inverse_gamma: {shape: 3, scale: 40}, label: Lecture}
  flexible: {n0: [1, 8], y0: [15, 25], label: Expert range}
datasets:
  ten: {values: [25, 20, 40, 75, 15, 30, 30, 10, 20, 40], label: Ten bulbs}
questions:
  long_mean: {parameter: {above: 30}, label: 'Mean life above 30 days?'}
  next_bulb: {next: {at_least: 30}, label: 'Will the next bulb last 30 days?'}
