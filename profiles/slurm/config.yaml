# Needs the slurm extra. Use: luckreport run . --profile profiles/slurm
executor: slurm
jobs: 50
latency-wait: 60
retries: 1
default-resources:
  mem_mb: 1000
  runtime: 5
  # slurm_account: my-account
  # slurm_partition: short
# A scenario takes a few seconds, so its three rules, and twenty scenarios, share one Slurm job.
groups:
  - scenario_tables=scenario
  - scenario_figures=scenario
  - scenario_report=scenario
  - scenario_report_escaped=scenario
group-components:
  - scenario=20
