#!/usr/bin/env bash
# Canatar et al. 2021, Figure SI.3.1: the target uses 120 coordinates and the kernel sees 40. The labels hold no noise.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

# learn NAME TAG FLAG... writes the theory and the real fits of one model.
learn() {
  local model=(linear --dim 120 --kernel-dim 40 "${@:3}")
  krr synth "${model[@]}" --exact | krr curve --samples 4:1000:200 --ridge 1e-3 --tag "$2" -o "$1-theory.parquet"
  krr synth "${model[@]}" --rows "$(size 2500 500)" | krr gram --kernel linear |
    krr simulate --draw holdout --samples 5,10,20,30,40,60,100,200,400 --ridge 1e-3 --trials "$(size 100 5)" --tag "$2" -o "$1-fits.parquet"
}

# (a) Training on coordinates that the kernel cannot see acts as noise.
for rank in 20 40 80 120; do
  learn a-$rank Mr=$rank --train-dim $rank
done
krr plot a-{20,40,80,120}-{theory,fits}.parquet --title '(a) Training on Mr coordinates' -o a.svg

# (b) Testing only on coordinates that it sees removes the irreducible error.
for rank in 20 40 80 120; do
  learn b-$rank Ms=$rank --test-dim $rank
done
krr plot b-{20,40,80,120}-{theory,fits}.parquet --title '(b) Testing on Ms coordinates' -o b.svg
