keep-going: true
rerun-incomplete: true
# Rules hand their work to a few long-lived processes, which saves an import of SciPy per job.
force-use-threads: true
scheduler: greedy
