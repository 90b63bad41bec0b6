"""The experiment of Kharazmi et al. (2016), section 3, on any runs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

import rmcore as rm
from rmcore.additivity.audit import Scores
from rmcore.additivity.diversifier import Diversifier

MEASURES = ("α-nDCG@20", "ERR-IA@20")
DROPPED = 0.25
CONTROL = "Control: no novelty term"


def explicit(source: str, aspects: rm.Aspects) -> dict[str, Diversifier]:
    return {
        f"xQuAD ({source})": rm.XQuAD(aspects),
        f"xQuADRel ({source})": rm.XQuADRel(aspects),
        f"IA-Select ({source})": rm.IASelect(aspects),
    }


def implicit(content: rm.Aspects) -> dict[str, Diversifier]:
    return {"MMR": rm.MMR(content), "MPT": rm.MPT(content), "FLA": rm.FLA(content)}


def scores_of(runs: Mapping[str, rm.Run], qrels: rm.Qrels, measure: str) -> pd.DataFrame:
    """A row for each topic and a column for each run."""
    score = rm.Measure.parse(measure)
    return pd.DataFrame({name: score(run, qrels) for name, run in runs.items()}, qrels.topics)


def _kept(scores: Scores, groups: Mapping[str, str] | None = None) -> pd.Index:
    """The runs that an audit keeps once it has dropped the weakest."""
    return rm.audit(scores, {"": scores}, drop_weakest=DROPPED, groups=groups).baselines.index


def without_weakest(runs: Mapping[str, rm.Run], qrels: rm.Qrels) -> dict[str, rm.Run]:
    kept = _kept(scores_of(runs, qrels, MEASURES[0]))
    return {name: run for name, run in runs.items() if name in kept}


@dataclass(frozen=True, eq=False)
class Experiment:
    """Baselines, and techniques cross-validated on them.

    With `years`, each topic's year, a run counts once for each year, and the weakest quarter of
    these run-years is left out. `within_years` drops runs and draws levels within each year.
    """

    runs: Mapping[str, rm.Run]
    qrels: rm.Qrels
    tuned: dict[str, rm.CrossValidation]
    years: pd.Series | None = None
    within_years: bool = False
    whole: Experiment | None = None  # The study that this is a part of, whose oracle it can share.

    @classmethod
    def of(
        cls,
        techniques: Mapping[str, Diversifier],
        runs: Mapping[str, rm.Run],
        qrels: rm.Qrels,
        years: pd.Series | None = None,
    ) -> Experiment:
        tuned = {
            name: rm.cross_validate(technique, runs, qrels, MEASURES)
            for name, technique in techniques.items()
        }
        return cls(runs, qrels, tuned, years)

    def on(self, topics: Iterable[str]) -> Experiment:
        """The study, tuning and levels included, had there been only these topics."""
        tuned = {name: one.on(topics) for name, one in self.tuned.items()}
        return replace(self, tuned=tuned, whole=self)

    def by_year(self) -> Experiment:
        return replace(self, within_years=True, whole=self)

    def in_groups(self, size: int) -> list[Experiment]:
        """The study on each of as many random, disjoint groups of topics as there is room for."""
        topics = np.random.default_rng(0).permutation(self.qrels.topics)
        return [self.on(group) for group in topics[: len(topics) // size * size].reshape(-1, size)]

    def audit(self, measure: str = MEASURES[0], per_run: bool = False) -> rm.Audit:
        """The audit of the held-out scores."""
        after = {name: one.held_out(measure, per_run) for name, one in self.tuned.items()}
        return self.audit_of(after, measure)

    def audit_of(self, after: Mapping[str, pd.DataFrame], measure: str = MEASURES[0]) -> rm.Audit:
        """The audit of any techniques' (topics, runs) scores."""
        tables = {name: self._baselines_of(table) for name, table in after.items()}
        before = self._baselines_of(self.before(measure))
        return rm.audit(before, tables, measure, groups=self._groups(before))

    def with_control(self, technique: str) -> rm.Audit:
        """The audit of an xQuAD beside the same xQuAD without its novelty term."""
        tuned = self.tuned[technique]
        assert isinstance(tuned.technique, rm.XQuAD)
        control = rm.cross_validate(replace(tuned.technique, stop=0), self.runs, self.qrels)
        return self.audit_of({technique: tuned.held_out(), CONTROL: control.held_out()})

    @cached_property
    def audits(self) -> list[rm.Audit]:
        """The paper's audit, on each of its two measures."""
        return [self.audit(measure) for measure in MEASURES]

    @cached_property
    def oracle(self) -> dict[str, pd.Series]:
        """The oracle's α-nDCG by topic, for each baseline."""
        return self._baselines_of((self.whole or self)._oracle_scores.loc[self._topics])

    def weights(self) -> pd.Series:
        """Each technique's λ, averaged over the folds' choices."""
        return pd.Series({name: one.diversity().mean().mean() for name, one in self.tuned.items()})

    def before(self, measure: str = MEASURES[0]) -> pd.DataFrame:
        return scores_of(self.runs, self.qrels, measure).loc[self._topics]

    @cached_property
    def _oracle_scores(self) -> pd.DataFrame:
        best = {name: rm.oracle(run, self.qrels, n=20) for name, run in self.runs.items()}
        return scores_of(best, self.qrels, MEASURES[0])

    @property
    def _topics(self) -> np.ndarray:
        return next(iter(self.tuned.values())).topics

    @cached_property
    def _kept_run_years(self) -> pd.Index:
        scores = self._run_years(self.before())
        return _kept(scores, self._groups(scores))

    def _baselines_of(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        if self.years is None:
            return {run: table[run] for run in table}
        scores = self._run_years(table)
        return {name: scores[name] for name in self._kept_run_years}

    def _run_years(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        parts = table.groupby(self.years)
        return {f"{run} {year}": part[run] for year, part in parts for run in part}

    def _groups(self, run_years: Iterable[str]) -> dict[str, str] | None:
        return {name: name.split()[-1] for name in run_years} if self.within_years else None
