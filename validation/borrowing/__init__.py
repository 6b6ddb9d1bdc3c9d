"""Mixture, robust, meta-analytic and lognormal priors against brute force that shares no code with them."""
