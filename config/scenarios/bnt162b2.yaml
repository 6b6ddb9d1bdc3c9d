# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: The BNT162b2 vaccine trial, as planned and as it ended
description: >
  The trial counted cases of COVID-19. With equal follow-up in both arms, an efficacy above 30% means that fewer
  than 7 in 17 cases are among the vaccinated; 60% means 2 in 7. The design gives the protocol's five success
  boundaries, 6, 15, 25, 35 and 53 cases, and its type I error of 2.1%. Unlike the protocol, it can also stop for
  futility at the fourth look. In the end, 8 of 170 cases were among the vaccinated. The scenario
  *bnt162b2-efficacy* turns that into an efficacy. Figures: protocol C4591001, and Polack et al. (2020), NEJM 383.
family: binomial
interval: central
words: {observation: case, event: vaccinated case, parameter: vaccinated share of cases}
priors:
  protocol: {beta: {a: 0.700102, b: 1}, label: Protocol}
datasets:
  final: {successes: 8, trials: 170, label: Final analysis}
questions:
  protects: {parameter: {below: 7/17}, threshold: 0.986, label: 'Is the efficacy above 30%?'}
designs:
  plan:
    label: The design, with four interim looks
    question: protects
    n: [164]
    looks: [32, 62, 92, 120]
    efficacy: 0.995
    futility: {predictive: 0.05}
    truth: [7/17, 1/3, 2/7]
    alpha: 0.025
