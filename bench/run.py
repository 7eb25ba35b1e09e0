"""Time krr beside its Python peers, check that the answers agree, and print the ratios.

Each side's time is the best of its runs. A peer is timed without its start-up, imports or JIT.
The exit status is 1 when answers differ or a target is missed.
"""

import argparse
import fnmatch
import importlib
import math
import os
import shlex
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from harness import Bench, Job, Measured

HERE = Path(__file__).resolve().parent


def all_jobs() -> list[Job]:
    topics = sorted(path.stem for path in (HERE / "jobs").glob("[a-z]*.py"))
    return [job for topic in topics for job in importlib.import_module(f"jobs.{topic}").JOBS]


def time_peer(job: Job, bench: Bench) -> None:
    """Print the peer's best time and its answer. This is the whole of the peer's process."""
    assert job.peer
    work, best = job.peer(bench), math.inf
    for _ in range(job.repeats):
        start = time.perf_counter()
        answer = work()
        best = min(best, time.perf_counter() - start)
    print(best, *map(float, answer))


def faults(job: Job, ours: Measured, peer: Measured | None) -> list[str]:
    found = []
    if peer:
        same = len(ours.answer) == len(peer.answer) > 0 and all(
            abs(a - b) <= job.tolerance * abs(b) for a, b in zip(ours.answer, peer.answer, strict=True)
        )
        if not same:
            found.append(f"ANSWERS DIFFER: {list(ours.answer)[-3:]} against {list(peer.answer)[-3:]}")
        if job.ratio and peer.seconds / ours.seconds < job.ratio:
            found.append("TOO SLOW")
    if job.megabytes and (ours.megabytes or math.inf) > job.megabytes:
        found.append("TOO LARGE")
    return found


def compare(job: Job, bench: Bench, slow_peers: dict[object, Measured]) -> bool:
    """Print a job's row of the table, and return whether all is well with it. Large jobs share the run of a peer."""
    where = ["--data", str(bench.data), "--scratch", str(bench.scratch)]
    peer_command = shlex.join([sys.executable, str(HERE / "run.py"), *where, "--peer", job.name])
    with mock.patch.dict(os.environ, job.env):
        runs = [job.ours(bench) for _ in range(job.repeats)]
        peer = (slow_peers.get(job.peer) or bench.reported(peer_command)) if job.peer else None
    if peer and job.large:
        slow_peers[job.peer] = peer
    ours = Measured(min(run.seconds for run in runs), runs[0].answer, max(run.megabytes or 0 for run in runs) or None)
    found = faults(job, ours, peer)
    cells = [
        job.name,
        f"{ours.seconds:.3g}",
        f"{peer.seconds:.3g}" if peer else "",
        f"{peer.seconds / ours.seconds:.2f}" if peer else "",
        f"{job.ratio:g}" if job.ratio else "",
        f"{ours.megabytes:.0f}" if ours.megabytes else "",
        f"{job.megabytes:.0f}" if job.megabytes else "",
    ]
    print("|", " | ".join(cells), "|", *found, flush=True)
    return not found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="names or patterns such as 'gram*' (default: all but the large ones)")
    parser.add_argument("--data", type=Path, default=os.environ.get("KRR_DATA"), help="datasets (default: $KRR_DATA)")
    parser.add_argument("--scratch", type=Path, help="keep the programs and inputs here, and reuse the inputs")
    parser.add_argument("--large", action="store_true", help="also run the jobs that take minutes")
    parser.add_argument("--list", action="store_true", help="print the jobs' names")
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.list:
        print(*(job.name for job in all_jobs()), sep="\n")
        return 0
    if not args.data:
        parser.error("name the folder that holds mnist/ with --data or KRR_DATA")
    if args.peer:
        time_peer(next(job for job in all_jobs() if job.name == args.peer), Bench(args.data, args.scratch))
        return 0

    def chosen(job: Job) -> bool:
        return job.name in args.jobs or (
            any(fnmatch.fnmatch(job.name, pattern) for pattern in args.jobs or ["*"]) and (args.large or not job.large)
        )

    jobs = list(filter(chosen, all_jobs()))
    if not jobs:
        parser.error("no job has such a name; see --list")
    for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":  # they would hold the peers back
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(args.data.resolve(), (args.scratch or Path(temporary)).resolve())
        bench.build()
        print("| Job | krr, s | Peer, s | Ratio | Target | krr, MB | Limit |\n|---|--:|--:|--:|--:|--:|--:|")
        slow_peers: dict[object, Measured] = {}
        failed = [job for job in jobs if not compare(job, bench, slow_peers)]
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
