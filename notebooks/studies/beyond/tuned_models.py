"""Models that are tuned alike and measured alike, on one data set."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import scipy.linalg  # noqa: F401
from threadpoolctl import ThreadpoolController

import rmcore as rm
from rmcore._fast.blocks import map_blocks
from rmcore.data import movielens
from rmcore.evaluation.evaluator import Evaluator
from rmcore.evaluation.models import quality_of_model

PAPER, TUNED, IDF, IDF_TUNED = "Paper's RM2", "RM2, tuned", "rm2-idf", "rm2-idf, tuned for nDCG"
DIRICHLET = "RM2, Dirichlet"
BASELINES = ["Popularity", "User kNN", "Item kNN", "RM1", "PureSVD", "RP3beta", "EASE"]
MEASURES = ["ndcg", "gini", "msi"]

Result = TypeVar("Result")
_BLAS = ThreadpoolController()  # It finds the libraries that are loaded, so SciPy's is imported.

_NEAR = rm.Axis((50, 100, 200), lowest=1, highest=3200)
_MANY = rm.Axis((100, 200, 400), lowest=1, highest=3200)
_GAMMA = rm.Axis((0.003, 0.03, 0.3), lowest=1e-6, highest=1e4, make=rm.Additive)

# Every grid starts with nine settings.
GRIDS: dict[str, tuple[rm.Recommender, dict[str, rm.Axis]]] = {
    TUNED: (rm.RM2(), {"neighbours": _NEAR, "smoother": _GAMMA}),
    DIRICHLET: (
        rm.RM2(),
        {"neighbours": _NEAR, "smoother": rm.Axis((1.0, 10.0, 100.0), 1e-3, make=rm.Dirichlet)},
    ),
    IDF_TUNED: (
        rm.rm2_idf(),
        {
            "neighbour_prior": rm.Axis((2, 3, 4), linear=True, make=rm.SimilarityPrior),
            "item_prior": rm.Axis((0.15, 0.3, 0.45), linear=True, make=rm.PopularityPrior),
        },
    ),
    "User kNN": (
        rm.UserKNN(),
        {"neighbours": _MANY, "power": rm.Axis((2, 4, 6), 0, 16, linear=True)},
    ),
    "Item kNN": (
        rm.ItemKNN(),
        {"neighbours": _MANY, "power": rm.Axis((0, 1, 2), 0, 16, linear=True)},
    ),
    "RM1": (
        rm.RM1(),
        {"neighbours": _NEAR, "smoother": rm.Axis((10.0, 100.0, 1e3), 1e-3, 1e5, make=rm.Additive)},
    ),
    "PureSVD": (rm.PureSVD(), {"factors": rm.Axis((5, 7, 9, 11, 14, 17, 21, 26, 32), 1)}),
    "RP3beta": (
        rm.RP3beta(),
        {"neighbours": _MANY, "beta": rm.Axis((0.4, 0.6, 0.8), linear=True)},
    ),
    "EASE": (rm.EASE(), {"l2": rm.Axis(tuple(500.0 * 2**step for step in range(9)))}),
}


def mean_of(results: Sequence[rm.Quality]) -> pd.Series:
    return pd.DataFrame(result.means() for result in results)[MEASURES].mean()


def for_folds(work: Callable[..., Result], *each: Iterable[Any]) -> list[Result]:
    """`map`, with small folds side by side: that fills the cores better than BLAS's threads do."""
    folds = list(zip(*each, strict=True))
    if len(folds) == 1:
        return [work(*folds[0])]
    with _BLAS.limit(limits=1, user_api="blas"):
        return map_blocks(lambda fold, _: work(*folds[fold]), len(folds), "Folds", 1)


class TunedModels:
    """A data set's folds. Each fold tunes on a validation split of its own training ratings."""

    def __init__(self, name: str, splits: Sequence[rm.Split] | None = None) -> None:
        self.name, self.splits = name, list(splits or movielens.splits(name))
        self._evaluators = [Evaluator(split) for split in self.splits]
        self._fixed: dict[str, rm.Recommender] = {
            PAPER: rm.RM2(rm.Additive(0.01), movielens.NEIGHBOURS[name]),
            IDF: rm.rm2_idf(),
            "Popularity": rm.Popularity(),
        }
        self._models: dict[str, list[rm.Recommender]] = {}
        self._results: dict[str, list[rm.Quality]] = {}
        self.tunings: dict[str, list[rm.Tuning]] = {}

    @cached_property
    def validation(self) -> "TunedModels":
        """The same, on the validation splits that `rm.tune` uses. It holds no test rating."""
        return TunedModels(self.name, [rm.split(split.train, seed=1) for split in self.splits])

    def fit(self, model: rm.Recommender) -> list[rm.Recommender]:
        return for_folds(lambda split: replace(model).fit(split.train), self.splits)

    def measure(self, models: Iterable[rm.Recommender]) -> list[rm.Quality]:
        return for_folds(quality_of_model, self._evaluators, models)

    def models(self, name: str) -> list[rm.Recommender]:
        """The named model, fitted on each fold."""
        if name not in self._models and name in self._fixed:
            self._models[name] = self.fit(self._fixed[name])
        elif name not in self._models:
            self.tunings[name] = for_folds(
                lambda fold: rm.tune(*GRIDS[name], fold.train), self.splits
            )
            self._models[name] = [tuning.model for tuning in self.tunings[name]]
        return self._models[name]

    def results(self, name: str) -> list[rm.Quality]:
        if name not in self._results:
            self._results[name] = self.measure(self.models(name))
        return self._results[name]

    def means(self, names: Iterable[str]) -> pd.DataFrame:
        return pd.DataFrame({name: mean_of(self.results(name)) for name in names}).T

    def compare(self, names: Iterable[str]) -> rm.Comparison:
        """Against the first."""
        return rm.compare({name: self.results(name) for name in names})

    def frontiers(self, names: Iterable[str], penalties: Iterable[float]) -> pd.DataFrame:
        """Each model's measures under each power of the popularity penalty."""
        return rm.frontier({name: self.models(name) for name in names}, self.splits, penalties)


def accuracy_at(frontier: pd.DataFrame, measure: str, level: float) -> float:
    """nDCG where a frontier first reaches a level of Gini or MSI, read off the straight line
    between two points. NaN if it never does; the first point's if it starts past the level."""
    reached = np.flatnonzero(frontier[measure] >= level)
    if not len(reached):
        return np.nan
    around = frontier.iloc[max(reached[0] - 1, 0) : reached[0] + 1]
    return float(np.interp(level, around[measure], around["ndcg"]))
