"""What the Snakemake rules call. Only `jobs` loads NumPy, and it runs in worker processes."""
