# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: A Weibull life test
description: >
  An expert is 90% sure that the characteristic life, by which 63% fail, lies between 700 and 1,500 hours. That becomes a prior
  without anyone naming its parameters, and a discount allows for overconfidence. Three of eight units were still
  running at the end. The numbers are made up.
family: weibull
known: {shape: 2}
unit: hours
words: {observation: unit, parameter: characteristic life}
priors:
  expert: {elicit: &said {5%: 700, 95%: 1500}, label: Expert}
  doubted: {elicit: *said, discount: [0.25, 1], label: 'Expert, discounted'}
datasets:
  test:
    label: Life test
    values: [410, 655, 290, 720, 840, 900, 900, 900]
    censored: [no, no, no, no, no, yes, yes, yes]
questions:
  mission: {next: {at_least: 300}, threshold: 0.85, label: 'Survive a 300-hour mission?'}
