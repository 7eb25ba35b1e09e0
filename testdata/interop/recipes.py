"""The sh and python blocks of docs/recipes.md run, in page order, in one folder."""

import re
import shlex
from functools import partial
from pathlib import Path

from harness import ROOT, Checks, shell


def run(language: str, block: str) -> None:
    shell(block if language == "sh" else "python -c " + shlex.quote(block))


def checks() -> Checks:
    Path("testdata").symlink_to(ROOT / "testdata")
    page = (ROOT / "docs/recipes.md").read_text()
    for block in re.finditer(r"^```(sh|python)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL):
        line = page.count("\n", 0, block.start()) + 1
        yield f"the block at line {line}", partial(run, block[1], block[2])
