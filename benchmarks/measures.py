"""The measures against pytrec_eval and pyndeval, on 6,000 lists of 100.

Each tool starts from its own form of the data. "Judgments ready" leaves out their preparation,
as when many runs are scored in turn; every run still has its ids looked up afresh.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyndeval
import pytrec_eval

from benchmarks.timing import Race
from rmcore.data.trec import Qrels, read_qrels, read_run, write_run
from rmcore.evaluation.evaluator import evaluate
from rmcore.run import Run, unchecked_run

LISTS, DEPTH, ITEMS, JUDGED, GENRES = 6_000, 100, 3_700, 30, 18
TREC_EVAL = {"map": "map", "p@30": "P_30", "ndcg@10": "ndcg_cut_10"}
NDEVAL = {"alpha-ndcg@20": "alpha-nDCG@20", "err-ia@20": "ERR-IA@20"}


def races() -> Iterator[Race]:
    run, judged, by_genre = _data()
    yield from _trec_eval_races(run, judged)
    yield from _ndeval_races(run.top(20), by_genre)  # ndeval looks no deeper.


def _trec_eval_races(run: Run, judged: pd.DataFrame) -> Iterator[Race]:
    with TemporaryDirectory() as folder:
        run_file, qrels_file = Path(folder, "run"), Path(folder, "qrels")
        write_run(run, run_file)
        judged.to_csv(qrels_file, sep=" ", header=False, index=False)

        def parsed() -> tuple[pytrec_eval.RelevanceEvaluator, dict]:
            with qrels_file.open() as judgments, run_file.open() as lines:
                grades = pytrec_eval.parse_qrel(judgments)
                evaluator = pytrec_eval.RelevanceEvaluator(grades, TREC_EVAL.values())
                return evaluator, pytrec_eval.parse_run(lines)

        def theirs_from_files() -> dict:
            evaluator, scores = parsed()
            return evaluator.evaluate(scores)

        (evaluator, scores), qrels = parsed(), read_qrels(qrels_file)
        _require_equal(evaluate(run, qrels, TREC_EVAL), evaluator.evaluate(scores), TREC_EVAL)
        yield Race(
            "MAP, P@30 and nDCG@10, 6,000 lists, judgments ready",
            lambda: evaluate(_afresh(run), qrels, TREC_EVAL),
            {"pytrec_eval": lambda: evaluator.evaluate(scores)},
            target=2,
        )
        yield Race(
            "MAP, P@30 and nDCG@10, 6,000 lists, from files",
            lambda: evaluate(read_run(run_file), read_qrels(qrels_file), TREC_EVAL),
            {"pytrec_eval": theirs_from_files},
            target=2,
        )


def _ndeval_races(run: Run, judged: pd.DataFrame) -> Iterator[Race]:
    rows = list(judged.itertuples(index=False, name=None))
    scores = [(user, item, score) for user, item, _, score in run.rows()]
    qrels, evaluator = Qrels.from_frame(judged), pyndeval.RelevanceEvaluator(rows, NDEVAL.values())
    _require_equal(evaluate(run, qrels, NDEVAL), evaluator.evaluate(scores), NDEVAL)
    yield Race(
        "α-nDCG@20 and ERR-IA@20, 6,000 lists, judgments ready",
        lambda: evaluate(_afresh(run), qrels, NDEVAL),
        {"pyndeval": lambda: evaluator.evaluate(scores)},
        target=2,
    )
    yield Race(
        "α-nDCG@20 and ERR-IA@20, 6,000 lists, with the ideal lists",
        lambda: evaluate(run, Qrels.from_frame(judged), NDEVAL),
        {"pyndeval": lambda: pyndeval.ndeval(rows, scores, NDEVAL.values())},
        target=2,
    )


def _data() -> tuple[Run, pd.DataFrame, pd.DataFrame]:
    """A run and judgments of the size of MovieLens 1M, without and with genres as subtopics."""
    rng = np.random.default_rng(0)
    users, items = (np.arange(count).astype(str).astype(object) for count in (LISTS, ITEMS))
    pools = np.array([rng.choice(ITEMS, 3 * DEPTH, replace=False) for _ in users])
    scores = np.sort(rng.random((LISTS, DEPTH)), axis=1)[:, ::-1] - np.arange(DEPTH)
    run = Run.from_padded(users, items, pools[:, :DEPTH], scores)
    chosen = rng.permuted(pools, axis=1)[:, :JUDGED].ravel()
    columns = {"topic": users.repeat(JUDGED), "subtopic": "0", "document": items[chosen]}
    judged = pd.DataFrame(columns).assign(grade=rng.integers(0, 4, len(chosen)))
    rows, genres = np.nonzero((rng.random((ITEMS, GENRES)) < 0.1)[chosen])
    return run, judged, judged.iloc[rows].assign(subtopic=genres.astype(str))


def _afresh(run: Run) -> Run:
    """The run with ids that must be matched again. Checking a new run is no part of the race."""
    return unchecked_run(run.users.copy(), run.items.copy(), run.starts, run.ranked, run.scores)


def _require_equal(ours: pd.DataFrame, theirs: dict, names: dict[str, str]) -> None:
    expected = pd.DataFrame.from_dict(theirs, orient="index").loc[ours.index, list(names.values())]
    np.testing.assert_allclose(ours, expected, atol=1e-9)
