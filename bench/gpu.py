"""Check and time a krr that was built with the cuda tag, on a machine with an NVIDIA GPU.

It compares results with the CPU's, and times with those of PyTorch and JAX on the same card. Each job runs once.
The exit status is 1 when a job fails, answers differ or a target is missed. A peer that has no GPU is skipped, with the reason.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import peers
from harness import Answer, Bench, Measured
from jobs import optimize

KERNEL = f"--bandwidth {peers.BANDWIDTH}"
TOLERANCE, SLOWEST = 1e-9, 1.3


def torch_eigh(bench: Bench, rows: int) -> Callable[[], Answer]:
    """From the host's memory and back, as krr's is."""
    import torch  # type: ignore[import-not-found, unused-ignore]

    if not torch.cuda.is_available():
        raise ImportError("PyTorch sees no GPU")
    k = torch.from_numpy(peers.laplace(peers.digits(bench.data, rows)[0]))
    torch.linalg.eigh(k[:1000, :1000].cuda())  # starts CUDA

    def work() -> Answer:
        values, _ = (part.cpu() for part in torch.linalg.eigh(k.cuda()))
        return [float(values[-1]) / rows]

    return work


def jax_optimize(bench: Bench, rows: int) -> Callable[[], Answer]:
    import jax

    if jax.default_backend() != "gpu":
        raise ImportError("JAX sees no GPU")
    return optimize.peer(bench, rows)


PEERS = {"torch": torch_eigh, "jax": jax_optimize}


def time_peer(name: str, bench: Bench, rows: int) -> None:
    """Print a peer's time and its answer, or why it cannot run. It has a process of its own, since it keeps the card's memory."""
    try:
        work = PEERS[name](bench, rows)
    except ImportError as reason:
        print("skipped:", reason)
        return
    start = time.perf_counter()
    answer = work()
    print(time.perf_counter() - start, *answer)


def gap(ours: Answer, theirs: Answer, relative: bool = True) -> float:
    a, b = np.array(ours), np.array(theirs)
    return float(np.max(np.abs(a - b) / (np.abs(b) if relative else 1)))


def beside(name: str, bench: Bench, rows: int, ours: Measured, tolerance: float, slowest: float = np.inf) -> bool:
    bench.process(shlex.join([sys.executable, __file__, "krr", "--data", str(bench.data), "--peer", name, str(rows)]))
    said = (bench.scratch / "stdout").read_text().strip()
    if said.startswith("skipped"):
        print(f"  {name} {said}")
        return True
    seconds, *answer = map(float, said.split())
    apart = gap(ours.answer, answer)
    print(f"  {name}: {seconds:.3g} s, and krr takes {ours.seconds / seconds:.2f} times that; the answers are {apart:.0e} apart")
    return apart <= tolerance and ours.seconds <= slowest * seconds


def watched(bench: Bench, command: str) -> bool:
    """Print a command's time and its peak memory. The card's is sampled, and includes other programs'."""
    card = "unknown: nvidia-smi gave no sample"
    if shutil.which("nvidia-smi"):
        first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
        query = ["nvidia-smi", f"--id={first}", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "--loop-ms=100"]
        with subprocess.Popen(query, stdout=subprocess.PIPE, text=True) as watcher:
            try:
                run = bench.process(command)
            finally:
                watcher.terminate()
            if samples := [int(word) for word in watcher.communicate()[0].split() if word.isdigit()]:
                card = f"{max(samples) * 2**20 / 1e6:.0f} MB"
    else:
        run = bench.process(command)
    print(f"  {run.seconds:.3g} s; host memory {run.megabytes:.0f} MB; GPU memory {card}")
    return True


def agreement(bench: Bench, rows: int) -> bool:
    """Curves and predictions beside the CPU's"""
    data, folder = bench.mnist(rows), shlex.quote(str(bench.data / "mnist"))
    curve = f"krr gram {data} {KERNEL} | krr eigen --device DEVICE | krr curve --format csv"
    run = f"krr run {data} {KERNEL} --trials 2 --device DEVICE --format csv"
    fit = (  # the digit as a number, so that a prediction has digits to compare
        f"krr fit {folder}/train-images-idx3-ubyte.gz --target-file {folder}/train-labels-idx1-ubyte.gz --head {rows} {KERNEL}"
        f" --device DEVICE | krr predict - {folder}/t10k-images-idx3-ubyte.gz --format csv"
    )
    worst = 0.0
    curves = [(curve, "eg"), (curve, "eg_fresh"), (run, "eg"), (run, "eg_fresh"), (run, "estimate")]
    for command, column in [*curves, (fit, "prediction")]:
        gpu, cpu = (bench.process(command.replace("DEVICE", device), column).answer for device in ("cuda", "cpu"))
        apart = gap(gpu, cpu, relative=command is not fit)
        print(f"  {column} of {'the stages' if command is curve else command.split()[1]}: {apart:.0e} apart")
        worst = np.maximum(worst, apart)
    return worst <= TOLERANCE


def decomposition(bench: Bench, rows: int) -> bool:
    """The eigendecomposition, transfers included"""
    gram = bench.make("gram.parquet", f"krr gram {bench.mnist(rows)} {KERNEL} -o gram.parquet")
    # With targets, the eigenvectors come back from the card under --values-only too, and are only not written.
    command = f"krr eigen {gram} --device cuda --values-only --format csv"
    before = min(bench.process(f"{command} --estimate").seconds for _ in range(2))
    run = bench.process(command, "eigenvalue")
    print(f"  {run.seconds - before:.3g} s, after {before:.3g} s to start CUDA and read the table")
    return beside("torch", bench, rows, Measured(run.seconds - before, run.answer[:1]), TOLERANCE, SLOWEST)


def learning_curve(bench: Bench, rows: int) -> bool:
    """run --pilot all"""
    return watched(bench, f"krr run {bench.mnist(rows)} {KERNEL} --pilot all --device cuda -o curve.parquet")


def model(bench: Bench, rows: int) -> bool:
    """fit"""
    return watched(bench, f"krr fit {bench.mnist(rows)} {KERNEL} --device cuda -o model.parquet")


def measure(bench: Bench, rows: int) -> bool:
    """Ten steps of optimize, as a whole process"""
    bench.process(f"krr gram {bench.mnist(rows, '--classes 8,9 --scale centered-unit')} --kernel ntk -o ntk.parquet")
    run = bench.process(
        f"krr optimize ntk.parquet --samples {optimize.SAMPLES} --ridge {optimize.RIDGE} --steps {optimize.STEPS} --trials 0"
        " --device cuda -o measure.parquet --trace trace.csv && cat trace.csv",
        "eg",
    )
    print(f"  {run.seconds:.3g} s")
    return beside("jax", bench, rows, Measured(run.seconds, run.answer[: optimize.STEPS]), 1e-6)


# The CPU factorises a fit of the first size too, so only rounding parts the two.
JOBS = {agreement: 4000, decomposition: 20_000, learning_curve: 30_000, model: 60_000, measure: 4000}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="krr, built with the cuda tag")
    parser.add_argument("--data", type=Path, default=os.environ.get("KRR_DATA"), help="holds mnist/ (default: $KRR_DATA)")
    parser.add_argument("--rows", type=int, default=60_000, help="the most rows in any job; under 1,000 none reaches the GPU")
    parser.add_argument("--peer", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not args.data:
        parser.error("name the folder that holds mnist/ with --data or KRR_DATA")
    if args.peer:
        time_peer(args.peer[0], Bench(args.data, Path()), int(args.peer[1]))
        return 0
    if not args.program.is_file():
        parser.error(f"there is no program {args.program}")
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.data.resolve(), Path(scratch))
        (bench.scratch / "krr").symlink_to(args.program.resolve())
        os.environ["PATH"] = f"{scratch}{os.pathsep}{os.environ['PATH']}"
        for job, size in JOBS.items():
            rows = min(size, args.rows)
            print(f"{job.__doc__}, {rows:,} rows", flush=True)
            try:
                fault = "" if job(bench, rows) else "MISSED"
            except RuntimeError as error:
                fault = f"FAILED: {error}"
            if fault:
                failed = True
                print(" ", fault)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
