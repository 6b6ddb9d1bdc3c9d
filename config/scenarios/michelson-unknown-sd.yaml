# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Michelson with an unknown spread
description: >
  The standard deviation is learnt too. A prior that misses the mean now also inflates the estimated
  spread, and the report grades conflict in the mean and in the spread apart. The prior is illustrative.
  Data: Michelson (1882) and Stigler (1977), through R's datasets package.
family: normal_unknown_sd
unit: km/s
words: {observation: measurement, parameter: speed of light}
priors:
  earlier: {n0: [2, 40], y0: [299950, 300050], sd0: [50, 150], label: Earlier belief}
datasets:
  all: {file: ../data/michelson_1879.csv, values: speed_km_s, label: All five experiments}
questions:
  slow: {parameter: {below: 299880}, threshold: 0.95, label: 'Below 299,880 km/s?'}
