#!/usr/bin/env bash
# Draws the README's picture. Run it from the root of the repository: examples/learning-curve.sh [FILE]
set -euo pipefail

krr run testdata/digits.csv --label digit --samples 10:1797:18,2500:14000:6 |
  krr plot --title 'Handwritten digits: 1,797 labelled, and what more would buy' -o "${1-docs/images/learning-curve.svg}"
