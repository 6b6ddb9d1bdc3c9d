# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Michelson's speed of light, 1879
description: >
  A hundred measurements against an illustrative prior that expects a higher speed. Even this much data
  leaves a firm prior its say. The defined value, 299,792.458 km/s, lies outside every interval: no prior
  repairs a systematic error. Data: Michelson (1882) and Stigler (1977), through R's datasets package.
family: normal
known: {sd: 80}
unit: km/s
words: {observation: measurement, parameter: speed of light}
priors:
  earlier: {n0: [2, 40], y0: [299950, 300050], label: Earlier belief}
  flat: {preset: jeffreys, label: Flat}
datasets:
  all: {file: ../data/michelson_1879.csv, values: speed_km_s, label: All five experiments}
questions:
  slow: {parameter: {below: 299880}, threshold: 0.95, label: 'Below 299,880 km/s?'}
