"""Checks krr against pyarrow, pandas, polars and DuckDB, and runs the recipes in the docs.

    python testdata/interop/run.py PATH_TO_KRR [writers] [readers] [rewrites] [recipes]

It needs those four, numpy and scikit-learn.
"""

import contextlib
import importlib
import os
import sys
import tempfile
import traceback
from pathlib import Path

PARTS = ["writers", "readers", "rewrites", "recipes"]


def failures_in(part: str) -> int:
    checks = failures = 0
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, check in importlib.import_module(part).checks():
            checks += 1
            try:
                check()
            except Exception:  # noqa: BLE001
                failures += 1
                print(f"FAIL {part}: {name}\n{traceback.format_exc(limit=-1)}")
    print(f"{part}: {checks - failures} of {checks} passed", flush=True)
    return failures


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as tools:
        Path(tools, "krr").symlink_to(Path(sys.argv[1]).resolve())
        Path(tools, "python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
        Path(tools, "python").chmod(0o755)
        os.environ["PATH"] = tools + os.pathsep + os.environ["PATH"]
        return min(1, sum(failures_in(part) for part in sys.argv[2:] or PARTS))


if __name__ == "__main__":
    sys.exit(main())
