#!/usr/bin/env bash
# Tomasini et al. 2022, Figure 4: CIFAR-10, its first five classes against the others.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

krr ingest "$data"/cifar10/*.bin --label label --positive 0,1,2,3,4 --head "$(size 4000 500)" |
  krr crossover --kernel laplace --samples "$(size 83:1333:5 25,50,100)" \
    --trials "$(size 20 3)" --sweep sweep.parquet -o crossover.parquet
krr plot sweep.parquet crossover.parquet --title 'CIFAR-10 in two classes' -o crossover.svg
