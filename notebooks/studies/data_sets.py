"""The data that a chapter's parameters name: MovieLens, or a reader's own ratings."""

from functools import cached_property
from pathlib import Path

import numpy as np

import rmcore as rm
from rmcore.data import movielens
from rmcore.evaluation.evaluator import relevance_threshold
from studies.chapter import as_text

MOVIELENS = {"ml-100k": "ML-100k", "ml-1m": "ML-1M"}


class DataSet:
    """`source` is "ml-100k", "ml-1m", the path of a ratings file, or Ratings."""

    def __init__(self, source: str | Path | rm.Ratings, threshold: float | None = None) -> None:
        self._release, self._threshold = "", threshold
        if isinstance(source, rm.Ratings):
            self.name, self.ratings = "your ratings", source
        elif (release := str(source).lower()) in MOVIELENS:
            self._release = release
            self.name, self.ratings = MOVIELENS[release], movielens.ratings(release)
        else:
            self.name, self.ratings = Path(source).name, rm.read_ratings(source, drop_invalid=True)

    @cached_property
    def folds(self) -> list[rm.Split]:
        """The paper's splits, or one that holds out a random fifth of each user's ratings."""
        return movielens.splits(self._release) if self._release else [rm.split(self.ratings)]

    @cached_property
    def threshold(self) -> float:
        """The lowest relevant rating. On a scale that has no usual one, it is the median."""
        try:
            return relevance_threshold(self.folds[0], self._threshold)
        except rm.InputError:
            if self._threshold is not None:
                raise
            return float(np.median(self.folds[0].train.matrix.data))

    @property
    def protocol(self) -> str:
        """How the data is split and judged, as a clause of a sentence."""
        splits = f"{len(self.folds)} folds" if len(self.folds) > 1 else "one split"
        return f"{splits} of {self}, where a rating of {self.threshold:g} or more is relevant"

    def titles(self, items: list[str]) -> list[str]:
        """The films' titles. Other data has only its ids."""
        return list(movielens.films(self._release)["title"][items] if self._release else items)

    def __str__(self) -> str:
        """The name, for Markdown."""
        return as_text(self.name)
