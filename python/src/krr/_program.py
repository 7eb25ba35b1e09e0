"""Finds the program, and runs it."""

import importlib.metadata
import json
import logging
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ._errors import Error, UsageError, warn
from ._wording import Wording

PACKAGE = Path(__file__).parent
COMMANDS: dict[str, Any] = json.loads((PACKAGE / "_commands.json").read_bytes())
in_python = Wording(COMMANDS).in_python

INSTALLED = next(iter(importlib.metadata.distributions(name="krr", path=[str(PACKAGE.parent)])), None)
VERSION = INSTALLED.version if INSTALLED else "0"
# After "pip install --target" the program is beside the package, and the installer's record points outside the folder.
PLACES = [
    *PACKAGE.parent.glob("bin/krr*"),
    *(Path(str(file.locate())) for file in INSTALLED and INSTALLED.files or [] if file.name in ("krr", "krr.exe")),
]


def program() -> str:
    if found := os.environ.get("KRR_PROGRAM") or next(filter(Path.is_file, PLACES), None):
        return str(found)
    raise Error("the krr program is missing; install the package again, or give the program's path in KRR_PROGRAM")


def run(arguments: Sequence[str], scratch: Path) -> bytes:
    """Return what the program writes, and pass on what it says."""
    with (scratch / ".stdout").open("w+b") as stdout:
        command = [program(), *arguments]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE) as child:
            try:
                stderr = child.communicate()[1].decode(errors="replace")
            except BaseException:
                child.terminate()  # so that it removes any unfinished file
                child.wait()
                raise
        relay(reword(stderr, scratch), child.returncode)
        stdout.seek(0)
        return stdout.read()


def reword(stderr: str, scratch: Path) -> list[str]:
    """A command that the program suggests is left out if it names files in scratch, since nobody could follow it."""
    lines = [re.sub(r'^krr[a-z ]*: |; see "krr[a-z ]* --help"$', "", line) for line in stderr.split("\n") if line]
    lines = [line for line in lines if not (re.search(r": krr \w+ ", line) and scratch.name in line.partition(": krr ")[2])]
    return [in_python(line.replace(f"{scratch}{os.sep}", "")) for line in lines]


def relay(lines: list[str], status: int) -> None:
    """The summary comes first, then warnings and their advice, and last any error."""
    if status < 0:
        raise Error(f"krr was ended by signal {-status}" + (", most likely for want of memory" if status == -9 else ""))
    if status and "goroutine " in "".join(lines):
        raise Error("\n".join(["krr crashed:", *lines]))
    failure = lines.pop() if status and lines else f"krr ended with status {status}"
    warned = False
    for line in lines:
        if warned := warned or line.startswith("warning: "):
            warn(line.removeprefix("warning: "))
        else:
            logging.getLogger("krr").info(line)
    if "stdin is empty" in failure:
        raise UsageError("there is no data; give a table, an array or a path")
    if status:
        raise (UsageError if status == 2 else Error)(failure)
