# shellcheck shell=bash
# Sourced by every experiment, which is run as: SCRIPT [--small] DATA [OUT]
set -euo pipefail

small=false
if [[ ${1-} == --small ]]; then
  small=true
  shift
fi
if [[ ! -d ${1-} ]]; then
  echo "usage: $0 [--small] DATA [OUT]" >&2
  echo "DATA is a folder with mnist/train-{images-idx3,labels-idx1}-ubyte.gz and cifar10/*.bin" >&2
  exit 2
fi
data=$(cd "$1" && pwd)
# shellcheck disable=SC2034 # for the experiments
scripts=$(cd "$(dirname "$0")" && pwd)
export LC_ALL=C # awk reads and writes decimal points

# Each experiment works in a folder of its own, and leaves its tables and pictures there.
folder=${2-papers}/$(basename "$0" .sh)
mkdir -p "$folder"
cd "$folder"

# size FULL SMALL prints the one that applies.
size() { if $small; then echo "$2"; else echo "$1"; fi; }

mnist() {
  krr ingest "$data/mnist/train-images-idx3-ubyte.gz" --label-file "$data/mnist/train-labels-idx1-ubyte.gz" "$@"
}

# The first paper's pool and kernel: 8s against 9s, under the NTK of a ReLU network of depth 3.
eights_and_nines() { mnist --classes 8,9 --head "$(size 1000 200)" --scale centered-unit "$@"; }
ntk() { krr gram --kernel ntk --hidden-layers 2 "$@"; }
