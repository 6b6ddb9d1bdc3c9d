# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: A car's braking system
description: >
  The master cylinder works four wheel cylinders, each with its pads, and the hand brake works the rear pads. The car
  can stop if any pads are pressed. The layout is from Ebeling (1997), through Walter, Aslett and Coolen (2017).
  **The priors and the records are made up.**
unit: years
components:
  master: {label: Master cylinder, family: poisson, prior: {n0: [10, 80], y0: [0.005, 0.02]}, events: 2, exposure: 150}
  hand: {label: Hand brake, family: poisson, prior: {n0: [10, 20], y0: [0.01, 0.09]}, events: 4, exposure: 150}
  cylinder: {label: Wheel cylinder, family: poisson, prior: {n0: [10, 200], y0: [0.01, 0.03]}, events: 21, exposure: 300}
  pads: {label: Pads, family: poisson, prior: {n0: [10, 20], y0: [0.04, 0.05]}, events: 16, exposure: 300}
systems:
  brakes:
    label: Brakes
    units: {cylinder: [C1, C2, C3, C4], pads: [P1, P2, P3, P4]}
    network:
      - [in, master, C1, P1, out]
      - [master, C2, P2, out]
      - [master, C3, P3, out]
      - [master, C4, P4, out]
      - [in, hand, P3]
      - [hand, P4]
    mission: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    at_most: 0.01
