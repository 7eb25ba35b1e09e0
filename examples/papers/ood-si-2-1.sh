#!/usr/bin/env bash
# Canatar et al. 2021, Figure SI.2.1: the longer the test measure is optimised, the fewer points hold it.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

eights_and_nines -o digits.parquet
ntk digits.parquet -o gram.parquet
krr eigen gram.parquet -o spectrum.parquet

for direction in beneficial detrimental; do
  search=(--measure test --samples 10 --ridge 1e-12 --trials 0)
  [[ $direction == beneficial ]] || search+=(--maximize)
  for steps in 0 30 100 300; do
    name=$direction-$steps
    krr optimize gram.parquet "${search[@]}" --steps $steps --tag steps=$steps --trace "trace-$name.csv" -o "$name.parquet"
    under=(--test-measure "$name.parquet" --ridge 1e-12 --tag "steps=$steps")
    krr curve spectrum.parquet "${under[@]}" --samples 2:100:30 -o "theory-$name.parquet"
    krr simulate gram.parquet "${under[@]}" --samples 3,5,10,20,30,50,100 --trials "$(size 200 10)" -o "fits-$name.parquet"
  done
  krr plot $direction-{30,100,300}.parquet --title "Test measures, $direction" -o $direction-measures.svg
  krr plot {theory,fits}-$direction-{0,30,100,300}.parquet --y eg,error --title "Test measures, $direction" -o $direction-curves.svg
done
