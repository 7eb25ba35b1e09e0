#!/usr/bin/env bash
# Tomasini et al. 2022, Figure 3: the same crossover in two dimensions.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

krr crossover --model boundary --dim 2 --chi 1 --bandwidth 100 --samples "$(size 250,500,1000,2000 50,100,200)" \
  --trials "$(size 20 3)" --sweep sweep.parquet -o crossover.parquet
krr plot sweep.parquet crossover.parquet --title 'Two dimensions, χ = 1' -o crossover.svg
