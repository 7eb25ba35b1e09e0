"""What the error on unseen data costs: beside the rest of a run, on a fine grid, and in searches."""

from collections.abc import Callable
from dataclasses import replace

import peers
from harness import Answer, Bench, Job, Measured

SIZE = 4000
KERNEL = f"--bandwidth {peers.BANDWIDTH}"


def run(bench: Bench, flags: str) -> Measured:
    return bench.process(f"krr run {bench.mnist(SIZE)} {KERNEL} --samples 10:{SIZE}:20 --format csv {flags}", "eg")


def without_eg_fresh(bench: Bench) -> Callable[[], Answer]:
    """The same run, where one weight that is a billionth out of line leaves eg_fresh undefined."""
    # A folder of its own keeps the run's output apart from the peer's.
    bench = replace(bench, scratch=bench.scratch / "uneven")
    bench.scratch.mkdir(exist_ok=True)
    bench.mnist(SIZE)
    rows = "".join(f"{i},{1 + 1e-9 * (i == 0)}\n" for i in range(SIZE))
    (bench.scratch / "uneven.csv").write_text("id,weight\n" + rows)
    return lambda: run(bench, "--trials 0 --train-measure uneven.csv --test-measure uneven.csv").answer


def from_spectrum(name: str, command: str) -> Job:
    def ours(bench: Bench) -> Measured:
        file = f"spectrum-{SIZE}.parquet"
        bench.make(file, f"krr gram {bench.mnist(SIZE)} {KERNEL} | krr eigen -o {file}")
        return bench.process(f"krr {command} {file} -o out.parquet")

    return Job(f"{name}-{SIZE}", ours)


JOBS = [
    Job(f"eg-fresh-share-{SIZE}", lambda bench: run(bench, "--trials 0"), without_eg_fresh, ratio=1 / 1.1),
    Job(f"run-checked-{SIZE}", lambda bench: run(bench, ""), megabytes=3.5 * 8 * SIZE**2 / 1e6),
    from_spectrum("curve-fine-grid", f"curve --samples 100:{SIZE}:1000 --ridge 1e-6:10:50"),
    from_spectrum("curve-best-ridge", "curve --ridge best"),
    from_spectrum("plan", "plan --error 0.3,0.1,0.08"),
]
