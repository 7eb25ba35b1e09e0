#!/usr/bin/env bash
# Canatar et al. 2021, Figure SI.2.2: optimised to the end, a training measure gathers on about as many points as its budget.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

eights_and_nines -o digits.parquet
ntk digits.parquet -o gram.parquet

for budget in 10 30 100; do
  tag=(--tag "budget=$budget")
  krr optimize gram.parquet --samples $budget --ridge 1e-12 --steps "$(size 150 20)" --trials "$(size 100 10)" "${tag[@]}" \
    --trace trace-$budget.parquet -o budget-$budget.parquet
  under=(--train-measure "budget-$budget.parquet")
  krr eigen gram.parquet "${under[@]}" | krr curve --ridge 1e-12 --samples 3:300:50 "${tag[@]}" -o theory-$budget.parquet
  krr simulate gram.parquet "${under[@]}" --ridge 1e-12 --samples 3,10,30,100,300 --trials "$(size 100 10)" "${tag[@]}" -o fits-$budget.parquet
done

krr plot trace-{10,30,100}.parquet -o a-convergence.svg
krr plot budget-{10,30,100}.parquet -o b-measures.svg
krr plot digits.parquet budget-{10,100}.parquet -o c-digits.png
krr plot {theory,fits}-{10,30,100}.parquet --y eg,error --title '(d) Learning curves of the converged measures' -o d-curves.svg
