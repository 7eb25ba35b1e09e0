#!/usr/bin/env bash
# Canatar et al. 2021, Figure 1: a shift of the test measure can help or hurt.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

eights_and_nines -o digits.parquet
ntk digits.parquet -o gram.parquet
krr eigen gram.parquet -o spectrum.parquet

search=(--measure test --samples 10 --ridge 1e-12 --trials 0)
krr optimize gram.parquet "${search[@]}" --steps 30 --tag test=beneficial -o beneficial.parquet
krr optimize gram.parquet "${search[@]}" --steps 30 --maximize --tag test=detrimental -o detrimental.parquet
krr optimize gram.parquet "${search[@]}" --steps 0 --tag test=uniform -o uniform.parquet

for name in beneficial detrimental uniform; do
  under=(--test-measure "$name.parquet" --tag "test=$name")
  krr curve spectrum.parquet "${under[@]}" --ridge 1e-12 --samples 10 --by overlap --top 10 -o overlap-$name.parquet
  krr curve spectrum.parquet "${under[@]}" --ridge 1e-12 --samples 2:100:30 -o theory-$name.parquet
  krr simulate gram.parquet "${under[@]}" --ridge 1e-12 --samples 3,5,10,20,30,50,100 --trials "$(size 200 10)" -o fits-$name.parquet

  # Networks are slow, so they get few draws. The kernel gets the same ones, to compare with.
  draws=("${under[@]}" --ridge 1e-12 --samples '10,30' --trials "$(size 5 2)")
  krr simulate digits.parquet "${draws[@]}" --network-width "$(size 2000 100)" -o networks-$name.parquet
  krr simulate gram.parquet "${draws[@]}" -o same-draws-$name.parquet
done

krr plot beneficial.parquet detrimental.parquet -o a-measures.svg
krr plot overlap-{beneficial,detrimental}.parquet -o bc-overlap.svg
krr plot theory-*.parquet fits-*.parquet networks-*.parquet --y eg,error --title '(d) Learning curves by test measure' -o d-curves.svg
