"""The Python package. Its call on data in memory is timed beside the command on a file, which stands as the peer."""

import csv
import functools
import shlex
import subprocess
import sys
from pathlib import Path

from harness import Answer, Bench, Job, Measured

ROOT = Path(__file__).resolve().parents[2]
PENGUINS = str(ROOT / "testdata/penguins.csv")

# Only the first call of a process is timed, so it pays for whatever is loaded late.
TIMED = """
import sys, time; sys.path.insert(0, "site"); import krr, numpy, pandas
{load}
start = time.perf_counter(); curve = {call}; print(time.perf_counter() - start, *curve["score"])
"""

# All of MNIST in doubles: 376 MB.
ARRAYS = """
import gzip, sys, numpy
read = lambda name, header: numpy.frombuffer(gzip.open(f"{sys.argv[1]}/mnist/{name}").read(), numpy.uint8, offset=header)
numpy.save("mnist-x.npy", read("train-images-idx3-ubyte.gz", 16).reshape(-1, 784) / 255)
numpy.save("mnist-y.npy", read("train-labels-idx1-ubyte.gz", 8))
"""


def python(*arguments: str) -> str:
    return shlex.join([sys.executable, *arguments])


@functools.cache
def install(bench: Bench) -> None:
    bench.process(python("-m", "pip", "install", "--no-deps", "--upgrade", "--target", "site", str(ROOT / "python")))


def timed(bench: Bench, load: str, call: str) -> Measured:
    install(bench)
    return bench.reported(python("-c", TIMED.format(load=load, call=call)))


def command(*arguments: str) -> Answer:
    done = subprocess.run(["site/bin/krr", *arguments, "--format=csv"], capture_output=True, check=True, text=True)
    return [float(row["score"]) for row in csv.DictReader(done.stdout.splitlines())]


def large(bench: Bench) -> Measured:
    """The small pilot leaves little work for the handing over to hide behind."""
    bench.make("mnist-y.npy", python("-c", ARRAYS, str(bench.data)))
    return timed(bench, 'x, y = numpy.load("mnist-x.npy"), numpy.load("mnist-y.npy")', "krr.run(x, y, pilot=500)")


JOBS = [
    Job(
        "python-small",
        lambda bench: timed(bench, f"frame = pandas.read_csv({PENGUINS!r})", 'krr.run(frame, label="species")'),
        lambda bench: lambda: command("run", PENGUINS, "--label=species"),
        repeats=5,
    ),
    Job("python-large", large, lambda bench: lambda: command("run", "mnist-x.npy", "--label-file=mnist-y.npy", "--pilot=500")),
]
