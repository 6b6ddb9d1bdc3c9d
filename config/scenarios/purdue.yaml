# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Purdue's 2011 season
description: >
  Six wins in twelve games, seen by a neutral fan, an optimist and someone who shares the optimism but
  is unsure how firmly. Twelve games cannot outweigh the prior, and the marginal likelihoods show who
  predicted the season best. From Purdue's Econ 690 slides, which give the optimist's mean of 0.8 but
  no strength: Beta(8, 2) is a choice made here.
family: binomial
words: {observation: game, event: win, parameter: win rate}
priors:
  neutral: {beta: {a: 1, b: 1}, label: Neutral}
  optimist: {beta: {a: 8, b: 2}, label: Optimist}
  cautious: {n0: [2, 10], y0: [0.7, 0.9], label: Cautious optimist}
datasets:
  season: {successes: 6, trials: 12, label: The 2011 season}
questions:
  winner: {parameter: {above: 0.5}, threshold: 0.6, label: 'A winning team?'}
  bowl: {next: {trials: 12, at_least: 6}, label: 'Six wins next season?'}
