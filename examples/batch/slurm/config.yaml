# The Slurm profile for Snakemake 7. Later versions read config.v8+.yaml.
slurm: true
jobs: 100
keep-going: true
retries: 1
latency-wait: 30
max-status-checks-per-second: 1 # any more, and Snakemake 7 falls back to one in 33 s
default-resources:
  - runtime=60
  # - slurm_account=NAME
  # - slurm_partition=NAME
