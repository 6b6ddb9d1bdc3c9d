# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Air-conditioning failures
description: >
  Hours between failures on two aircraft, reported as a rate. Could the two share one rate, and are the
  times exponential? The file is sorted, so its order is not that of time. The prior is illustrative.
  Data: Proschan (1963), Technometrics 5, through R's boot package.
family: exponential
parameter: rate
unit: hour
priors:
  supplier: {n0: [2, 10], guess: [1/150, 1/80], label: Supplier}
  jeffreys: {preset: jeffreys, label: Jeffreys}
datasets:
  fleet: {file: ../data/aircon.csv, values: hours, by: aircraft, label: Aircraft}
