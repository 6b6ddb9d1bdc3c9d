"""How numbers, names and priors appear, in figures and reports alike."""
