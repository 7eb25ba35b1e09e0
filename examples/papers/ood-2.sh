#!/usr/bin/env bash
# Canatar et al. 2021, Figure 2: a training measure that beats the uniform one, on a uniform test.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

eights_and_nines -o digits.parquet
ntk digits.parquet -o gram.parquet

# learn NAME TAG writes the theory and the real fits under the training measure in NAME.parquet.
learn() {
  local under=(--train-measure "$1.parquet")
  krr eigen gram.parquet "${under[@]}" -o spectrum.parquet
  krr curve spectrum.parquet --ridge 1e-12 --samples 3:150:30 --tag "$2" -o "theory-$1.parquet"
  krr curve spectrum.parquet --ridge 1e-12 --samples 30 --by overlap --top 10 -o "overlap-$1.parquet"
  krr simulate gram.parquet "${under[@]}" --ridge 1e-12 --samples 3,5,10,20,30,50,100,150 --trials "$(size 200 10)" --tag "$2" -o "fits-$1.parquet"
}

krr optimize gram.parquet --samples 30 --ridge 1e-12 --steps 0 --trials 0 --tag train=uniform -o uniform.parquet
learn uniform train=uniform
for budget in 10 30 100; do
  tag="train=best for P = $budget"
  krr optimize gram.parquet --samples $budget --ridge 1e-12 --steps 30 --trials 0 --tag "$tag" -o budget-$budget.parquet
  learn budget-$budget "$tag"
done

# Networks, and the kernel on the same draws.
for setting in uniform:uniform 'budget-30:best for P = 30'; do
  name=${setting%:*}
  draws=(--train-measure "$name.parquet" --tag "train=${setting#*:}" --ridge 1e-12 --samples '10,30' --trials "$(size 5 2)")
  krr simulate digits.parquet "${draws[@]}" --network-width "$(size 2000 100)" -o "networks-$name.parquet"
  krr simulate gram.parquet "${draws[@]}" -o "same-draws-$name.parquet"
done

krr plot budget-{10,30,100}.parquet -o ag-measures.svg
krr plot digits.parquet budget-30.parquet -o bc-digits.png
krr show gram.parquet --format csv | awk -f "$scripts/class-distance.awk" <(krr show budget-30.parquet --format csv) - >distance.csv
krr plot distance.csv --x weight --x-scale log --y distance --title '(e) Mean distance within the class' -o e-distance.svg
krr plot overlap-budget-30.parquet -o f-overlap.svg
krr plot {theory,fits}-{uniform,budget-{10,30,100}}.parquet networks-*.parquet --y eg,error --title 'Learning curves by training measure' -o dhi-curves.svg
