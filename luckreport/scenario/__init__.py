"""From files to a checked scenario, with errors that say what to do."""
