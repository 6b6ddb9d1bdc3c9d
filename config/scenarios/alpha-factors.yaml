# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Common-cause failures
description: >
  When a system of four redundant parts fails, how many parts fail together? The alpha factors are the
  shares of events that involve one, two, three or four. Of 36 events, none involved
  three or four, so those alpha factors rest on the prior, and the bounds say so. Data: Kelly and Atwood
  (2011); the set of priors is that of Walter's 2013 thesis.
family: categorical
words: {observation: event, parameter: alpha factor}
priors:
  cautious:
    label: Cautious
    n0: [1, 10]
    y0: {one: [0.95, 1], two: [0, 0.03], three: [0, 0.015], four: [0, 0.005]}
datasets:
  plant: {counts: {one: 35, two: 1, three: 0, four: 0}, label: Plant}
questions:
  all_four: {next: {category: four, trials: 10, at_least: 1}, label: 'All four fail in the next ten events?'}
