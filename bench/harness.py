"""What a benchmark job is, and the ways to time krr for one."""

import csv
import os
import shlex
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Answer = Sequence[float]


@dataclass(frozen=True)
class Measured:
    """One run: its time, numbers that show what it computed, and its largest process's peak memory."""

    seconds: float
    answer: Answer = ()
    megabytes: float | None = None


@dataclass(frozen=True)
class Bench:
    """The folder of real datasets, and a scratch folder in which every command runs, with krr on its PATH."""

    data: Path
    scratch: Path

    def build(self) -> None:
        """Compile krr and bench/library, and put them on the PATH."""
        programs, root = self.scratch / "bin", Path(__file__).resolve().parents[1]
        subprocess.run(["go", "build", "-o", f"{programs}/", "./cmd/krr", "./bench/library"], cwd=root, check=True)
        os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"

    def make(self, name: str, command: str) -> str:
        """Run a command that writes the scratch file NAME, unless it is there already. Not timed."""
        if not (self.scratch / name).exists():
            self.process(command)
        return name

    def mnist(self, size: int, flags: str = "") -> str:
        """The dataset table of the first MNIST images, with further flags for ingest."""
        name = f"mnist-{size}{''.join(c for c in flags if c.isalnum())}.parquet"
        folder = shlex.quote(str(self.data / "mnist"))
        return self.make(
            name,
            f"krr ingest {folder}/train-images-idx3-ubyte.gz --label-file {folder}/train-labels-idx1-ubyte.gz"
            f" --head {size} {flags} -o {name}",
        )

    def process(self, command: str, column: str | None = None) -> Measured:
        """Time a shell line, start-up included. The answer is a column of the CSV that it prints."""
        out, err = self.scratch / "stdout", self.scratch / "stderr"
        with out.open("w") as stdout, err.open("w") as stderr:
            start = time.perf_counter()
            child = subprocess.Popen(["bash", "-o", "pipefail", "-c", command], cwd=self.scratch, stdout=stdout, stderr=stderr)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        if status:
            raise RuntimeError(f"{command}\n{err.read_text()}")
        answer = [float(row[column]) for row in csv.DictReader(out.read_text().splitlines())] if column else []
        return Measured(seconds, answer, usage.ru_maxrss * 1024 / 1e6)

    def reported(self, command: str) -> Measured:
        """Run a program that times itself, and prints its seconds and then its answer."""
        self.process(command)
        seconds, *answer = map(float, (self.scratch / "stdout").read_text().split())
        return Measured(seconds, answer)

    def library(self, job: str, size: int) -> Measured:
        """Time a call in bench/library, on the first MNIST images."""
        return self.reported(f"library {job} {self.mnist(size)}")


@dataclass(frozen=True)
class Job:
    """A piece of work done by both sides."""

    name: str
    # One run of krr. Files that it makes first are there for the peer too.
    ours: Callable[[Bench], Measured]
    # Prepares the peer, in a process of its own, and returns the part that is timed.
    peer: Callable[[Bench], Callable[[], Answer]] | None = None
    # The least speed-up, and the most memory, that krr is held to.
    ratio: float | None = None
    megabytes: float | None = None
    # How far the answers may differ, relative to the peer's.
    tolerance: float = 1e-8
    repeats: int = 3
    # Variables set for both sides.
    env: Mapping[str, str] = field(default_factory=dict)
    # Takes minutes, so it runs only when named or under --large.
    large: bool = False
