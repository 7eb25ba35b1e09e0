#!/usr/bin/env bash
# Runs every experiment of both papers: all.sh [--small] DATA [OUT]
set -euo pipefail

for script in "$(dirname "$0")"/{ood,bias}-*.sh; do
  echo "== $(basename "$script" .sh), at $SECONDS s" >&2
  "$script" "$@"
done
echo "== done in $SECONDS s" >&2
