#!/usr/bin/env bash
# Canatar et al. 2021, Figure SI.4.1: a two-layer NTK, trained on the unit sphere and tested on another.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

kernel=(--kernel ntk --hidden-layers 1)
for radius in 0.5 1 2; do
  model=(sphere --dim 30 --power '0,1,0.3' --test-radius "$radius")
  tag=(--tag "test radius=$radius")
  krr synth "${model[@]}" --exact "${kernel[@]}" | krr curve --samples 3:3000:60 --ridge 0 "${tag[@]}" -o theory-$radius.parquet
  krr synth "${model[@]}" --rows "$(size 2500 400)" --test-rows "$(size 2500 400)" | krr gram "${kernel[@]}" |
    krr simulate --draw holdout --samples "$(size 5:1500:10 5:300:5)" --ridge 0 --trials "$(size 30 5)" "${tag[@]}" -o fits-$radius.parquet
done
krr plot theory-*.parquet fits-*.parquet --title 'NTK trained on the sphere of radius 1' -o radius.svg
