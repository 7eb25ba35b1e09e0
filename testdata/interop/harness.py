"""What the checks share: running krr, and comparing what came back."""

import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

# A check has a name, and raises when it fails.
Checks = Iterator[tuple[str, Callable[[], None]]]
Columns = dict[str, list[Any]]


def attempt(command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["bash", "-euo", "pipefail", "-c", command], capture_output=True, text=True, check=False)


def shell(command: str) -> str:
    done = attempt(command)
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


def refused(command: str, reason: str) -> None:
    done = attempt(command)
    assert done.returncode == 1 and reason in done.stderr, f"{command}: status {done.returncode}, {done.stderr}"


def columns_of(rows: list[dict[str, Any]]) -> Columns:
    return {name: [row[name] for row in rows] for name in rows[0]}


def result(command: str) -> Columns:
    """Returns the table that a command writes."""
    return columns_of([json.loads(line) for line in shell(command + " --format json").splitlines()])


def expect_equal(got: Columns, want: Columns) -> None:
    assert list(got) == list(want), f"columns {list(got)}, want {list(want)}"
    for name, values in want.items():
        for row, (a, b) in enumerate(zip(got[name], values, strict=True)):
            assert a == b, f"{name}, row {row + 1}: {a!r}, want {b!r}"
