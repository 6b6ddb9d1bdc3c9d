# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Cracks in turbine parts
description: >
  167 parts were inspected eight times, so the age at which each cracked is known only to lie between two inspections.
  The data are from Nelson (1982); the priors are made up.
family: weibull
parameter: median
unit: months
words: {observation: part, event: crack, parameter: median time to crack}
priors:
  open: {preset: jeffreys, shape: {between: [0.5, 5]}, label: Open-minded}
  maker: {n0: [1, 5], guess: [60, 100], shape: {5%: 1, 95%: 3}, label: Manufacturer}
datasets:
  inspections: {file: ../data/turbine_cracks.csv, after: after, before: before, count: count, label: Inspections}
questions:
  warranty: {next: {above: 24}, threshold: 0.75, label: 'Does a part last two years?'}
  first_check: {quantile: 5%, label: 'When should the first inspection be?'}
