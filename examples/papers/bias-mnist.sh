#!/usr/bin/env bash
# Tomasini et al. 2022, Appendix G: MNIST, odd digits against even.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

mnist --positive 1,3,5,7,9 --head "$(size 4000 500)" |
  krr crossover --kernel laplace --bandwidth 100 --samples "$(size 100,200,400,800,1600 25,50,100)" \
    --trials "$(size 10 3)" --sweep sweep.parquet -o crossover.parquet
krr plot sweep.parquet crossover.parquet --title 'MNIST, odd against even' -o crossover.svg
