"""Time every command, kernel and --by, and set each time beside what its arithmetic and bytes should cost.

A job goes three ways: from a file to a file, from a pipe to a pipe, and as a call of the library on a table in memory.
The table gives the time taken over the time that costs.py allows, for each input in turn, in bold when it is over 2.
The whole survey runs several times over, and keeps each job's least time and each resource's best rate.
Work too slight to judge shows its time instead. All the seconds go to standard error.
"""

import argparse
import fnmatch
import json
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import costs
from costs import Work, curve, eigen, gram
from harness import Bench, Measured
from survey_cases import CASES, MIDDLE, WAYS, WIDE, Case, Data


def best(run: Callable[[], Measured]) -> float:
    """The least time of five runs. A job that has taken a third of a second stops at two, and a very long one at one."""
    times = [run().seconds]
    while len(times) < 5 and sum(times) < (10 if len(times) == 1 else 1 / 3):
        times.append(run().seconds)
    return min(times)


def afresh(bench: Bench, line: str, output: str) -> Measured:
    """Write a new file. To replace one, krr would also wait for the disk."""
    (bench.scratch / output).unlink(missing_ok=True)
    return bench.process(f"{line} -o {output}")


def measure(bench: Bench, case: Case, way: str) -> tuple[float, Work]:
    """The seconds that a case takes one way, and its work with that way's bytes. The file comes first, and gives them."""
    source, output = case.data.table(bench, case.kind), bench.scratch / case.output
    if way == "library":
        stage = case.command.split()[0]
        return best(lambda: bench.reported(f"library {stage} {source} {shlex.quote(json.dumps(case.options))}")), case.work
    if way == "file":
        seconds = best(lambda: afresh(bench, f"krr {case.command} {source}", case.output))
    else:
        seconds = best(lambda: bench.process(f"cat {source} | krr {case.command} | cat >/dev/null"))
    given, made = (bench.scratch / source).stat().st_size, output.stat().st_size
    moved = Work(read=given, written=made) if way == "file" else Work(memory=given, piped=given + made)
    return seconds, case.work + moved + Work(starts=1)


# Each job's name, input and way, and how to measure it.
Jobs = Iterator[tuple[str, str, str, Callable[[], tuple[float, Work]]]]


def from_tables(bench: Bench) -> Jobs:
    for case in CASES:
        for way in case.ways:
            if way != "library" or case.options is not None:
                yield case.name, str(case.data), way, partial(measure, bench, case, way)


def from_scratch(bench: Bench) -> Jobs:
    """The jobs that start from no table."""

    def timed(line: str, work: Work) -> tuple[float, Work]:
        seconds = best(lambda: afresh(bench, line, "out.parquet"))
        return seconds, work + Work(
            written=(bench.scratch / "out.parquet").stat().st_size, starts=max(1, line.count("krr ") / costs.CORES)
        )

    def four_stages(data: Data) -> tuple[float, Work]:
        m, d, c = data.rows, data.features, data.classes
        work = gram(m, d) + eigen(m, c) + curve(m, c, 20, m) + Work(read=8 * m * d, piped=8 * m * (d + 2 * m))
        return timed(f"krr ingest {data.arrays(bench)} | krr gram | krr eigen | krr curve", work)

    yield "four stages", str(Data(200)), "pipe", lambda: four_stages(Data(200))
    yield "four stages", str(MIDDLE), "pipe", lambda: four_stages(MIDDLE)
    yield "ingest npy", str(WIDE), "file", lambda: timed(f"krr ingest {WIDE.arrays(bench)}", Work(read=8 * 3001 * 5000))
    drawn = Work(functions=12_000 * 500, memory=8 * 12_000 * 500)
    for model in "linear", "sphere":
        line = f"krr synth {model} --dim 500 --rows 12000"
        yield f"synth {model}", "12000x500", "file", partial(timed, line, drawn)


class Timing(NamedTuple):
    seconds: float
    cost: float

    def judged(self) -> bool:
        return self.cost >= costs.LEAST_JUDGED

    def within(self) -> bool:
        return self.seconds <= 2 * self.cost

    def __str__(self) -> str:
        if not self.judged():
            return f"({1e3 * self.seconds:.1f} ms)"
        mark = "" if self.within() else "**"
        return f"{mark}{self.seconds / self.cost:.1f}{mark}"


def print_table(jobs: Mapping[str, Mapping[str, Mapping[str, Timing]]]) -> None:
    """A row for each job, from its timings by input and way."""
    print("| Job | Rows x features x classes | Files | Pipes | Library |\n|---|---|--:|--:|--:|")
    for name, inputs in jobs.items():
        cells = [", ".join(str(timings.get(way, "-")) for timings in inputs.values()) for way in WAYS]
        print("|", " | ".join([name, ", ".join(inputs), *(cell if cell.strip("-, ") else "" for cell in cells)]), "|")
    rows = [[t.within() for timings in inputs.values() for t in timings.values() if t.judged()] for inputs in jobs.values()]
    print(
        f"\nWithin twice their cost: {sum(map(sum, rows))} of {sum(map(len, rows))} ratios, "
        f"and every ratio in {sum(map(all, rows))} of {len(rows)} rows. Times in brackets are not counted."
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["*"], help="patterns for 'JOB INPUT', such as 'gram*' or '* 50x*'")
    parser.add_argument("--scratch", type=Path, help="keep the programs and inputs here, and reuse the inputs")
    parser.add_argument("--rounds", type=int, default=5, help="how many times to go through the jobs (default: 5)")
    args = parser.parse_args()

    def chosen(name: str, data: object) -> bool:
        return any(fnmatch.fnmatch(f"{name} {data}", pattern) for pattern in args.jobs)

    least: dict[tuple[str, str, str], tuple[float, Work]] = {}
    rates = Work()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (args.scratch or Path(temporary)).resolve()
        bench = Bench(scratch, scratch)
        bench.build()
        for _ in range(args.rounds):
            rates = rates.best(costs.measure_rates(bench, MIDDLE.table(bench, "dataset"), MIDDLE.rows))
            for name, data, way, run in chain(from_tables(bench), from_scratch(bench)):
                if chosen(name, data):
                    seconds, work = run()
                    print(f"{name} {data}, {way}: {seconds:.3g} s for a cost of {work.seconds(rates):.3g} s", file=sys.stderr)
                    least[name, data, way] = min(seconds, least.get((name, data, way), (seconds,))[0]), work
    jobs: dict[str, dict[str, dict[str, Timing]]] = {}
    for (name, data, way), (seconds, work) in least.items():
        jobs.setdefault(name, {}).setdefault(data, {})[way] = Timing(seconds, work.seconds(rates))
    print(costs.describe(rates), end="\n\n")
    print_table(jobs)
    return 0


if __name__ == "__main__":
    sys.exit(main())
