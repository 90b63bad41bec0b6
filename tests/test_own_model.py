"""The public contract: what a reader's model must give, and what it then gets."""

from dataclasses import dataclass

import literal
import numpy as np
import pytest
from literal import assert_lists, random_ratings, ratings_of
from scipy import sparse

import rmcore as rm

R = random_ratings(15, 150, 30, 0.4)
R = R[R.any(axis=1)]


@dataclass
class RatedTogether(rm.Recommender):
    power: float = 1

    def learn(self, ratings):
        return (ratings.matrix.T @ ratings.matrix).power(self.power)

    def score(self, learnt, profiles, rows):
        return profiles @ learnt


class Gives(rm.Recommender):
    """No dataclass, and scores from any function."""

    def __init__(self, scores):
        self.scores = scores

    def learn(self, ratings):
        return None

    def score(self, learnt, profiles, rows):
        return self.scores(rows)


def expected_lists(scores, among=slice(None), n=5):
    lists = {}
    for user, row in enumerate(scores):
        open_to = np.flatnonzero((R[user] == 0) & ~np.isnan(row))
        items = literal.best(row, np.intersect1d(open_to, np.arange(30)[among]), n)
        lists[user] = (items, row[items])
    return lists


@pytest.mark.parametrize("penalty", [0, 0.5])
def test_it_gets_masking_candidates_and_the_penalty(penalty):
    scores = R @ (R.T @ R) ** 2 / literal.floored_popularity(R) ** penalty
    made = RatedTogether(2, penalty=penalty).fit(ratings_of(R))
    for model in (made, RatedTogether().fit(ratings_of(R)).vary(power=2).penalised(penalty)):
        run = model.recommend(5, candidates=range(0, 30, 2))
        assert_lists(run, expected_lists(scores, slice(0, 30, 2)))


def test_it_serves_a_new_user():
    model, own = RatedTogether().fit(ratings_of(R)), np.flatnonzero(R[3])
    new = model.recommend_new(dict(zip(own, R[3, own], strict=True)))
    assert new.ranked.tolist() == model.recommend(users=[3]).ranked.tolist()


def test_it_can_be_tuned_and_compared():
    split = rm.split(ratings_of(R))
    tuning = rm.tune(RatedTogether(), {"power": rm.Axis((1, 2), 1, 2)}, split.train)
    assert tuning.trials["ndcg"].nunique() == 2 and tuning.model.power == tuning.best["power"]
    models = {"mine": tuning.model, "rm2": rm.RM2().fit(split.train)}
    results = {name: rm.quality(model.recommend(), split) for name, model in models.items()}
    tests = rm.compare(results, resamples=9).tests.set_index(["measure", "system"])
    assert tests.loc[("ndcg", "mine"), "value"] == results["mine"].ndcg > 0


SCORES = np.random.default_rng(0).choice([-np.inf, -1, 0, 0, 2, 2, np.inf, np.nan], R.shape)


@pytest.mark.parametrize(
    "form", [np.asfortranarray, np.float32, sparse.csr_array, np.ndarray.tolist]
)
@pytest.mark.parametrize("n", [2, 25])
def test_scores_may_take_any_form_and_ties_go_to_the_lower_id(form, n):
    run = Gives(lambda rows: form(SCORES[rows])).fit(ratings_of(R)).recommend(n)
    for user, row in enumerate(SCORES):
        open_to = np.flatnonzero((R[user] == 0) & ~np.isnan(row))
        expected = open_to[np.argsort(-row[open_to], kind="stable")][:n]
        assert run.ranked[run.owners == user].tolist() == expected.tolist()


def test_one_row_of_scores_serves_all_users_and_is_left_alone():
    row = np.arange(30.0)
    run = Gives(lambda rows: row).fit(ratings_of(R)).recommend(5)
    assert_lists(run, expected_lists(np.tile(np.arange(30.0), (len(R), 1))))
    assert row.tolist() == list(range(30))


def test_learn_cannot_spoil_the_callers_ratings():
    class Binary(RatedTogether):
        def learn(self, ratings):
            ratings.matrix.data[:] = 1
            return super().learn(ratings)

    Binary().fit(ratings := ratings_of(R)).vary(power=2)
    assert (ratings.matrix.toarray() == R).all()


def test_mistakes_are_named():
    class Mute(rm.Recommender):
        def learn(self, ratings):
            return None

    class Hoards(Mute):
        def learn(self, ratings):
            self.counts = ratings.item_counts

    logs = Gives(lambda rows: -np.arange(1.0, 31)).fit(ratings_of(R))
    for mistake, message in [
        (lambda: Mute().fit(ratings_of(R)).recommend(), "needs a method score"),
        (lambda: Hoards().fit(ratings_of(R)), "Return what is learnt"),
        (lambda: Gives(lambda rows: rows[:, None]).fit(ratings_of(R)).recommend(), "in the shape"),
        (lambda: Gives(lambda rows: None).fit(ratings_of(R)).recommend(), "must return numbers"),
        (lambda: logs.penalised(1).recommend(), "return their exponential"),
        (lambda: RatedTogether(penalty=9), "penalty must"),
    ]:
        with pytest.raises(rm.InputError, match=message):
            mistake()
