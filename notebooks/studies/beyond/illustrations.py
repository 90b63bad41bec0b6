"""The table of signs, and one user's lists."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import sympy as sp

import rmcore as rm
from rmcore.data import movielens
from rmcore.report.sweep_figures import looks
from studies.beyond.tuned_models import TunedModels

ALPHA = sp.Symbol("α", positive=True)


def sign_table(smoothers: Iterable[type[rm.Smoother]]) -> pd.DataFrame:
    cases = {
        "α = 0": (0, None),
        "α > 0": (ALPHA, None),
        "α < 0": (-ALPHA, None),
        "any α, n = 1": (sp.Symbol("α", real=True), 1),
    }
    shown = {"promotes": "Δ > 0", "neutral": "Δ = 0", "demotes": "Δ < 0"}
    rows = {
        looks([kind.name])[kind.name][0]: {
            case: rm.idf_effect(kind, rm.PopularityPrior(power), rated).verdict
            for case, (power, rated) in cases.items()
        }
        for kind in smoothers
    }
    return pd.DataFrame(rows).T.replace(shown)


def side_by_side(fitted: TunedModels, names: Iterable[str]) -> tuple[pd.DataFrame, pd.Series]:
    """The lists of the first fold's tested user whose profile has the median size, and the mean
    number of raters of each list's films."""
    split, titles = fitted.splits[0], movielens.films(fitted.name)["title"]
    tested, raters = np.flatnonzero(split.test.user_counts), split.train.item_counts
    row = tested[np.argsort(split.train.user_counts[tested], kind="stable")[len(tested) // 2]]
    user, liked = split.train.users[row], split.test.matrix[[row]].toarray()[0] >= 3
    ranked = pd.DataFrame(
        {
            name: fitted.models(name)[0].recommend(10, [user], split.candidates).ranked
            for name in names
        },
        index=range(1, 11),
    )
    shown = ranked.map(
        lambda i: f"{'✓ ' * int(liked[i])}{titles[split.train.items[i]]} [{raters[i]}]"
    )
    return shown, ranked.map(lambda i: raters[i]).mean()
