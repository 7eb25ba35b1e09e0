"""What the error on unseen data costs from a spectrum: on a fine grid, and in searches."""

import peers
from harness import Bench, Job, Measured

SIZE = 4000
KERNEL = f"--bandwidth {peers.BANDWIDTH}"


def from_spectrum(name: str, command: str) -> Job:
    def ours(bench: Bench) -> Measured:
        file = f"spectrum-{SIZE}.parquet"
        bench.make(file, f"krr gram {bench.mnist(SIZE)} {KERNEL} | krr eigen -o {file}")
        return bench.process(f"krr {command} {file} -o out.parquet")

    return Job(f"{name}-{SIZE}", ours)


JOBS = [
    from_spectrum("curve-fine-grid", f"curve --samples 100:{SIZE}:1000 --ridge 1e-6:10:50"),
    from_spectrum("curve-best-ridge", "curve --ridge best"),
    from_spectrum("plan", "plan --error 0.3,0.1,0.08"),
]
