#!/usr/bin/env bash
# Tomasini et al. 2022, Appendix G: MNIST, odd digits against even.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

mnist --positive 1,3,5,7,9 --head "$(size 4000 500)" |
  krr crossover --kernel laplace --samples "$(size 83:1333:5 25,50,100)" \
    --trials "$(size 20 3)" --sweep sweep.parquet -o crossover.parquet
krr plot sweep.parquet crossover.parquet --title 'MNIST, odd against even' -o crossover.svg
