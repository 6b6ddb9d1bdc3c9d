# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Remission in leukaemia
description: >
  Twelve of the 21 patients on 6-MP had not relapsed when the study ended. Their weeks count as time at risk
  but not as relapses. One illustrative prior fits the controls, but expects
  far too little of the treated arm. Data: Gehan (1965), Biometrika 52, through R's MASS package.
family: exponential
unit: weeks
words: {observation: patient, event: relapse, parameter: mean time in remission}
priors:
  usual: {n0: [2, 10], y0: [8, 15], label: Usual care}
datasets:
  control: &trial
    {file: ../data/leukaemia_remission.csv, values: weeks, failed: relapsed, where: {arm: control}, label: Control}
  treated: {<<: *trial, where: {arm: 6-MP}, label: 6-MP}
questions:
  half_year: {next: {at_least: 26}, label: 'Half a year in remission?'}
contrasts:
  longer:
    label: Does remission last 50% longer?
    a: {prior: usual, dataset: treated}
    b: {prior: usual, dataset: control}
    ratio: {above: 1.5}
    threshold: 0.8
