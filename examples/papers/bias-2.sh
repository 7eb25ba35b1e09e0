#!/usr/bin/env bash
# Tomasini et al. 2022, Figure 2: in one dimension, the theory fails below a ridge that falls as P^(−1/(1+χ)).
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

for chi in 0 1 2; do
  krr crossover --model boundary --dim 1 --chi $chi --xi 0 --bandwidth 100 --samples "$(size 100:10000:5 100:1000:3)" \
    --trials "$(size 200 20)" --tag χ=$chi --sweep sweep-$chi.parquet -o crossover-$chi.parquet
done
krr plot sweep-1.parquet --title 'One dimension, χ = 1' -o sweep.svg
krr plot crossover-{0,1,2}.parquet -o exponents.svg
