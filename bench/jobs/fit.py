"""Models: a fit to all of MNIST beside the same method in numpy, and a small one beside scikit-learn."""

import shlex
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import peers
from harness import Answer, Bench, Job, Measured
from numpy.typing import NDArray
from peers import Array
from scipy import linalg

Singles = NDArray[np.float32]

MODEL = "mnist-model.parquet"
SMALL, NEW_ROWS, FEATURES = 5000, 100_000, 50


def mnist_model(bench: Bench, name: str, flags: str = "") -> Measured:
    """The whole process, from the gzipped images to the model's file."""
    folder = shlex.quote(str(bench.data / "mnist"))
    return bench.process(
        f"krr fit {folder}/train-images-idx3-ubyte.gz --label-file {folder}/train-labels-idx1-ubyte.gz"
        f" --bandwidth {peers.BANDWIDTH} --ridge {peers.RIDGE} {flags} > {name}"
    )


def fit_mnist(bench: Bench) -> Measured:
    run = mnist_model(bench, MODEL)
    with ProcessPoolExecutor(1) as apart:  # this process's peak memory would count towards that of every later job
        return replace(run, answer=apart.submit(score_model, bench).result())


def fit_in_2gb(bench: Bench) -> Measured:
    run = mnist_model(bench, "2gb.parquet", "--max-memory 2GB")
    mnist_model(bench, MODEL)
    bench.process(f"cmp 2gb.parquet {MODEL} >&2")
    return run


def score_model(bench: Bench) -> Answer:
    import pyarrow.parquet as pq

    model = pq.read_table(bench.scratch / MODEL)
    x, alpha = (model[c].combine_chunks().flatten().to_numpy().reshape(len(model), -1) for c in ("x", "dual_coef"))
    return scores(bench, x, alpha, np.zeros(10))


def scores(bench: Bench, x: Array, alpha: Array, mean: Array) -> Answer:
    """The squared error and the accuracy on the test images."""
    test, label = (peers.read_idx(bench.data / f"mnist/t10k-{name}-ubyte.gz") for name in ("images-idx3", "labels-idx1"))
    f = mean + np.vstack([laplace_singles(part, x) @ alpha for part in np.array_split(test / 255.0, 5)])
    return [float(((f - np.eye(10)[label]) ** 2).sum(1).mean()), float(np.mean(f.argmax(1) == label))]


def laplace_singles(a: Array, b: Array) -> Singles:
    """The Laplace kernel in single precision, a band at a time."""
    left, right = a.astype(np.float32), b.astype(np.float32)
    k, norms = np.empty((len(a), len(b)), np.float32), (right * right).sum(1)
    for i in range(0, len(a), 512):
        band = np.matmul(-2 * left[i : i + 512], right.T, out=k[i : i + 512])
        band += norms
        band += (left[i : i + 512] ** 2).sum(1)[:, None]
        np.sqrt(np.maximum(band, 0, out=band), out=band)
        band /= -peers.BANDWIDTH
        np.exp(band, out=band)
    return k


def clusters(x: Array, rows: NDArray[np.intp], rng: np.random.Generator) -> list[NDArray[np.intp]]:
    """Halve the rows along their widest direction until no part has more than 700."""
    if len(rows) <= 700:
        return [rows]
    centred = x[rows] - x[rows].mean(0)
    v = rng.normal(size=len(x[0]))
    for _ in range(4):
        v = centred.T @ (centred @ v)
        v /= np.linalg.norm(v)
    rows, half = rows[np.argsort(centred @ v)], len(rows) // 2
    return clusters(x, rows[:half], rng) + clusters(x, rows[half:], rng)


def preconditioner(x: Array, k: Singles, rank: int) -> Callable[[Array], Array]:
    """The inverse of a Nyström approximation plus blocks, by Woodbury's identity."""
    rng = np.random.default_rng(0)
    pivots = rng.choice(len(k), rank, replace=False)
    core = linalg.cholesky(k[np.ix_(pivots, pivots)].astype(float) + 1e-5 * np.eye(rank), lower=True)
    blocks, inner = [], np.eye(rank)
    for rows in clusters(x, np.arange(len(k)), rng):
        f = linalg.solve_triangular(core, k[np.ix_(pivots, rows)].astype(float), lower=True).T
        rest = k[np.ix_(rows, rows)] - f @ f.T + peers.RIDGE * np.eye(len(rows))
        w = linalg.lapack.dtrtri(linalg.cholesky(rest, lower=True), lower=1)[0]
        h = w @ f
        blocks.append((rows, w, h))
        inner += h.T @ h
    factor = linalg.cho_factor(inner)

    def apply(v: Array) -> Array:
        white, out = [w @ v[rows] for rows, w, _ in blocks], np.empty_like(v)
        shared = linalg.cho_solve(factor, sum(h.T @ u for (_, _, h), u in zip(blocks, white, strict=True)))
        for (rows, w, h), u in zip(blocks, white, strict=True):
            out[rows] = w.T @ (u - h @ shared)
        return out

    return apply


def conjugate_gradients(x: Array, y: Array) -> Array:
    """The coefficients, to a relative residual of 1e-3, with the whole of K kept in single precision."""
    k = laplace_singles(x, x)
    np.fill_diagonal(k, 1)
    precondition = preconditioner(x, k, len(x) // 30)
    alpha, residual, direction, last = np.zeros_like(y), y.copy(), np.zeros_like(y), np.ones(y.shape[1])
    while np.linalg.norm(residual) > 1e-3 * np.linalg.norm(y):
        z = precondition(residual)
        now = (residual * z).sum(0)
        direction, last = z + now / last * direction, now
        image = k @ direction.astype(np.float32) + peers.RIDGE * direction
        step = now / (direction * image).sum(0)
        alpha += step * direction
        residual -= step * image
    return alpha


class Later(list[float]):
    """An answer that is worked out when it is read, after the clock has stopped."""

    def __init__(self, work: Callable[[], Answer]) -> None:
        self.work = work

    def __iter__(self) -> Iterator[float]:
        return iter(self.work())


def numpy_mnist(bench: Bench) -> Callable[[], Answer]:
    """From images in memory to the coefficients."""
    x, y = peers.digits(bench.data, 60_000)

    def work() -> Answer:
        alpha = conjugate_gradients(x, y - y.mean(0))
        return Later(lambda: scores(bench, x, alpha, y.mean(0)))

    return work


def save_small(bench: Bench) -> None:
    """Standard normal features and a noisy, smooth target."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(SMALL + NEW_ROWS, FEATURES))
    y = np.sin(x[:SMALL, 0]) + x[:SMALL, 1] * x[:SMALL, 2] + 0.1 * rng.normal(size=SMALL)
    for name, array in {"x": x[:SMALL], "y": y - y.mean(), "new": x[SMALL:]}.items():
        np.save(bench.scratch / f"small-{name}.npy", array)


def fit_and_predict(bench: Bench) -> Measured:
    """Both processes. The answer is every prediction."""
    with ProcessPoolExecutor(1) as apart:
        apart.submit(save_small, bench).result()
    return bench.process(
        f"krr fit small-x.npy --target-file small-y.npy --kernel rbf --gamma {1 / FEATURES} --ridge {peers.RIDGE}"
        " | krr predict - small-new.npy --format csv",
        "prediction",
    )


def kernel_ridge(bench: Bench) -> Callable[[], Answer]:
    from sklearn.kernel_ridge import KernelRidge

    x, y, new = (np.load(bench.scratch / f"small-{name}.npy") for name in ("x", "y", "new"))
    return lambda: KernelRidge(alpha=peers.RIDGE, kernel="rbf", gamma=1 / FEATURES).fit(x, y).predict(new)


JOBS = [
    Job("fit-mnist", fit_mnist, numpy_mnist, ratio=3, megabytes=9000, tolerance=1e-3, repeats=1, large=True),
    Job("fit-mnist-2gb", fit_in_2gb, megabytes=2000, repeats=1, large=True),
    Job("fit-predict", fit_and_predict, kernel_ridge, ratio=2, tolerance=1e-6),
]
