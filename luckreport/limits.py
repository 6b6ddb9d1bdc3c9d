"""The largest inputs accepted. `docs/scenarios.md` states them for users."""

DATA_BYTES = 1_000_000_000
WORKBOOK_BYTES = 500_000_000  # once unzipped
ROWS = 20_000_000
GROUPS = 500_000

YAML_BYTES = 5_000_000
YAML_DEPTH = 30
YAML_VALUES = 1_000_000  # once aliases are expanded

SIMULATED = 10_000_000
FUTURE_TRIALS = 10_000_000
PRIORS_BY_DATASETS = 1_000
PRIORS_BY_GROUPS = 4_000_000
CATEGORIES = 100
MIXTURE_PARTS = 20
STUDIES = 2_000  # in a meta-analysis
ERROR_FACTOR = 1_000_000
HETEROGENEITY = 10  # on a log or logit scale
HETEROGENEITY_RATIO = 10_000  # of the ends of its range
ROBUST_WIDTH = 2_000  # of the range of y0 in a robust set, in standard deviations of its firmest prior
DESIGN_ROWS = 2_000
DESIGN_VARIANCE = 250_000  # of the count in one arm: a million trials at an even chance
SEARCHED_SIZE = 10_000_000  # for a target power, in observations or, for an exposure, expected events
SEARCHED_VARIANCE = 25_000  # for a target power with two arms, of the count in either
