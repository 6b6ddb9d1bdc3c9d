# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Wave damage to cargo ships
description: >
  One export with a row per class of ship, and very unequal service. Each class is updated on its own, so
  classes with little service stay near the prior, and the report picks out those that contradict it. The
  prior is illustrative. Data: McCullagh and Nelder, *Generalized Linear Models*, through R's MASS package.
family: poisson
unit: month
words: {event: incident}
priors:
  fleet: {n0: [2000, 10000], y0: [0.0015, 0.003], label: Fleet experience}
datasets:
  classes:
    {file: ../data/ship_damage.csv, events: incidents, exposure: service_months, by: class, label: Ship classes}
