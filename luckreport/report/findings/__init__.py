"""What the summary says, a module for each kind of finding. The sentences are in `../sentences`."""
