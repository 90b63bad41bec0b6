"""The figures of the part."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from rmcore.report.style import BLACK, BLUE, GREY, PURPLE, SKY
from rmcore.report.sweep_figures import LOOKS, TITLES
from studies.beyond.tuned_models import IDF, PAPER, TUNED

# Orange, green and red belong to the collection smoothers.
MODEL_LOOKS = {
    IDF: (PURPLE, "o"),
    TUNED: (BLUE, "o"),
    "EASE": (BLACK, "s"),
    "PureSVD": (SKY, "D"),
    "RP3beta": ("#8C510A", "^"),
    "User kNN": (GREY, "v"),
    "Item kNN": ("#999933", "P"),
}
COLOURS = {
    name: "currentColor" if look[0] == BLACK else look[0] for name, look in MODEL_LOOKS.items()
}
PENALTIES = (0, 0.15, 0.3, 0.4, 0.5, 0.6)


def in_view(frontiers: pd.DataFrame) -> pd.DataFrame:
    """Without the points at which a model has lost a third of the best accuracy."""
    return frontiers[frontiers["ndcg"] > 2 / 3 * frontiers["ndcg"].max()]


def mass_figure(table: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(9, 3.7))
    for axes, (measure, title) in zip(figure.subplots(1, 3), TITLES.items(), strict=True):
        for name, curve in table.groupby("smoothing", sort=False):
            label, colour, marker = LOOKS[str(name)]
            own = curve[curve["in_paper"]]
            axes.plot(curve["mass"], curve[measure], marker=marker, color=colour, mfc="white")
            axes.plot(own["mass"], own[measure], marker, color=colour, label=label, zorder=3)
        axes.set(title=title.format(10), xscale="log", xlabel="Probability mass moved")
        axes.set_xticks([1e-4, 1e-2, 1])
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{100 * x:g}%"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def frontier_figure(frontiers: pd.DataFrame, points: pd.DataFrame) -> Figure:
    """`points` has the measures of the paper's RM2 and of rm2-idf with its defaults."""
    figure = Figure(figsize=(9, 4.4))
    panels = figure.subplots(1, 2, sharey=True)
    paper, ours = points.loc[PAPER], points.loc[IDF]
    for axes, measure in zip(panels, ("gini", "msi"), strict=True):
        for name, curve in frontiers.groupby("model", sort=False):
            colour, marker = MODEL_LOOKS[str(name)]
            width = 2.4 if name in (IDF, "EASE") else 1.1
            axes.plot(
                curve[measure], curve["ndcg"], marker=marker, color=colour, lw=width, label=name
            )
        for label, point, colour in ((PAPER, paper, BLUE), ("rm2-idf's defaults", ours, PURPLE)):
            axes.plot(
                point[measure], point["ndcg"], "*", ms=16, color=colour, mec="white", label=label
            )
        axes.locator_params("x", nbins=6)
        reach = ours[measure] - paper[measure]
        axes.set(
            xlabel=TITLES[measure].format(10),
            xlim=(paper[measure] - 0.45 * reach, ours[measure] + reach),
        )
    panels[0].set(
        ylabel=TITLES["ndcg"].format(10), ylim=(0.8 * paper["ndcg"], 1.02 * frontiers["ndcg"].max())
    )
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure
