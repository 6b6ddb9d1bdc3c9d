# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Borrowing placebo data in ankylosing spondylitis
description: >
  The trial gave placebo to only six patients, and borrowed the rest from the placebo arms of eight earlier studies.
  The design shows what the rule risks if the placebo rate has drifted. Figures: Baeten et al. (2013), Lancet 382,
  as R's RBesT gives them.
family: binomial
interval: central
words: {observation: patient, event: response, parameter: response rate}
priors:
  history:
    label: Earlier placebo arms
    meta_analysis:
      file: ../data/spondylitis_placebo.csv
      by: study
      successes: responders
      trials: patients
      heterogeneity: 1
      centre: {mean: 0, sd: 2}
    robust: [0.1, 0.5]
  vague: {beta: {a: 0.5, b: 1}, label: Vague}
datasets:
  treated: {successes: 14, trials: 24, label: Treated}
  placebo: {successes: 1, trials: 6, label: Placebo}
contrasts:
  better:
    label: Does the treatment work?
    a: {prior: vague, dataset: treated}
    b: {prior: history, dataset: placebo}
    difference: {above: 0}
    threshold: 0.95
designs:
  trial:
    label: The trial as planned
    contrast: better
    n: [[24, 6]]
    truth: [[0.25, 0.25], [0.35, 0.25], [0.45, 0.25], [0.6, 0.25], [0.75, 0.25]]
