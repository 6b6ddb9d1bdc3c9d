"""Systems of units: their structure, and the chance that they fail under their components' sets of priors."""
