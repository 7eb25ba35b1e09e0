"""Library calls: the matrix product, Cholesky, the eigensolver and the Gram matrix."""

from collections.abc import Callable
from dataclasses import replace

import peers
import scipy.linalg
from harness import Answer, Bench, Job
from peers import Array

Work = Callable[[], Answer]

# Both sides held to AVX2. OpenBLAS needs its cache size with a forced core type.
AVX2 = {"KRR_SIMD": "avx2", "OPENBLAS_CORETYPE": "Haswell", "OPENBLAS_L2_SIZE": "512"}


def corners(m: Array) -> Answer:
    return [m[1, 0], m[-1, -2], m[-1, -1]]


def product(x: Array) -> Work:
    a = peers.laplace(x)
    b = a.copy()
    return lambda: corners(a @ b)


def cholesky(x: Array) -> Work:
    k = peers.laplace(x)
    return lambda: corners(scipy.linalg.cholesky(k.T, check_finite=False).T)


def eigh(x: Array) -> Work:
    k = peers.laplace(x)

    def work() -> Answer:
        values, vectors = scipy.linalg.eigh(k.T, driver="evd", check_finite=False)
        return [values[-1], values[0], abs(vectors[0, -1]), abs(vectors[0, -2])]

    return work


def laplace(x: Array) -> Work:
    return lambda: corners(peers.laplace(x))


def ntk(x: Array) -> Work:
    return lambda: corners(peers.relu_ntk(x))


def job(peer: Callable[[Array], Work], size: int, ratio: float | None) -> Job:
    def prepare(bench: Bench) -> Work:
        return peer(peers.digits(bench.data, size)[0])

    name = peer.__name__
    repeats = 1 if size > 5000 else 3 if size > 2000 else 9
    return Job(f"{name}-{size}", lambda bench: bench.library(name, size), prepare, ratio, repeats=repeats, large=size > 5000)


def on_avx2(fast: Job) -> Job:
    return replace(fast, name=f"{fast.name}-avx2", ratio=0.85, env=AVX2)


JOBS = [
    job(product, 4000, 0.9),
    job(cholesky, 4000, 0.9),
    job(eigh, 1000, 0.9),
    job(eigh, 1237, None),
    job(eigh, 4000, 1.0),
    job(eigh, 8000, 1.1),
    job(laplace, 4000, 1.2),
    job(ntk, 4000, 2),
    *(on_avx2(job(peer, 4000, None)) for peer in (product, cholesky, eigh)),
]
