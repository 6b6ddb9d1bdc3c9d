# yaml-language-server: $schema=../../workflow/schemas/scenario.schema.json
title: Coal-mine explosions
description: >
  A prior built from the years 1852 to 1890 meets the years 1891 to 1961, when explosions had become much
  rarer. Taken at full strength, history drags the estimate far from the later data. A range of discounts
  turns that error into visible imprecision. Data: Jarrett (1979), Biometrika 66, through R's boot package;
  the partial first and last years are left out.
family: poisson
unit: year
words: {event: explosion}
priors:
  history:
    historical: &early {file: ../data/coal_disasters.csv, values: explosions, where: {period: early}}
    label: Early decades in full
  discounted: {historical: *early, discount: [0.1, 1], label: 'Early decades, discounted'}
datasets:
  later: {<<: *early, where: {period: later}, label: 1891 to 1961}
questions:
  quiet: {next: {equals: 0}, label: 'A year without an explosion?'}
