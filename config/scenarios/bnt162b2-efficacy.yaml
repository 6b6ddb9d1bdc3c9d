# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: The efficacy of the BNT162b2 vaccine
description: >
  The trial reported an efficacy of 95.0%, with a 95% credible interval of 90.3% to 97.6%. Its prior was
  Beta(0.700102, 1) for the vaccinated share of the cases. Two gamma priors of those shapes for the rates, each
  worth ten person-years, give the same interval. The reported 95.0% comes from the data alone, and the median is a
  little lower. Figures: Polack et al. (2020), NEJM 383, Table 2.
family: poisson
unit: person-year
interval: central
words: {event: case, parameter: rate of COVID-19}
priors:
  for_vaccine: {gamma: {shape: 0.700102, rate: 10}, label: 'Protocol, vaccine'}
  for_placebo: {gamma: {shape: 1, rate: 10}, label: 'Protocol, placebo'}
datasets:
  vaccine: {events: 8, exposure: 2214, label: Vaccine}
  placebo: {events: 162, exposure: 2222, label: Placebo}
contrasts:
  protects:
    label: Is the efficacy above 30%?
    a: {prior: for_vaccine, dataset: vaccine}
    b: {prior: for_placebo, dataset: placebo}
    efficacy: {above: 30%}
    threshold: 0.986
