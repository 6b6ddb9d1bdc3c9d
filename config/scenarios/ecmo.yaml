# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: ECMO under near-ignorance
description: >
  Nine of nine infants survived on ECMO, a form of life support, against six of ten on conventional therapy. With no opinion at all
  about either rate, the lower probability that ECMO is better is 0.9458 if the prior is worth one infant
  and 0.8151 if it is worth two. Analysed by Walley (1996), JRSS B 58.
family: binomial
words: {observation: infant, event: survivor, parameter: survival rate}
priors:
  one: {preset: near_ignorance, n0: 1, label: Worth one infant}
  two: {preset: near_ignorance, n0: 2, label: Worth two infants}
datasets:
  ecmo: {successes: 9, trials: 9, label: ECMO}
  conventional: {successes: 6, trials: 10, label: Conventional}
contrasts:
  better_1:
    label: Is ECMO better? (priors worth one infant)
    a: {prior: one, dataset: ecmo}
    b: {prior: one, dataset: conventional}
    difference: {above: 0}
    threshold: 0.9
  better_2:
    label: Is ECMO better? (priors worth two infants)
    a: {prior: two, dataset: ecmo}
    b: {prior: two, dataset: conventional}
    difference: {above: 0}
    threshold: 0.9
