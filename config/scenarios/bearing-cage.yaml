# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Bearing cages in the field
description: >
  Of 1,703 bearing cages in service, six have fractured. The design goal is that no more than 10% fail within 8,000 hours.
  The Weibull shape is unknown, and it decides the answer. The data are from Abernethy et al. (1983), via Meeker and
  Escobar (1998); the priors are made up.
family: weibull
parameter: b10
unit: hours
words: {observation: cage}
priors:
  open: {preset: jeffreys, shape: {between: [0.5, 10]}, label: Open-minded}
  engineer: {n0: 1, guess: 5000, shape: {5%: 1.5, 95%: 3}, label: Engineer}
  panel: {n0: [0.5, 2], guess: [3000, 10000], shape: {between: [1.2, 4]}, label: Review panel}
datasets:
  field: {file: ../data/bearing_cage.csv, values: hours, failed: failed, count: count, label: Field service}
questions:
  design_life: {parameter: {above: 8000}, threshold: 0.9, label: 'Does the B10 life reach 8,000 hours?'}
