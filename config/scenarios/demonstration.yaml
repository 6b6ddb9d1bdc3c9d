# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: A reliability demonstration with no failures
description: >
  Show, with probability 0.9 under every prior in the set, that the failure rate is below one per 1,000
  hours. A test of 2,500 hours saw no failure. The design gives the shortest test that a good product passes
  four times out of five, and the length from which every longer test does as well. The numbers are made up.
family: poisson
unit: hour
words: {event: failure}
priors:
  engineering: {n0: [200, 1000], y0: [0.0005, 0.0015], label: Engineering estimate}
datasets:
  test: {events: 0, exposure: 2500, label: The test}
questions:
  good: {parameter: {below: 0.001}, threshold: 0.9, label: 'Is the requirement met?'}
designs:
  plan:
    label: How long should the test run?
    question: good
    n: [2500, 5000, 10000]
    truth: [0.0001, 0.0002, 0.0005, 0.001, 0.002]
    power: 0.8
