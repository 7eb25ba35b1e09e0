#!/usr/bin/env bash
# Tomasini et al. 2022, Figure 1: the predictor near the boundary, at one λ/P and growing P.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

# With far more draws than rows, the mean predictor is the one fit on all the rows, at this λ/P = 1e-5.
predictor() {
  krr gram --kernel laplace --bandwidth 100 | krr eigen | krr curve --samples 1e12 --ridge 1e7 --by point "$@"
}

for samples in 10 100 1000; do
  krr synth boundary --dim 1 --chi 1 --rows $samples --test-rows "$(size 1000 200)" |
    predictor --tag "fit=P = $samples" -o fit-$samples.parquet
done
krr synth boundary --dim 1 --chi 1 --grid --rows "$(size 1000 200)" | predictor --tag 'fit=P → ∞' -o limit.parquet
krr plot fit-{10,100,1000}.parquet limit.parquet --x input --y prediction --x-range -1,1 --title 'Predictors at λ/P = 1e-5' -o predictors.svg
