# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: A phase II trial that stops for futility
description: >
  Standard care gives a response in one patient of five. The trial stops early only if every prior in a set, from
  doubting to hopeful, sees little chance of success. Halfway through, 8 of 20 patients have responded. The numbers
  are made up.
family: binomial
interval: central
words: {observation: patient, event: response, parameter: response rate}
priors:
  committee: {n0: [1, 10], y0: [0.15, 0.35], label: The committee's views}
  sponsor: {n0: [5, 20], y0: [0.35, 0.45], label: The sponsor's hopes}
datasets:
  halfway: {successes: 8, trials: 20, label: Halfway}
questions:
  active: {parameter: {above: 0.2}, threshold: 0.9, label: 'Is the drug better than standard care?'}
designs:
  plan:
    label: The trial as planned
    question: active
    n: [40]
    looks: [10, 20, 30]
    futility: {predictive: 0.1}
    truth: [0.2, 0.3, 0.4]
    assurance: sponsor
    alpha: 0.05
  outlook:
    label: The outlook halfway
    question: active
    n: [40]
    given: halfway
    truth: [0.4]
    assurance: committee
