"""Choosing a diversifier's weight on some topics, and measuring it on the others."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rmcore._fast.blocks import tracked
from rmcore._fast.ties import first_best
from rmcore._support import ids
from rmcore.additivity.rerankers import Technique, at_weights, weights_of
from rmcore.data.qrels import Qrels, require_qrels
from rmcore.errors import InputError, require_count
from rmcore.evaluation.evaluator import evaluate
from rmcore.evaluation.measures import Measure, named_measures
from rmcore.run import Run, keeping_origin, require_run, spliced


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation:
    """A technique's scores at every weight of its grid, and what cross-validation makes of them.

    `scores` is (measures, runs, grid, topics), and the first measure chooses the weight. Tables
    have a row for each topic and a column for each run, as `audit` takes them. With `per_run`,
    each run gets its own weight; by default all share one, as in Kharazmi et al. (2016).
    """

    technique: Technique
    runs: Mapping[str, Run]
    measures: list[Measure]
    topics: np.ndarray
    scores: np.ndarray
    folds: int
    seed: int

    def __post_init__(self) -> None:
        require_count("seed", self.seed, 0)
        if not 2 <= require_count("folds", self.folds) <= len(self.topics):
            raise InputError(
                f"folds must be from 2 to the number of judged topics, {len(self.topics):,}, "
                f"not {self.folds}."
            )

    def diversity(self, per_run: bool = False) -> pd.DataFrame:
        """The weight that each topic gets: the best on the other folds, and of equals the least."""
        return self._table(np.array(weights_of(self.technique))[self._chosen(per_run)])

    def held_out(self, measure: str | None = None, per_run: bool = False) -> pd.DataFrame:
        """Each topic's score at a weight that was chosen without it."""
        chosen = self._chosen(per_run)[:, None]
        return self._table(np.take_along_axis(self._of(measure), chosen, axis=1)[:, 0])

    def at(self, diversity: float, measure: str | None = None) -> pd.DataFrame:
        """Each topic's score at a weight of the grid that was fixed beforehand."""
        if diversity not in (grid := weights_of(self.technique)):
            raise InputError(f"{diversity!r} is not one of the weights tried: {grid}.")
        return self._table(self._of(measure)[:, grid.index(diversity)])

    def reranked(self, name: str, per_run: bool = False) -> Run:
        """The run behind `held_out`, in full. A topic without judgments gets the usual weight."""
        weights = self.diversity(per_run)[name]
        by_topic = np.append(weights, weights.mode()[0])
        grid = np.unique(by_topic).tolist()

        def at_chosen(run: Run) -> list[Run]:
            swept = at_weights(self.technique, run, grid)
            wanted = [by_topic[ids.translate(one.users, self.topics)] for one in swept]
            return [spliced(run.users, swept, list(map(np.equal, wanted, grid)))]

        return keeping_origin(at_chosen, self.runs[name])[0]

    def on(self, topics: Iterable[Any]) -> CrossValidation:
        """The same experiment, had there been only these topics."""
        kept = np.unique(ids.translate(np.array(list(topics), object), self.topics))
        if (kept < 0).any():
            raise InputError("Some of those topics have no judgments. Choose among `.topics`.")
        return replace(self, topics=self.topics[kept], scores=self.scores[..., kept])

    def _chosen(self, per_run: bool) -> np.ndarray:
        return choose_by_folds(self.scores[0], per_run, self.folds, self.seed)

    def _of(self, measure: str | None) -> np.ndarray:
        wanted = Measure.parse(measure or self.measures[0])
        if wanted not in self.measures:
            raise InputError(f"{wanted} was not measured. Name it in cross_validate's measures.")
        return self.scores[self.measures.index(wanted)]

    def _table(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values.T, pd.Index(self.topics, name="topic"), list(self.runs))

    def __repr__(self) -> str:
        name = type(self.technique).__name__
        return f"CrossValidation({name}, runs={len(self.runs):,}, topics={len(self.topics):,})"


def topic_folds(count: int, folds: int = 5, seed: int = 0) -> np.ndarray:
    """The fold of each topic: a seeded deal, as even as it can be."""
    return np.random.default_rng(seed).permutation(count) % folds


def choose_by_folds(scores: np.ndarray, per_run: bool, folds: int = 5, seed: int = 0) -> np.ndarray:
    """For each run and topic, the step of the grid that does best on the other folds' topics.

    `scores` is (runs, grid, topics). Without `per_run`, the runs choose together, by their mean.
    """
    fold_of = topic_folds(scores.shape[2], folds, seed)
    chosen = np.empty((len(scores), len(fold_of)), int)
    scores = scores if per_run else scores.mean(axis=0, keepdims=True)
    for fold in range(folds):
        chosen[:, fold_of == fold] = first_best(scores[..., fold_of != fold].mean(axis=2))[:, None]
    return chosen


def cross_validate(
    technique: Technique,
    runs: Mapping[str, Run],
    qrels: Qrels,
    measures: str | Sequence[str] = "alpha-ndcg@20",
    folds: int = 5,
    seed: int = 0,
) -> CrossValidation:
    """Re-rank each of the named runs at λ = 0, 0.1, ..., 1, to cross-validate λ over topics.

    `technique` is a diversifier, or a re-ranker of your own: any object whose `rerank(run)` returns
    a `Run`. To tune one of your own, give a dict that has a re-ranker for each weight.

    >>> from rmcore import MMR, Aspects
    >>> topics, documents = np.arange(5), np.array(["a", "b", "c"])
    >>> lists = np.tile([0, 1, 2], (5, 1))
    >>> runs = {"mine": Run.from_padded(topics, documents, lists, -lists)}
    >>> qrels = Qrels.from_arrays(topics.repeat(2), ["a", "c"] * 5, subtopics=[1, 2] * 5)
    >>> kinds = Aspects.of_items(pd.get_dummies(pd.Series(["x", "x", "y"], documents)))
    >>> tuned = cross_validate(MMR(kinds), runs, qrels)
    >>> tuned.diversity().mean().to_dict(), tuned.held_out().mean().to_dict()
    ({'mine': 0.4}, {'mine': 1.0})
    """
    grid = weights_of(technique)
    require_qrels(qrels)
    chosen = list(named_measures(measures).values())
    if not (isinstance(runs, Mapping) and runs):
        raise InputError('Give at least one named run, as in {"bm25": run}.')
    for name, run in (runs := dict(runs)).items():
        require_run(run, f"The run {name}")
    scores = np.empty((len(chosen), len(runs), len(grid), len(qrels.topics)))
    result = CrossValidation(technique, runs, chosen, qrels.topics, scores, folds, seed)
    measured = max(measure.k for measure in chosen) if all(m.k for m in chosen) else None
    for r, (name, run) in enumerate(tracked(runs.items(), len(runs), "Cross-validating")):
        first, *others = at_weights(technique, run, grid, measured)
        scores[:, r, 0] = evaluate(first, qrels, chosen, name)[list(map(repr, chosen))].T
        for g, reranked in enumerate(others, 1):
            scores[:, r, g] = [measure(reranked, qrels) for measure in chosen]
    return result
