"""How the defaults of rm2-idf are chosen, and what each part of it is worth."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import rmcore as rm
from studies.beyond.tuned_models import IDF, PAPER, TunedModels, accuracy_at, mean_of

VARIANTS: dict[str, dict[str, Any]] = {
    "rm2-idf": {},
    "with cosine neighbours": {"similarity": rm.Cosine()},
    "with ratings not squared in the query": {"similarity": rm.QueryLikelihood(0.75, 1)},
    "with 100 neighbours": {"neighbours": 100},
    "with 100 neighbours of equal weight": {
        "neighbours": 100,
        "neighbour_prior": rm.SimilarityPrior(0),
    },
    "with the Rarity smoother": {"smoother": rm.Rarity(1)},
}
NEIGHBOUR_POWERS, ITEM_POWERS = (3.5, 3.75, 4), (0.48, 0.51, 0.54)


def relative(fitted: TunedModels, models: Iterable[rm.Recommender]) -> pd.Series:
    """The measures as multiples of those of the paper's RM2."""
    return mean_of(fitted.measure(models)) / mean_of(fitted.results(PAPER))


def ablation(fitted: TunedModels, first_power: float = 0.5) -> pd.DataFrame:
    """Each variant's nDCG where the item prior has doubled its Gini, so that like meets like."""
    rows = {}
    for name, change in VARIANTS.items():
        models = [model.vary(**change) for model in fitted.models(IDF)]
        points: dict[float, pd.Series] = {}
        power = first_power
        while power not in points and 0 <= power <= 1:
            points[power] = relative(fitted, (model.penalised(power) for model in models))
            power = round(power + (0.05 if points[power]["gini"] < 2 else -0.05), 2)
        frontier = pd.DataFrame(points).T.sort_index()
        rows[name] = {"ndcg": accuracy_at(frontier, "gini", 2), "gini": 2.0}
        if np.isnan(rows[name]["ndcg"]):
            rows[name] = dict(frontier.loc[frontier["gini"].idxmax(), ["ndcg", "gini"]])
    plain = relative(fitted, (model.penalised(0) for model in fitted.models(IDF)))
    rows["with a uniform item prior"] = dict(plain[["ndcg", "gini"]])
    return pd.DataFrame(rows).T


def candidates(data_sets: Iterable[TunedModels]) -> pd.DataFrame:
    """Settings around the defaults, each with its margin: the least by which it meets the target.

    Along the frontier 1% of nDCG buys about 10% of Gini, so a margin in Gini counts a tenth.
    """
    grid = list(product(NEIGHBOUR_POWERS, ITEM_POWERS))
    table = pd.DataFrame(grid, columns=["neighbour_power", "item_power"]).assign(margin=np.inf)
    for fitted in data_sets:
        ratios = pd.DataFrame(
            relative(
                fitted,
                (
                    model.vary(neighbour_prior=rm.SimilarityPrior(a)).penalised(b)
                    for model in fitted.models(IDF)
                ),
            )
            for a, b in grid
        )
        table[[f"{fitted.name} ndcg", f"{fitted.name} gini"]] = ratios[["ndcg", "gini"]]
        margin = np.minimum(ratios["ndcg"] - 1, (ratios["gini"] / 2 - 1) / 10)
        table["margin"] = np.minimum(table["margin"], margin)
    return table


def readable_candidates(table: pd.DataFrame) -> pd.DataFrame:
    table = table.set_index(["neighbour_power", "item_power"]).rename_axis(["Power of p(v)", "α"])
    shown = table.drop(columns="margin").round(3)
    shown.columns = ["100k nDCG", "100k Gini", "1M nDCG", "1M Gini"]
    return shown.assign(Margin=table["margin"].map("{:+.1%}".format))
