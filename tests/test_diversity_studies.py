"""The study code behind the two audits of diversification."""

import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import rmcore as rm
from studies.diversity import claims, movielens_pool, web_pool, web_simulation
from studies.diversity.experiment import (
    CONTROL,
    MEASURES,
    Experiment,
    explicit,
    implicit,
    without_weakest,
)

DATA = Path(__file__).parents[2] / "shared" / "data"

TOPICS, DOCUMENTS = np.arange(30), np.array([f"d{d:02}" for d in range(40)])
YEARS = pd.Series(2009 + TOPICS // 10, TOPICS)
random = np.random.default_rng(0)
COVERS = random.random((30, 40, 3)) < 0.15
COVERS[:15, :, 2] = False
topic, document, subtopic = np.nonzero(COVERS)
QRELS = rm.Qrels.from_arrays(topic, DOCUMENTS[document], subtopics=subtopic)


def noisy_run(noise):
    scores = COVERS.sum(axis=2) + noise * random.normal(size=(30, 40))
    ranked = np.argsort(-scores, axis=1)
    return rm.Run.from_padded(TOPICS, DOCUMENTS, ranked, np.take_along_axis(scores, ranked, 1))


RUNS = {f"noise {noise}": noisy_run(noise) for noise in (0.5, 1, 2, 50)}
DETECTOR = web_simulation.Detector.of(RUNS, QRELS)


@pytest.fixture(scope="module")
def study():
    good, poor = DETECTOR.aspects(0.95), DETECTOR.aspects(0.55)
    techniques = explicit("good", good) | explicit("poor", poor) | implicit(poor)
    return Experiment.of(techniques, RUNS, QRELS, YEARS)


def test_a_run_counts_once_a_year_and_both_measures_keep_the_same_runs(study):
    first, second = study.audits
    assert len(first.baselines) == 9 and set(first.baselines.index) == set(second.baselines.index)
    scores = rm.evaluate(RUNS["noise 1"], QRELS, "err-ia@20").iloc[10:20, 0]
    assert second.baselines.score["noise 1 2010"] == pytest.approx(scores.mean())
    assert set(first.runs.topics) == {10}


def test_within_years_every_year_has_a_weak_and_a_strong_run(study):
    table = pd.crosstab(*study.by_year().audit().baselines[["group", "level"]].T.to_numpy())
    assert table.sum(axis=1).tolist() == [3, 3, 3] and table[["weak", "strong"]].all(axis=None)


def test_the_weakest_quarter_goes():
    assert list(without_weakest(RUNS, QRELS)) == ["noise 0.5", "noise 1", "noise 2"]


def test_groups_of_topics_are_disjoint_and_full():
    groups = Experiment.of(implicit(DETECTOR.truth), RUNS, QRELS).in_groups(7)
    topics = [group.before().index.tolist() for group in groups]
    assert list(map(len, topics)) == [7] * 4 and len(set(sum(topics, []))) == 28
    assert groups[0].oracle["noise 1"].index.tolist() == topics[0]


def test_with_true_coverage_novelty_beats_the_control():
    audit = Experiment.of(explicit("true", DETECTOR.truth), RUNS, QRELS).with_control(
        "xQuADRel (true)"
    )
    gains = audit.runs.groupby("technique").difference.mean()
    assert gains["xQuADRel (true)"] > gains[CONTROL] > 0


def test_verdicts_on_the_oracle_and_the_best_techniques(study):
    assert claims.verdicts([study])["hardest"] == "holds"
    perfect = Experiment.of(explicit("true", DETECTOR.truth), RUNS, QRELS)
    assert not claims.has_headroom(perfect)
    assert claims.has_headroom(Experiment.of(implicit(DETECTOR.aspects(0.55)), RUNS, QRELS))


@pytest.mark.parametrize(("measure", "r"), [(MEASURES[0], -0.69), (MEASURES[1], -0.74)])
def test_the_papers_table_passes_every_test_and_its_opposite_none(measure, r):
    table = claims.published(measure)
    assert round(claims.correlation(table)[0], 2) == r
    for techniques in (claims.ALL, claims.OTHERS):
        assert all(map(all, claims.table_tests(table, techniques).values()))
    level = table.index.get_level_values("level")
    opposite = table.assign(improved=100 * (level == "strong"), degraded=100 * (level == "weak"))
    assert not any(map(any, claims.table_tests(opposite).values()))


@pytest.mark.parametrize("auc", [0.6, 0.8, 0.95, 1])
def test_the_detector_has_the_quality_asked_for(auc):
    real, values = DETECTOR.real, DETECTOR.aspects(auc).values
    truth = DETECTOR.truth.values[real]
    assert truth.sum() == COVERS.sum() and real.sum() == 40 * (15 * 2 + 15 * 3)
    assert roc_auc_score(truth, values[real]) == pytest.approx(auc, abs=0.03)
    assert values[real].mean() == pytest.approx(truth.mean(), abs=0.02) and not values[~real].any()


def test_judgments_and_weights_come_from_liked_films():
    genres = pd.Series({"1": ("Comedy", "War"), "2": ("War",), "3": ("Drama",)})
    rows = [("u", "1", 5), ("u", "2", 3), ("u", "3", 2), ("v", "3", 1)]
    ratings = rm.Ratings.from_frame(pd.DataFrame(rows, columns=["user", "item", "rating"]))
    qrels = movielens_pool.judgments(ratings, genres)
    assert qrels.topics.tolist() == ["u"] and qrels.subtopic_counts.tolist() == [2]
    weights = movielens_pool.genre_aspects(genres, ratings).weights
    np.testing.assert_allclose(weights[:2], [[1 / 3, 0, 2 / 3], [1 / 3] * 3])


def test_each_run_gets_its_own_power():
    ndcg = np.zeros((2, len(movielens_pool.POWERS), 10))
    ndcg[0, 1], ndcg[1, 2], ndcg[1, 1] = 0.3, 0.2, -0.4
    penalties = movielens_pool.Penalties(["a", "b"], ndcg, ndcg)
    assert penalties.tuned().runs.after.tolist() == pytest.approx([0.3, 0.2])
    assert penalties.fixed(ndcg, "nDCG").runs.after.tolist() == pytest.approx([0, 0.2])
    assert penalties.shared_power() == pytest.approx(0.2)


def test_no_learned_ranker_sees_the_judgments_of_the_topic_that_it_scores():
    columns = ["Indri", *web_pool.FEATURES]
    table = pd.DataFrame(random.normal(size=(200, 19)), columns=columns)
    table = table.assign(topic=np.arange(200) // 20, gain=1.0 * (table["title LM"] > 0))
    own = table.topic == 3
    scores = web_pool.ranker_scores(table)
    changed = web_pool.ranker_scores(table.assign(gain=table.gain.mask(own, 1 - table.gain)))
    assert scores.shape == (200, 32) and scores[own].equals(changed[own])
    assert (scores[~own] != changed[~own]).any().sum() == 6


def test_a_pickle_may_hold_arrays_and_nothing_that_runs():
    assert web_pool.ArraysOnly(io.BytesIO(pickle.dumps(np.ones(2), 4))).load().tolist() == [1, 1]
    with pytest.raises(pickle.UnpicklingError, match="builtins.len"):
        web_pool.ArraysOnly(io.BytesIO(pickle.dumps(len))).load()


@pytest.mark.skipif(not (DATA / "trec-web").exists(), reason="needs the TREC Web files")
def test_the_pool_scores_as_its_authors_report(monkeypatch):
    monkeypatch.setenv("RMCORE_DATA", str(DATA))
    judged = web_pool.topics([2009, 2010, 2011, 2012])
    pool = web_pool.pool(judged)
    indri = web_pool.rankers(pool, train=pool.head(300))["Indri"]
    assert len(judged.years) == 198
    assert rm.evaluate(indri, judged.qrels, MEASURES).mean().round(3).tolist() == [0.369, 0.271]
    suggested = web_pool.suggestion_scores()
    assert all(set(suggested[t].index) == set(d) for t, d in pool.groupby("topic").document)
