# Sends each job to Slurm: snakemake --profile slurm
# For Snakemake 8 and 9, with snakemake-executor-plugin-slurm.
executor: slurm
jobs: 100
keep-going: true
retries: 1
latency-wait: 30
default-resources:
  runtime: 60
  # slurm_account: NAME
  # slurm_partition: NAME
