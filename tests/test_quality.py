"""Splits, the three measures, tuning and the comparison table."""

from dataclasses import dataclass

import numpy as np
import pytest
import pytrec_eval
from literal import random_ratings, ratings_of
from scipy import stats

import rmcore as rm
from rmcore.metrics import gini

RATINGS = ratings_of(random_ratings(8, 120, 60, 0.4))
SPLIT = rm.split(RATINGS)


def measured(model, split=SPLIT):
    return rm.quality(model.fit(split.train).recommend(10, split.users, split.candidates), split)


def test_a_split_holds_out_a_fifth_of_each_user():
    assert (SPLIT.train.matrix + SPLIT.test.matrix != RATINGS.matrix).nnz == 0
    assert SPLIT.train.matrix.multiply(SPLIT.test.matrix).nnz == 0
    assert (np.abs(SPLIT.test.user_counts - RATINGS.user_counts / 5) < 1).all()
    assert (rm.split(RATINGS, seed=1).test.matrix != SPLIT.test.matrix).nnz


def test_a_split_by_time_holds_out_the_latest():
    items, user = np.arange(10), np.zeros(10, int)
    ratings = rm.Ratings.from_codes(user[:1], items, user, items, np.ones(10), times=-items)
    assert rm.split(ratings, by_time=True).candidates.tolist() == [0, 1]
    with pytest.raises(rm.InputError, match="timestamps"):
        rm.split(RATINGS, by_time=True)


def test_ndcg_agrees_with_trec_eval():
    result, qrels, run = measured(rm.RM2()), {}, {}
    for user, item, rating in SPLIT.test.to_frame().itertuples(index=False):
        qrels.setdefault(str(user), {})[str(item)] = int(rating) if rating >= 3 else 0
    for user, item, rank, _ in result.lists.rows():
        run.setdefault(str(user), {})[str(item)] = -float(rank)
    theirs = pytrec_eval.RelevanceEvaluator(qrels, {"ndcg_cut.10"}).evaluate(run)
    expected = [theirs[str(user)]["ndcg_cut_10"] for user in result.per_user.index]
    assert 0 < result.ndcg < 1
    np.testing.assert_allclose(result.per_user["ndcg"], expected)


def test_gini_is_eq_17():
    counts = np.random.default_rng(0).integers(0, 9, 50)
    p, j = np.sort(counts) / counts.sum(), np.arange(1, 51)
    assert gini(counts) == pytest.approx(1 - ((2 * j - 50 - 1) * p).sum() / 49)
    assert [gini(np.array(case)) for case in ([3, 3, 3], [0, 7, 0], [0, 0], [4])] == [1, 0, 0, 0]


def test_the_measures_by_hand():
    train = ratings_of(np.array([[5, 0, 0], [4, 2, 0], [1, 0, 0], [0, 3, 0]]))
    test = ratings_of(np.array([[0, 2, 4], [0, 0, 0], [0, 5, 0], [0, 0, 0]]))
    ranked = np.array([[2, -1], [1, 2]])  # User 1 is not tested, and user 2 has no list.
    run = rm.Run.from_padded(np.array([1, 0]), train.items, ranked, -1.0 * ranked)
    result = rm.quality(run, rm.Split(train, test))
    assert result.per_user.to_dict("index") == {
        0: {"ndcg": pytest.approx(1 / np.log2(3)), "msi": 1 + 2},
        2: {"ndcg": 0, "msi": 0},
    }
    assert result.gini == 0.5
    assert result.g_measure == pytest.approx((0.5 / np.log2(3) * 0.5 * 1.5) ** (1 / 3))


@dataclass(eq=False)
class Peaked(rm.Popularity):
    """Popularity, but the worse the further `knob` is from 7."""

    knob: int = 0

    def score(self, learnt, profiles, rows):
        noise = np.random.default_rng(0).random((len(rows), len(learnt)))
        return np.where(noise < abs(self.knob - 7) / 8, 0, learnt)


def test_the_grid_grows_until_the_best_is_inside():
    tuning = rm.tune(Peaked(), {"knob": rm.Axis((1, 3), linear=True)}, RATINGS)
    assert tuning.best == {"knob": 7} and tuning.model.knob == 7
    assert tuning.trials["knob"].tolist() == [1, 3, 5, 7, 9]


def test_the_grid_stops_at_its_limit():
    tuning = rm.tune(Peaked(), {"knob": rm.Axis((1, 2), highest=5)}, RATINGS)
    assert tuning.trials["knob"].tolist() == [1, 2, 4, 5]


def test_a_comparison_agrees_with_scipy_and_corrects_within_a_measure():
    results = {"rm2": measured(rm.RM2(neighbours=5)), "pop": measured(rm.Popularity())}
    results["knn"] = measured(rm.UserKNN(9))
    tests = rm.compare(results, resamples=200).tests.set_index(["measure", "system"])
    for measure in ("ndcg", "msi"):
        theirs = [
            stats.ttest_rel(results[name].per_user[measure], results["rm2"].per_user[measure])
            for name in ("pop", "knn")
        ]
        ours = tests.loc[measure].loc[["pop", "knn"]]
        np.testing.assert_allclose(ours["p_holm"], rm.holm([test.pvalue for test in theirs]))
        np.testing.assert_allclose(ours[["low", "high"]], [t.confidence_interval() for t in theirs])
    less_diverse = tests.loc["gini"].loc["pop"]
    assert less_diverse["difference"] == results["pop"].gini - results["rm2"].gini
    assert less_diverse["low"] < less_diverse["difference"] < less_diverse["high"] < 0


def test_identical_systems_give_p_1_and_folds_count_once():
    result = measured(rm.RM2())
    tests = rm.compare({"a": [result] * 3, "b": [result] * 3}, resamples=50).tests
    assert (tests[["p", "p_holm"]] == 1).all(axis=None) and (tests["difference"] == 0).all()
    assert (tests["n"] == len(SPLIT.users)).all()


def test_the_randomisation_is_seeded():
    results = {"a": measured(rm.RM2(neighbours=5)), "b": measured(rm.UserKNN(9))}
    first, again, other = (rm.compare(results, resamples=50, seed=seed).tests for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


def test_names_stay_text_in_every_table():
    result = measured(rm.RM2())
    comparison = rm.compare({"a": result, "<b>|50%_γ": result}, resamples=9)
    assert r"| \<b\>\|50%\_γ |" in comparison.to_markdown()
    assert r"\textless{}b\textgreater{}\textbar{}50\%\_$\gamma$ &" in comparison.to_latex("ndcg")
    assert "<b>" not in comparison._repr_html_()
