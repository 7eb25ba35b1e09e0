"""The validation's tables, in Markdown, and its targets."""

import numpy as np
import pandas as pd


def markdown(title: str, rows: list[dict[str, str]]) -> None:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    print(f"\n{title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n")


def miss(cases: pd.DataFrame, column: str = "eg_fresh") -> "pd.Series[float]":
    return (cases[column] / cases["truth"] - 1).abs()


def coverage(cases: pd.DataFrame, suffix: str = "") -> float:
    return float(cases["truth"].between(cases["eg_fresh_low" + suffix], cases["eg_fresh_high" + suffix]).mean())


def half_width(cases: pd.DataFrame) -> float:
    return float(((cases["eg_fresh_high"] - cases["eg_fresh_low"]) / (2 * cases["eg_fresh"])).median())


def summary(cases: pd.DataFrame) -> dict[str, str]:
    worst = cases.iloc[int(np.argmax(miss(cases)))]
    where = f"{worst['kernel']}, {worst['ridge']:.2g}, P = {worst['samples']}"
    return {
        "Cases": f"{len(cases):,}",
        "Median error": f"{miss(cases).median():.1%}",
        "90th percentile": f"{miss(cases).quantile(0.9):.1%}",
        "Covered": f"{coverage(cases):.0%}",
        "Half-width": f"{half_width(cases):.1%}",
        "Worst forecast/truth": f"{worst['eg_fresh'] / worst['truth']:.2f} ({where})",
    }


def with_all(cases: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return [*((str(name), part) for name, part in cases.groupby("data", sort=False)), ("**all**", cases)]


def show(cases: pd.DataFrame, bests: pd.DataFrame, rows: int) -> bool:
    """Prints the tables, and reports whether every target is met."""
    spans = {"≤ M": cases[cases["samples"] <= rows]} | {f"{k}M": cases[cases["samples"] == k * rows] for k in (2, 4, 8)}
    markdown(
        "Forecasts",
        [{"P": span, "Data": name} | summary(part) for span, group in spans.items() for name, part in with_all(group)],
    )
    checked = cases.dropna(subset="agrees")
    markdown(
        "The self-check of run",
        [
            {"agrees": str(agrees).lower(), "Cases": f"{len(part):,}"}
            | {f"Median error of {c}": f"{miss(part, c).median():.1%}" for c in ("eg_fresh", "estimate")}
            | {"Covered by curve": f"{coverage(part):.0%}", "Covered by run": f"{coverage(part, '_run'):.0%}"}
            for agrees, part in checked.groupby("agrees")
        ],
    )
    markdown(
        "Real error at the chosen ridge, over that at the best of the grid",
        [
            {
                "Data": name,
                "Cases": str(len(part)),
                "Median": f"{part['regret'].median():.2%}",
                "Within 3%": f"{(part['regret'] <= 0.03).mean():.1%}",
                "Worst": f"{part['regret'].max():.1%}",
            }
            for name, part in with_all(bests)
        ],
    )
    targets = {
        "median error at most 5% up to M": miss(spans["≤ M"]).median() <= 0.05,
        "median error at most 8% at 4M and at 8M": all(miss(spans[span]).median() <= 0.08 for span in ("4M", "8M")),
        "intervals cover at least 80% in each span": all(coverage(group) >= 0.8 for group in spans.values()),
        "median half-width at most 25% at 8M": half_width(spans["8M"]) <= 0.25,
        "best ridge within 3% in 95% of cases": (bests["regret"] <= 0.03).mean() >= 0.95,
    }
    markdown("Targets", [{"Target": target, "Met": "yes" if met else "NO"} for target, met in targets.items()])
    return all(targets.values())
