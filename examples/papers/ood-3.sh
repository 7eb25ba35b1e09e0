#!/usr/bin/env bash
# Canatar et al. 2021, Figure 3: linear regression, trained on the first M_r of 120 coordinates.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

trials=$(size 100 5)

# (a) The target lies mostly in 40 coordinates, and a little in 20 more.
for rank in 30 40 60 120; do
  model=(linear --beta '0.1577x40,0.01577x20' --train-dim "$rank")
  krr synth "${model[@]}" --exact |
    krr curve --samples 2:400:200 --ridge 1e-3 --tag Mr=$rank -o a-theory-$rank.parquet
  krr synth "${model[@]}" --rows "$(size 2000 400)" | krr gram --kernel linear |
    krr simulate --draw holdout --samples 3:300:14 --ridge 1e-3 --trials "$trials" --tag Mr=$rank -o a-fits-$rank.parquet
done
krr plot a-theory-{30,40,60,120}.parquet a-fits-*.parquet --y-range 1e-4,2 --title '(a) Dimension of the training measure' -o a.svg

# (b) With label noise 0.1 the error peaks at P = M_r, unless the ridge is near its best, 0.1 M_r / 120.
for setting in 40:0.0333 120:0.1; do
  rank=${setting%:*}
  model=(linear --target-dim 40 --train-dim "$rank")
  regression=(--noise 0.1 --ridge "0.001,${setting#*:},1")
  krr synth "${model[@]}" --exact -o spectrum.parquet
  krr curve spectrum.parquet --samples 5:500:200 "${regression[@]}" -o "b-theory-$rank.parquet"
  krr curve spectrum.parquet --samples 10,40,120,400 --noise 0.1 --ridge best -o "b-best-$rank.csv"
  krr synth "${model[@]}" --rows "$(size 2000 400)" | krr gram --kernel linear |
    krr simulate --draw holdout --samples 5,10,20,30,40,60,90,120,160,240,360 "${regression[@]}" --trials "$trials" -o "b-fits-$rank.parquet"
  krr plot "b-theory-$rank.parquet" "b-fits-$rank.parquet" --title "(b) Label noise, Mr = $rank" -o "b-$rank.svg"
done
