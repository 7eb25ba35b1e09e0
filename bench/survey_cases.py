"""The inputs and the jobs of survey.py, each with a count of its work."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from costs import Work, curve, eigen, fits, gram, trial
from harness import Bench

WAYS = "file", "pipe", "library"


@dataclass(frozen=True)
class Data:
    """Normal features, labelled by the largest of some random projections. Test rows are off centre."""

    rows: int
    features: int = 50
    classes: int = 10
    tested: int = 0
    kernel: str = "laplace"

    def __str__(self) -> str:
        return f"{self.rows}x{self.features}x{self.classes}" + (f"+{self.tested}" if self.tested else "")

    def arrays(self, bench: Bench) -> str:
        """The arguments of ingest."""
        rng = np.random.default_rng(0)
        directions = rng.normal(size=(self.features, self.classes))
        for part, rows, centre in ("train", self.rows, 0), ("test", self.tested, 0.3):
            x = rng.normal(centre, size=(rows, self.features))
            np.save(bench.scratch / f"{self}-{part}-x.npy", x)
            np.save(bench.scratch / f"{self}-{part}-y.npy", (x @ directions).argmax(1))
        test = f" --test {self}-test-x.npy --test-label-file {self}-test-y.npy" if self.tested else ""
        return f"{self}-train-x.npy --label-file {self}-train-y.npy{test}"

    def table(self, bench: Bench, kind: str) -> str:
        """The file of a dataset, gram, spectrum, values (a spectrum without vectors) or curve."""
        name = f"{self}-{self.kernel}-{kind}.parquet"
        if (bench.scratch / name).exists():
            return name
        if kind == "dataset":
            return bench.make(name, f"krr ingest {self.arrays(bench)} -o {name}")
        command, source = {
            "gram": (f"gram --kernel {self.kernel}", "dataset"),
            "spectrum": ("eigen", "gram"),
            "values": ("eigen --values-only", "gram"),
            "curve": ("curve", "spectrum"),
        }[kind]
        return bench.make(name, f"krr {command} {self.table(bench, source)} -o {name}")


@dataclass(frozen=True)
class Case:
    """A command on a kind of table. Options are those of the same stage in the library, if it is to be timed there."""

    name: str
    data: Data
    kind: str
    command: str
    work: Work
    options: Mapping[str, object] | None = field(default_factory=dict)
    ways: tuple[str, ...] = WAYS
    output: str = "out.parquet"


def log_sizes(low: int, high: int, count: int) -> list[int]:
    return [int(n) for n in np.unique(np.geomspace(low, high, count).round())]


def listed(numbers: list[int]) -> str:
    return ",".join(map(str, numbers))


TINY, ODD, MIDDLE, TALL = Data(50), Data(1237), Data(3001), Data(12_000)
FLAT, WIDE, CLASSES = Data(3001, 2), Data(3001, 5000), Data(3001, classes=100)
SMOOTH, SHIFTED = Data(3001, 2, kernel="rbf"), Data(3001, tested=1000)


def gram_cases() -> Iterator[Case]:
    kernels = ["laplace", "laplace-l1", "rbf", "matern32", "matern52", "linear", "poly", "ntk", "nngp"]
    shapes = [(Data(3001, 300), kernels), (TINY, kernels[:1]), (FLAT, ["laplace", "ntk"]), (WIDE, kernels[:2])]
    for data, names in [*shapes, (Data(3001, 1, 2), ["fourier"]), (TALL, kernels[:1])]:
        for name in names:
            work = gram(data.rows, 20 if name == "fourier" else data.features, name)
            yield Case(f"gram {name}", data, "dataset", f"gram --kernel {name}", work, {"Kernel": name})


def eigen_cases() -> Iterator[Case]:
    for data in TINY, ODD, MIDDLE, CLASSES, SMOOTH:
        name, ways = "eigen" + (" smooth" if data is SMOOTH else ""), WAYS[: 1 if data in (CLASSES, SMOOTH) else 3]
        values = eigen(data.rows, data.classes, vectors=False)
        yield Case(f"{name} values", data, "gram", "eigen --values-only", values, {"ValuesOnly": True, "Overwrite": True}, ways)
        yield Case(name, data, "gram", "eigen", eigen(data.rows, data.classes), {"Overwrite": True}, ways)


def curve_cases() -> Iterator[Case]:
    for data in TINY, MIDDLE, CLASSES, SMOOTH, SHIFTED:
        m, c, points = data.rows, data.classes, data.rows + data.tested
        name = "curve" + {SMOOTH: " smooth", SHIFTED: " shifted"}.get(data, "")
        yield Case(name, data, "spectrum", "curve", curve(m, c, 20, points) + fits(m, data.tested, c, 20))
        if data is TINY:
            continue
        sizes, ridges = list(range(3, 3001, 3)), np.geomspace(1e-6, 10, 50).tolist()
        command, options = f"curve --samples {listed(sizes)} --ridge 1e-6:10:50", {"Samples": sizes, "Ridges": ridges}
        work = curve(m, c, 50_000, points) + fits(m, data.tested, c, 100)
        yield Case(f"{name} 1000x50", data, "spectrum", command, work, options, WAYS[: 3 if data is MIDDLE else 1])
        if data is MIDDLE:
            yield Case("curve 1000x50 values", data, "values", command, curve(m, c, 50_000), options)
    m, c = MIDDLE.rows, MIDDLE.classes
    tried = 59  # ridges in the search for the best
    yield Case("curve best ridge", MIDDLE, "spectrum", "curve --ridge best", curve(m, c, 20 * tried, m), {"BestRidge": True})
    yield Case("plan", MIDDLE, "spectrum", "plan --error 0.5,0.4", curve(m, c, 60 * tried, m), {"Errors": [0.5, 0.4]})
    by_point = curve(m, c, 20, m) + fits(m, m, c, 20)
    for by, work in ("point", by_point), ("label", by_point), ("mode", curve(m, c) + Work(memory=8 * 8 * 20 * m)):
        yield Case(f"curve by {by}", MIDDLE, "spectrum", f"curve --by {by}", work, {"By": by})
    work = curve(m, c, 1) + Work(flops=3 * m * SHIFTED.tested, swept=8 * m * SHIFTED.tested)
    yield Case(
        "curve by overlap", SHIFTED, "spectrum", "curve --by overlap --samples 99", work, {"By": "overlap", "Samples": [99]}
    )


def run_cases() -> Iterator[Case]:
    for data in TINY, ODD, WIDE, TALL:
        m, c = data.rows, data.classes
        work = gram(m, data.features) + eigen(m, c, vectors=False) + curve(m, c)
        yield Case("run values", data, "dataset", "run --values-only", work, {"ValuesOnly": True}, WAYS[: 1 if m > 2000 else 3])
    for data in TINY, ODD, Data(5003):
        m, c, sizes = data.rows, data.classes, log_sizes(5, data.rows // 2, 20)
        work = gram(m, data.features) + eigen(m, c) + curve(m, c, len(sizes), m) + 10 * trial(m, c, sizes)
        command, options = f"run --samples {listed(sizes)} --trials 10", {"Samples": sizes, "Trials": 10}
        yield Case("run", data, "dataset", command, work, options, WAYS[: 1 if m > 2000 else 3])


def other_cases() -> Iterator[Case]:
    m, c, sizes = ODD.rows, ODD.classes, log_sizes(10, 600, 20)
    steps = Work(flops=2 * m**3 * 11)
    options = {"Samples": 30, "Steps": 10, "Trials": 0}
    yield Case("optimize", ODD, "gram", "optimize --samples 30 --steps 10 --trials 0", steps, options)
    work = eigen(m, c) + fits(m, m, c, 1)
    yield Case(
        "optimize test", ODD, "gram", "optimize --samples 30 --measure test --steps 10 --trials 0", work, options | {"Test": True}
    )
    move = Work(flops=2 * m * m * (c + 3), swept=8 * m * m)
    yield Case("select", ODD, "gram", "select --samples 50", Work(flops=m**3 / 3) + 50 * 4 * move, {"Samples": 50})
    command = f"simulate --samples {listed(sizes)} --trials 100 --draw holdout"
    yield Case("simulate", ODD, "gram", command, 100 * trial(m, c, sizes), {"Samples": sizes, "Trials": 100, "Draw": "holdout"})
    sizes, ridges = [100, 200, 400], np.geomspace(1e-4, 100, 19).tolist()
    fit = Work(flops=sum(4 / 3 * n**3 + 20 * n * (48 * 48 + 2 * c * (2 * n + m)) for n in sizes), swept=8 * 400 * m)
    work, command = (
        eigen(m, c) + curve(m, c, 60, m) + 40 * fit,
        f"crossover --samples {listed(sizes)} --ridge 1e-4:100:19 --trials 20",
    )
    yield Case("crossover", ODD, "gram", command, work, {"Samples": sizes, "Ridges": ridges, "Trials": 20})
    width = 1000
    network = Work(flops=(6 * 30 * 20 + 4 * m) * width**2, functions=width**2, memory=24 * width**2, swept=20 * 24 * width**2)
    command = f"simulate --network-width {width} --samples 30 --trials 4 --max-steps 20"
    yield Case("simulate network", ODD, "dataset", command, 4 * network, None, WAYS[:1])
    yield Case("ingest", WIDE, "dataset", "ingest", Work(), None)
    yield Case("show", MIDDLE, "spectrum", "show --format table", Work(), None, output="out.txt")
    yield Case("plot", MIDDLE, "curve", "plot", Work(), None, WAYS[:1], "out.svg")


CASES = [*gram_cases(), *eigen_cases(), *curve_cases(), *run_cases(), *other_cases()]
