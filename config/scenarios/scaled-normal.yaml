# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: The scaled normal, in agreement and in conflict
description: >
  Ten observations with standard deviation 1, and priors that expect a mean between 3 and 4. A sample mean
  of 4 gives a narrow union of intervals. A sample mean of 8 gives one two and a half times as wide, while
  the single prior's interval only moves. The set is the example of the R package luck.
family: normal
known: {sd: 1}
priors:
  set: {n0: [1, 25], y0: [3, 4], label: Rectangle}
  single: {n0: 13, y0: 3.5, label: Single prior}
datasets:
  agree: {n: 10, mean: 4, label: Mean of 4}
  clash: {n: 10, mean: 8, label: Mean of 8}
