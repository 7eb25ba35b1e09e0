#!/usr/bin/env bash
# Canatar et al. 2021, Figure SI.5.1: a kernel of N = 10 Fourier modes, trained on wide or narrow inputs and tested on a whole period.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

for setting in gaussian:1 gaussian:0.3 rectangular:1 rectangular:0.7; do
  name=${setting/:/-}
  model=(fourier --inputs "${setting%:*}" --width "${setting#*:}" --test-inputs rectangular --test-width 1)
  tag=(--tag "inputs=${setting/:/ }")

  # (a-d) The mean estimator at P/N = 1, 4 and 250.
  krr synth "${model[@]}" --grid --rows 200 -o grid.parquet
  krr gram grid.parquet --kernel fourier --modes 10 | krr eigen |
    krr curve --samples 10,40,2500 --ridge 1e-3 --by point -o estimator.parquet
  krr plot grid.parquet estimator.parquet --x-range -1,1 --title "Training inputs: ${setting/:/, width }" -o "estimator-$name.svg"

  # (e, f) The spectrum, and the error that follows from it.
  krr synth "${model[@]}" --exact --modes 10 "${tag[@]}" -o "spectrum-$name.parquet"
  krr curve "spectrum-$name.parquet" --samples 2:100000:80 --ridge 1e-3 "${tag[@]}" -o "theory-$name.parquet"
  krr synth "${model[@]}" --rows "$(size 2000 400)" --test-rows 500 | krr gram --kernel fourier --modes 10 |
    krr simulate --draw holdout --samples 3,10,20,40,100,300 --ridge 1e-3 --trials "$(size 200 5)" "${tag[@]}" -o "fits-$name.parquet"
done
krr plot spectrum-*.parquet -o spectra.svg
krr plot theory-*.parquet fits-*.parquet --x-range 2,10000 --y-range 1e-11,3 --title 'Interpolation and extrapolation' -o curves.svg
