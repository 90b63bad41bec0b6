"""The tables and figures that set our audits of diversification beside the paper's."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import rmcore as rm
from rmcore.additivity.audit import LEVELS
from rmcore.report.style import BLACK, BLUE, GREY, PURPLE, RED, SKY, styled
from studies.diversity import claims
from studies.diversity.experiment import MEASURES, Experiment


def top_genres(runs: Mapping[str, rm.Run], genres: pd.Series, user: str) -> pd.DataFrame:
    """The genres of the user's first five films in each run."""
    tops = {name: run.top(5).to_frame().set_index(["user", "rank"]) for name, run in runs.items()}
    films = {name: top.loc[user]["item"] for name, top in tops.items()}
    return pd.DataFrame(films).rename_axis(None).map(lambda film: ", ".join(sorted(genres[film])))


def levels_table(study: Experiment) -> pd.DataFrame:
    """Tables II and III: each level's scores, and in brackets its number of runs."""
    rows = {}
    for audit in study.audits:
        levels, measure = audit.levels(), audit.measure
        ours = (levels["to"].iloc[:2], levels["runs"])
        paper = (claims.PUBLISHED_EDGES[measure], claims.PUBLISHED_RUNS[measure])
        for source, ((low, high), counts) in {"ours": ours, "paper": paper}.items():
            ranges = (f"≤ {low:.2f}", f"{low:.2f} to {high:.2f}", f"> {high:.2f}")
            rows[f"{measure}, {source}"] = list(map("{} ({})".format, ranges, counts))
    return pd.DataFrame.from_dict(rows, "index", columns=list(LEVELS))


def _pairs(shares: pd.DataFrame) -> list[str]:
    return list(map("{:.0f}\u00a0/\u00a0{:.0f}".format, shares["improved"], shares["degraded"]))


def shares_table(audit: rm.Audit) -> pd.DataFrame:
    """The percentage of runs improved / degraded, by technique and level."""
    shares = audit.shares()
    return pd.DataFrame({level: _pairs(shares.loc[level]) for level in LEVELS}, audit.techniques)


def side_by_side(audits: Mapping[str, rm.Audit]) -> pd.DataFrame:
    """Several audits' `shares_table`, for the weak and the strong level."""
    tables = {name: shares_table(audit)[["weak", "strong"]] for name, audit in audits.items()}
    return pd.concat(tables, axis=1)


def beside_paper(study: Experiment, measure: str = MEASURES[0]) -> pd.DataFrame:
    """Table V, ours and the paper's: the percentage of runs improved / degraded."""
    tables = {"ours": claims.table_v([study], measure), "paper": claims.published(measure)}
    columns = {
        (level, source): _pairs(table.loc[level])
        for level in LEVELS
        for source, table in tables.items()
    }
    return pd.DataFrame(columns, list(study.tuned))


def head_to_head_table(audit: rm.Audit) -> pd.DataFrame:
    """Table VI, with its columns numbered to keep it narrow."""
    table = audit.head_to_head().map(lambda share: "–" if np.isnan(share) else f"{share:.0f}")
    names = [f"{number}\u00a0{name}" for number, name in enumerate(table.index, 1)]
    return pd.DataFrame(table.to_numpy(), names, range(1, len(names) + 1))


def headroom_table(study: Experiment) -> pd.DataFrame:
    table = study.audits[0].headroom(study.oracle).rename_axis(None)
    shown = table.map("{:.3f}".format).assign(headroom=table["headroom"].map("{:.0f}%".format))
    return shown.rename(columns={"best": "best technique"})


def drawn(audit: rm.Audit) -> pd.DataFrame:
    """The data behind `before_after`."""
    return audit.runs[["technique", "run", "level", "before", "after", "low", "high", "verdict"]]


def stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Several Tables V as one, with the techniques' names of the first."""
    index = next(iter(tables.values())).index
    parts = {name: one[["improved", "degraded"]].set_axis(index) for name, one in tables.items()}
    return pd.concat(parts, names=["source"]).reset_index()


@styled
def improved_figure(table: pd.DataFrame) -> Figure:
    """From `stacked`: the share of runs improved, with a panel for each level."""
    figure = Figure(figsize=(8.4, 3.9))
    looks = [("o", BLUE, -0.2), ("s", PURPLE, 0), ("D", BLACK, 0.2)]
    for axes, level in zip(figure.subplots(1, 3, sharey=True), LEVELS, strict=True):
        sources = table[table["level"] == level].groupby("source", sort=False)
        for (source, part), (marker, colour, shift) in zip(sources, looks, strict=True):
            rows = np.arange(len(part))
            axes.plot(part["improved"], rows + shift, marker, color=colour, label=source)
        axes.set(title=f"{level.capitalize()} baselines", xlabel="Runs improved (%)")
        axes.set(xlim=(-6, 106), ylim=(len(rows) - 0.4, -0.6))
        axes.set_yticks(rows, part["technique"])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


@styled
def years_figure(means: pd.DataFrame, audit: rm.Audit) -> Figure:
    """Each ranker's (column's) score in each year (row), over the audit's levels."""
    figure = Figure(figsize=(7.5, 2.7))
    axes, levels = figure.subplots(), audit.levels()
    axes.axvspan(*levels.loc["medium", ["from", "to"]], color=GREY, alpha=0.15, linewidth=0)
    for level, middle in levels[["from", "to"]].mean(axis=1).items():
        axes.text(middle, -0.6, level, ha="center")
    for row, (year, scores) in enumerate(means.iterrows()):
        kept = (scores.index + f" {year}").isin(audit.baselines.index)
        heights = row + np.linspace(-0.25, 0.25, len(scores))
        axes.plot(scores[kept], heights[kept], "o", color=BLUE, label="kept")
        axes.plot(scores[~kept], heights[~kept], "x", color=GREY, label="dropped")
    axes.set_yticks(range(len(means)), means.index)
    axes.set(xlabel=f"{audit.measure} of the baseline", ylim=(len(means) - 0.5, -0.95))
    handles, labels = axes.get_legend_handles_labels()
    axes.legend(handles[:2], labels[:2], loc="lower left")
    return figure


@styled
def quality_figure(table: pd.DataFrame) -> Figure:
    """From `by_quality`: weak and strong runs improved and degraded, as the evidence improves."""
    figure = Figure(figsize=(8.6, 3.4))
    panels = figure.subplots(1, 3, sharey=True)
    lines = {
        ("weak", "improved"): ("^--", SKY),
        ("strong", "improved"): ("^-", BLUE),
        ("strong", "degraded"): ("v-", RED),
    }
    for axes, (technique, rows) in zip(panels, table.groupby("technique", sort=False), strict=True):
        for (level, kind), (style, colour) in lines.items():
            part = rows[rows["level"] == level]
            axes.plot(part["auc"], part[kind], style, color=colour, label=f"{level} runs {kind}")
        axes.set(title=technique, xlabel="Quality of the evidence (AUC)")
    panels[0].set_ylabel("Share of runs (%)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
