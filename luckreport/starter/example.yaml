# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
# Each file in this folder is one scenario, with a report of its own.
title: Does the valve open on demand?
description: Made-up numbers. Replace them with your own.
family: binomial
priors:
  # The supplier expects 90% to 98%, and we trust that as much as 5 to 40 tests of our own.
  supplier: {n0: [5, 40], y0: [0.90, 0.98], label: Supplier's claim}
  neutral: {preset: jeffreys}
datasets:
  # From a file: {file: ../data/tests.csv, values: opened}
  tests: {successes: 21, trials: 25}
questions:
  reliable: {parameter: {above: 0.75}, threshold: 0.9}
  next_ten: {next: {trials: 10, at_least: 9}}
