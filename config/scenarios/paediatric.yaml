# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Extrapolating a treatment effect from adults to children
description: >
  A trial in 30 children is too small to stand alone, so it borrows from three trials in adults. The vague part's
  weight is the doubt that adults say anything about children. The report finds the weight at which the conclusion
  tips. The figures are the illustration in the vignette of R's tipmap.
family: normal
words: {parameter: treatment effect}
priors:
  adults:
    label: Adult trials
    meta_analysis:
      by: [Adult trial 1, Adult trial 2, Adult trial 3]
      estimate: [1.16, 1.43, 1.59]
      se: [0.46, 0.35, 0.28]
      heterogeneity: 5.42/16
      centre: {mean: 0, sd: 5.42}
    robust: {weight: [0.2, 0.62], normal: {mean: 0, sd: 5.42}}
datasets:
  children: {estimate: 1.02, se: 1.4, label: Children}
questions:
  works: {parameter: {above: 0}, threshold: 0.975, label: "Does it work in children?"}
