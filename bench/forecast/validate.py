"""Checks krr's forecasts against real fits, and prints the tables of docs/forecast.md.

    python bench/forecast/validate.py --krr ./krr --data "$KRR_DATA" --cache /tmp/krr-forecast

It exits with 1 when a target is missed. The real fits and the forecasts are kept in the
cache folder, the forecasts under the program's checksum, so a run that is cut short goes on.
"""

import argparse
import hashlib
import sys
from pathlib import Path

import pandas as pd
import problems
import report
from studies import STUDIES, Bench
from truth import Truth


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--krr", type=Path, required=True, help="the program to check")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds mnist/, cifar10/ and tabular/")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--datasets", nargs="+", choices=problems.REPORTED | problems.CHOSEN_ON, default=problems.REPORTED)
    parser.add_argument("--studies", nargs="+", choices=STUDIES, default=STUDIES)
    parser.add_argument("--pilots", type=int, default=10, help="for each dataset and setting")
    args = parser.parse_args()
    folder = args.cache / f"{hashlib.sha256(args.krr.read_bytes()).hexdigest()[:12]}-{args.pilots}"
    folder.mkdir(parents=True, exist_ok=True)
    cases = []
    for name in args.datasets:
        bench = None
        for study in args.studies:
            file = folder / f"{name} {study}.parquet"
            if not file.exists():
                print(name, study, file=sys.stderr)
                if bench is None:
                    problem = problems.load(name, args.data)
                    bench = Bench(str(args.krr.resolve()), problem, Truth(problem, args.cache), folder, args.pilots)
                pd.concat(STUDIES[study](bench)).to_parquet(file)
            cases.append(pd.read_parquet(file).assign(data=name, study=study))
    return 0 if report.show(pd.concat(cases, ignore_index=True)) else 1


if __name__ == "__main__":
    sys.exit(main())
