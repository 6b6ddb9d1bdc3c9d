"""Single sets of priors, for a notebook. `luckreport.model` is the way in."""
