"""The validation's tables, in Markdown, and its targets."""

import pandas as pd

Row = dict[str, str]


def markdown(rows: list[Row]) -> None:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    print(*(f"| {' | '.join(line)} |" for line in lines), "", sep="\n")


def judged(cases: pd.DataFrame) -> pd.DataFrame:
    """A row for each estimate and each score. Scores from 0 to 1 are judged in points, and the rest in per cent."""
    parts = []
    for column in ("estimate", "score"):
        value, low, high, true = (cases[name] for name in (column, f"{column}_low", f"{column}_high", f"true_{column}"))
        what = cases["metric"] if column == "score" else pd.Series(column, cases.index)
        unit = true.where(what.isin(["estimate", "mae", "rmse"]), 1) / 100
        parts.append(
            cases.assign(
                what=what, error=(value - true).abs() / unit, covered=true.between(low, high), width=(high - low) / 2 / unit
            )
        )
    return pd.concat(parts, ignore_index=True)


def cell(cases: pd.DataFrame) -> str:
    """The median error, the coverage, and the median half-width."""
    return f"{cases['error'].median():.1f}, {cases['covered'].mean():.0%}, ±{cases['width'].median():.1f}"


def spans(cases: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {"Up to M": cases[cases["multiple"] <= 1]} | {f"{k}M": cases[cases["multiple"] == k] for k in (1, 2, 8)}


def table(cases: pd.DataFrame, *keys: str) -> None:
    groups = cases.groupby(list(keys), sort=False)
    markdown(
        [
            dict(zip(keys, map(str, names), strict=True)) | {span: cell(at) for span, at in spans(part).items()}
            for names, part in groups
        ]
    )


def covers(cases: pd.DataFrame, key: str) -> float:
    return float(cases.groupby([key, "what", cases["multiple"] > 1])["covered"].mean().min())


def show(cases: pd.DataFrame) -> bool:
    """Prints the tables of the studies that were run, and reports whether all their targets are met."""
    targets: dict[str, bool] = {}
    for study, rows in cases.groupby("study", sort=False):
        if study == "departures":
            parts = rows[rows["multiple"] == 1].groupby(["data", "shift"], sort=False)
            markdown(
                [
                    {
                        "shift": ", ".join(map(str, name)),
                        "least uncovered": f"{part['uncovered'].min():.2f}",
                        "numbers": f"{part['estimate'].count()} of {len(part)}",
                    }
                    for name, part in parts
                ]
            )
            targets["no number where the test rows leave the labelled ones"] = bool(rows["estimate"].isna().all())
            continue
        rows = judged(rows)
        if study == "curves":
            for keys in (["what"], ["data", "what"]):
                table(rows, *keys)
            table(rows[rows["what"] == "estimate"], "setting")
            for span, limit, points in (("Up to M", 4, 1), ("8M", 9, 1.2)):
                errors = spans(rows)[span].groupby("what")["error"].median()
                met = all(error <= (points if what == "accuracy" else limit) for what, error in errors.items())
                targets[f"{span}: median error at most {limit}%, or {points} points of accuracy"] = met
            targets["intervals cover 85%, and 75% on each dataset"] = (
                covers(rows, "study") >= 0.85 and covers(rows, "data") >= 0.75
            )
        elif study == "metrics":
            table(rows[rows["what"] != "estimate"], "what")
        elif study == "shifts":
            table(rows, "shift", "what")
            targets["intervals cover 75% under shifts"] = covers(rows, "shift") >= 0.75
        else:
            table(rows, "shift", "what")
            at = rows[(rows["multiple"] == 1) & (rows["what"] == "estimate")]
            ignored = (at["unshifted"] / at["true_estimate"] - 1).abs().median()
            print(f"At M, ignoring the shift: {ignored:.1%}. Most uncovered: {at['uncovered'].max():.2f}.")
            print(f"No number: {at['estimate'].isna().sum()} of {len(at)}.\n")
            targets["without answers: median error at most 7%, and intervals cover 80%"] = (
                at["error"].median() <= 7 and at["covered"].mean() >= 0.8
            )
    if targets:
        markdown([{"Target": target, "Met": "yes" if met else "NO"} for target, met in targets.items()])
    return all(targets.values())
