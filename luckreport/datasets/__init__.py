"""From a dataset's description to its sufficient statistics."""
