#!/usr/bin/env bash
# Canatar et al. 2021, Figure SI.2.3: images that noise has pushed across the boundary are the ones that a hard test measure favours.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

eights_and_nines --format csv | awk -v sd=0.15 -f "$scripts/noisy-copies.awk" >noisy.csv
ntk noisy.csv | krr eigen | krr curve --samples 100 --ridge 1e-12 --by point -o predictions.csv
awk -f "$scripts/flipped.awk" predictions.csv noisy.csv | krr ingest -o digits.parquet
ntk digits.parquet -o gram.parquet

search=(--measure test --samples 100 --ridge 1e-12 --steps 30 --trials 0)
krr optimize gram.parquet "${search[@]}" --tag test=beneficial -o beneficial.csv
krr optimize gram.parquet "${search[@]}" --maximize --tag test=detrimental -o detrimental.csv

for name in beneficial detrimental; do
  grep -v ,clean, $name.csv >adversarial-$name.csv
done
krr plot adversarial-{beneficial,detrimental}.csv --title '(a) Weights of the adversarial images' -o a-weights.svg
krr plot digits.parquet beneficial.csv --title '(b) The beneficial test measure' -o b-digits.png
