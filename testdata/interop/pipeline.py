"""One table of each kind, made by krr in the current folder."""

from harness import ROOT, shell

# In order: each may read those before it.
COMMANDS = {
    "dataset": f"krr ingest '{ROOT}/testdata/penguins.csv' --label species --keep island --subsample 120",
    "gram": "krr gram dataset.parquet",
    "spectrum": "krr eigen gram.parquet",
    "curve": "krr curve spectrum.parquet --samples 5,20,60",
    "breakdown": "krr curve spectrum.parquet --samples 20 --by point",
    "overlap": "krr curve spectrum.parquet --samples 20 --by overlap",
    "plan": "krr plan spectrum.parquet --error 0.3,1e-9",
    "measure": "krr optimize gram.parquet --samples 10 --steps 3 --trials 0 --trace trace.parquet",
    "selection": "krr select gram.parquet --samples 5",
    "trials": "krr simulate gram.parquet --samples 5,20 --trials 4",
    "crossover": "krr crossover gram.parquet --samples 10,20,40 --trials 4 --sweep sweep.parquet",
}
KINDS = [*COMMANDS, "trace", "sweep"]


def make(*kinds: str) -> None:
    for kind in kinds:
        shell(f"{COMMANDS[kind]} -o {kind}.parquet")
