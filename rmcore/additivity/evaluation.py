"""A run's score on each topic, by measures named as in papers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from rmcore import metrics
from rmcore._fast.hits import Hits, find_hits
from rmcore._support import ids
from rmcore._support.wording import LABELS, some
from rmcore.additivity import subtopics
from rmcore.data.qrels import Qrels, require_qrels
from rmcore.errors import InputError, note, require_each
from rmcore.run import Run, in_rank_order, require_run

_NAME = re.compile(r"(ndcg|map|p|alpha-ndcg|err-ia)(?:@0*([1-9][0-9]{0,8}))?")
_ideals: WeakKeyDictionary[Qrels, dict[Measure, np.ndarray]] = WeakKeyDictionary()


@dataclass(frozen=True, repr=False)
class Measure:
    """A measure and its cut-off. Calling it gives a score for each of `qrels.topics`, with none
    of the checks and notes of `evaluate`, which suits a loop over many runs.

    >>> Measure.parse("Alpha-nDCG@20")
    alpha-ndcg@20
    """

    kind: str
    k: int = 0  # 0 takes the whole list.

    @classmethod
    def parse(cls, name: str | Measure) -> Measure:
        found = _NAME.fullmatch(str(name).strip().lower().replace("α", "alpha"))
        if not found or not (found[2] or found[1] in ("ndcg", "map")):
            raise InputError(
                f"Unknown measure {name!r}. Use ndcg@10, map, p@30, alpha-ndcg@20 or err-ia@20, "
                "with any cut-off of 1 or more."
            )
        return cls(found[1], int(found[2] or 0))

    @property
    def needs_subtopics(self) -> bool:
        return self.kind in ("alpha-ndcg", "err-ia")

    @property
    def label(self) -> str:
        """The name as papers print it."""
        return repr(self).replace(self.kind, LABELS[self.kind])

    def ordered(self, run: Run) -> Run:
        """The run in the order that this measure's official tool gives to its file."""
        return in_rank_order(run) if self.needs_subtopics else run

    def __call__(self, run: Run, qrels: Qrels) -> np.ndarray:
        hits = judged_hits(self.ordered(run), qrels, self.k)
        match self.kind:
            case "ndcg":
                return metrics.ndcg(hits, self._ideal(qrels))
            case "map":
                return metrics.average_precision(hits)
            case "p":
                return metrics.precision(hits, self.k)
            case "alpha-ndcg":
                return subtopics.alpha_ndcg(hits, qrels, self._ideal(qrels))
            case "err-ia":
                return subtopics.err_ia(hits, qrels, self.k)
        raise InputError(f"Unknown measure {self.kind!r}. Make one with Measure.parse(name).")

    def _ideal(self, qrels: Qrels) -> np.ndarray:
        known = _ideals.setdefault(qrels, {})
        if self not in known:
            known[self] = (
                subtopics.ideal_alpha_dcg(qrels, self.k)
                if self.needs_subtopics
                else metrics.ideal_dcg(qrels.gains, self.k)
            )
        return known[self]

    def __repr__(self) -> str:
        return f"{self.kind}@{self.k}" if self.k else self.kind


def judged_hits(run: Run, qrels: Qrels, k: int | None = None) -> Hits:
    """The hits in the top `k` of a run, matched to the judgments by id."""
    rows, columns = qrels.topic_positions(run.users), qrels.document_positions(run.items)
    return find_hits(run, qrels.gains, k, rows, columns)


def parse_measures(names: str | Measure | Iterable[str | Measure]) -> list[Measure]:
    listed = require_each("A measure", names, str | Measure, 'a name such as "ndcg@10"')
    return [Measure.parse(name) for name in listed]


def evaluate(
    run: Run,
    qrels: Qrels,
    measures: str | Measure | Iterable[str | Measure],
    name: str = "The run",
    topics: np.ndarray | None = None,
) -> pd.DataFrame:
    """A row for each judged topic and a column for each measure.

    The measures are `ndcg@k`, `map` and `p@k` as in trec_eval, and `alpha-ndcg@k` and `err-ia@k`
    as in ndeval. A judged topic that the run lacks scores 0, and a topic without judgments is
    left out. Notes say so, calling the run `name`. `topics` keeps only some judged topics.

    >>> qrels = Qrels.from_arrays(["q1", "q1", "q2"], ["a", "c", "b"])
    >>> ranked, scores = np.array([[0, 1], [0, 1]]), np.array([[2.0, 1.0], [2.0, 1.0]])
    >>> run = Run.from_padded(np.array(["q1", "q2"]), np.array(["a", "b"]), ranked, scores)
    >>> evaluate(run, qrels, ["map", "ndcg@10"]).mean().round(3).to_dict()
    {'map': 0.5, 'ndcg@10': 0.622}
    """
    require_run(run)
    require_qrels(qrels)
    chosen = parse_measures(measures)
    wanted = np.arange(len(qrels.topics))
    if topics is not None:
        wanted = np.intersect1d(wanted, qrels.topic_positions(np.array(ids.listed(topics), object)))
    _check_ids(run, qrels, name, wanted)
    if any(measure.needs_subtopics for measure in chosen) and qrels.covers.shape[1] == 1:
        note("No topic has two subtopics, so alpha-ndcg and err-ia do not measure diversity here.")
    scores = {repr(measure): measure(run, qrels)[wanted] for measure in chosen}
    return pd.DataFrame(scores, pd.Index(qrels.topics[wanted], name="topic"))


def _check_ids(run: Run, qrels: Qrels, name: str, wanted: np.ndarray) -> None:
    rows, filled = qrels.topic_positions(run.users), run.lengths > 0
    if (rows < 0).all():
        raise InputError(
            f"{name} shares no topic with the judgments: it has {some(run.users)}, and they have "
            f"{some(qrels.topics)}. Check that the two belong together and spell ids alike."
        )
    if not len(wanted):
        raise InputError(f"{name}: no topic to measure is among the judged {some(qrels.topics)}.")
    if len(missing := wanted[~np.isin(wanted, rows[filled])]):
        note(
            f"{name} lacks {len(missing):,} of the {len(wanted):,} judged topics, "
            f"which score 0: {some(qrels.topics[missing])}."
        )
    if (unjudged := filled & (rows < 0)).any():
        note(f"Topics with no judgments are left out: {some(run.users[unjudged])}.")
    if filled.any() and (qrels.document_positions(run.items) < 0).all():
        note(
            f"{name} has no judged document: it has {some(run.items, 2)}, and the judgments "
            f"have {some(qrels.documents, 2)}. Check that they spell ids alike."
        )
