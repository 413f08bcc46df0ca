"""A line per world and estimate -> the tables of docs/accuracy.md."""

import pandas as pd

from benchmarks.truth.estimates import KNNDM, OURS


def markdown(table: pd.DataFrame) -> str:
    table = table.reset_index()
    lines = [table.columns, ["---"] * table.shape[1], *table.fillna("").to_numpy()]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def scored(lines: pd.DataFrame) -> pd.DataFrame:
    """With each estimate's signed and absolute miss, in percent of the truth, and its range's record."""
    off = 100 * (lines["error"] / lines["truth"] - 1)
    covered = 100.0 * lines["truth"].between(lines["low"], lines["high"])
    return lines.assign(
        off=off, miss=off.abs(), covered=covered.where(lines["low"].notna()), width=lines["high"] / lines["low"]
    )


def by_estimate(lines: pd.DataFrame) -> pd.DataFrame:
    """The plain scores and the expected error."""
    lines = lines[~lines["ours"] | (lines["name"] == OURS)]
    table = _misses(lines)
    bias = lines.groupby(["name", "deployment", "sampling"])["off"].mean().groupby("name")
    worst = "Worst scenario's bias" if lines["sampling"].nunique() > 1 else "Bias"
    table[worst] = bias.agg(lambda each: max(each, key=abs)).map("{:+.0f}%".format)
    return table.rename_axis("Estimate")


def by_study(lines: pd.DataFrame) -> pd.DataFrame:
    """The expected error, given less to go on."""
    lines = lines[lines["ours"]]
    studies = lines.groupby("name", sort=False)
    table = _misses(lines)
    table["Range covers"] = studies["covered"].mean().map("{:.0f}%".format)
    table["Median high / low"] = studies["width"].median().map("{:.2f}".format)
    table["No range"] = studies["low"].agg(lambda low: low.isna().sum())
    table["Withheld"] = studies["withheld"].agg(lambda withheld: f"{withheld.sum()} of {len(withheld)}")
    return table.rename_axis("Study")


def by_scenario(lines: pd.DataFrame) -> pd.DataFrame:
    ours, theirs = (
        lines[lines["name"] == name].groupby(["deployment", "sampling"], sort=False) for name in (OURS, KNNDM)
    )
    table = {
        "Our miss": ours["miss"].mean().map("{:.1f}%".format),
        "kNNDM's miss": theirs["miss"].mean().map("{:.1f}%".format),
        "Our bias": ours["off"].agg(_with_noise),
        "kNNDM's bias": theirs["off"].agg(_with_noise),
        "Range covers": ours["covered"].mean().map("{:.0f}%".format),
    }
    return pd.DataFrame(table).rename_axis(["Deployment", "Sampling"])


def lead(lines: pd.DataFrame) -> str:
    miss = lines.pivot(index="world", columns="name", values="miss")
    gain = miss[OURS] - miss[KNNDM]
    return (
        f"Our miss less kNNDM's, world by world: {gain.mean():+.1f} ± {gain.sem():.1f} points. "
        f"We are nearer in {(gain < 0).sum()} of {len(gain)}."
    )


def _misses(lines: pd.DataFrame) -> pd.DataFrame:
    table = lines.groupby("name", sort=False)["miss"].mean().to_frame("Mean miss")
    if lines["deployment"].nunique() > 1:
        for deployment, part in lines.groupby("deployment", sort=False):
            table[str(deployment).capitalize()] = part.groupby("name")["miss"].mean()
    return table.map("{:.1f}%".format, na_action="ignore")


def _with_noise(off: pd.Series) -> str:
    return f"{off.mean():+.1f} ± {off.sem():.1f}%"
