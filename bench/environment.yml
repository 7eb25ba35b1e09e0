# The Python peers: micromamba create -f bench/environment.yml
name: krr-peers
channels: [conda-forge]
dependencies: [python=3.12, numpy, scipy, pandas, pyarrow, polars, python-duckdb, scikit-learn, jax]
