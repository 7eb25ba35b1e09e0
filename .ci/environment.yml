# The tools of .ci/run.
channels: [conda-forge]
dependencies:
  - golangci-lint=2.12.2
  - ruff=0.16.9
  - mypy=1.20.0
  - shellcheck=0.11.0
  - libopenblas
  - python=3.12
  - numpy=2.5
  - pandas=3.0
  - polars=1.44
  - pyarrow=24
  - python-duckdb=1.5
  - scipy
  - scikit-learn
  - jax=0.10
  - pip
  - nbclient
  - ipykernel
