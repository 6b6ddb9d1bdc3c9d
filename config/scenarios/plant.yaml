# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: A plant's yearly update, and its emergency power
description: >
  One spreadsheet holds each component's generic prior beside the plant's own record. The priors are industry
  averages from INL/EXT-21-65055, Table 1. **The failures and exposures are made up**, as are the system and its requirement.
unit: hours
components:
  on_demand:
    label: Failures on demand
    file: ../data/plant.csv
    where: {kind: demand}
    by: component
    family: binomial
    prior: {beta: {a: alpha, b: beta}}
    failures: failures
    demands: exposure
  running:
    label: Failures in service
    file: ../data/plant.csv
    where: {kind: running}
    by: component
    family: poisson
    prior: {gamma: {shape: alpha, rate: beta}, discount: [0.2, 1]}
    events: failures
    exposure: exposure
systems:
  power:
    label: Emergency power
    note: Two diesel generators feed one bus. Each must start (EDG-FTS) and keep running (EDG-FTR).
    units: {EDG-FTS: [A starts, B starts], EDG-FTR: [A runs, B runs]}
    works: {series: [{parallel: [{series: [A starts, A runs]}, {series: [B starts, B runs]}]}, BUS-AC]}
    common_cause: {EDG-FTS: [0.01, 0.05], EDG-FTR: 0.02}
    mission: [8, 24]
    at_most: 0.0025
