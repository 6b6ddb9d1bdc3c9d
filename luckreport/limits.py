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
EMBEDDED_CSV = 6_000_000  # bytes per table; an HTML report links to a longer one
CATEGORIES = 100
MIXTURE_PARTS = 20
RECORDED_GROUPS = 20_000  # with an unknown Weibull shape, or with inspections
INTERVALS = 1_000  # distinct ones in which a dataset's failures were found
STUDIES = 2_000  # in a meta-analysis
ERROR_FACTOR = 1_000_000
HETEROGENEITY = 10  # on a log or logit scale
HETEROGENEITY_RATIO = 10_000  # of the ends of its range
ROBUST_WIDTH = 2_000  # of the range of y0 in a robust set, in standard deviations of its firmest prior
DESIGN_ENTRIES = 200  # of each list: sizes, truths and looks
DESIGN_ROWS = 2_000
DESIGN_CRITERIA = 5
LOOKS = 200  # times sizes, for one arm of counts
COSTLY_LOOKS = 20  # times sizes, for measurements or two arms
LOOK_OUTCOMES = (30_000, 2_500)  # likely counts in each arm of a design with looks, for one arm and for two
LOOK_STEPS = 600  # the same for two arms of measurements, in steps of their lattice
PREDICTED_OUTCOMES = 100_000  # likely in each of two arms, for assurance
DESIGN_VARIANCE = 250_000  # of the count in one arm: a million trials at an even chance
DESIGN_OUTCOMES = 1_000_000  # likely counts under any value, such as that of the type I error
SEARCHED_SIZE = 10_000_000  # for a target power, in observations or, for an exposure, expected events
SEARCHED_VARIANCE = 25_000  # for a target power with two arms, of the count in either

COMPONENTS = 100_000
SYSTEMS = 100
SYSTEM_UNITS = 2_000
SYSTEM_MENTIONS = 20_000  # of units, in one structure
COMPONENT_UNITS = 300  # in one system
DIAGRAM_NODES = 200_000
SYSTEM_STATES = 2_000_000
MISSIONS = 1_000
