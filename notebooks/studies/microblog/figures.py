"""The two figures that only the microblog chapter draws."""

from itertools import count

import numpy as np
from matplotlib.figure import Figure

from rmcore.additivity.audit import Audit
from rmcore.report.style import BLACK, BLUE, GREY, styled
from studies.microblog.trees import Tree
from studies.microblog.tweets import REAL_RUNS


@styled
def trees_figure(query: Tree, tweet: Tree) -> Figure:
    figure = Figure(figsize=(8.5, 2.6))
    axes, leaves = figure.subplots(), count()

    def draw(tree: Tree, depth: int) -> float:
        below = [draw(child, depth + 1) for child in tree.children]
        x = float(np.mean(below)) if below else next(leaves)
        for child in below:
            axes.plot([x, child], [-depth - 0.17, -depth - 0.83], color=GREY, linewidth=1)
        marked = tree.label.startswith("REL-")
        colour, weight = (BLUE, "bold") if marked else (BLACK, "normal")
        axes.text(x, -depth, tree.label, ha="center", va="center", color=colour, weight=weight)
        return x

    for title, tree in (("Query", query), ("Tweet", tweet)):
        axes.text(draw(tree, 0), 0.4, title, ha="center", style="italic")
        next(leaves)
    axes.set(ylim=(-3.3, 0.8))
    axes.set_axis_off()
    return figure


@styled
def baselines_figure(audit: Audit) -> Figure:
    """Each baseline's score, with the published runs in blue."""
    figure = Figure(figsize=(7, 6.2))
    axes, scores, levels = figure.subplots(), audit.baselines["score"], audit.levels()
    colours = [BLUE if run in REAL_RUNS else GREY for run in scores.index]
    axes.scatter(scores, scores.index, color=colours, zorder=2)
    axes.axvspan(*levels.loc["medium", ["from", "to"]], color=GREY, alpha=0.12, linewidth=0)
    above = axes.secondary_xaxis("top")
    above.set_xticks(levels[["from", "to"]].mean(axis=1), levels.index)
    above.tick_params(length=0)
    above.spines["top"].set_visible(False)
    axes.set(xlabel=audit.measure, ylim=(-0.8, len(scores) - 0.2))
    return figure
