"""The study code of the part "Beyond the paper", and of the speed page."""

import numpy as np
import pandas as pd
import pytest
from literal import random_ratings, ratings_of

import rmcore as rm
from studies import speed
from studies.beyond.tuned_models import GRIDS, TUNED, TunedModels, accuracy_at

RATINGS = ratings_of(random_ratings(3, 150, 60, 0.4))


def test_every_model_starts_with_the_same_budget():
    sizes = {np.prod([len(axis.values) for axis in axes.values()]) for _, axes in GRIDS.values()}
    assert sizes == {9}


def test_test_ratings_choose_nothing():
    split = rm.split(RATINGS)
    other = rm.Split(split.train, split.test.where(split.test.matrix.data > 3))
    tuned, again = (TunedModels("ml-100k", [each]) for each in (split, other))
    assert tuned.results(TUNED)[0].ndcg != again.results(TUNED)[0].ndcg
    assert tuned.tunings[TUNED][0].trials.equals(again.tunings[TUNED][0].trials)


def test_accuracy_is_read_where_a_frontier_first_reaches_the_level():
    frontier = pd.DataFrame({"gini": [1, 2, 4, 2], "ndcg": [0.5, 0.4, 0.2, 0.0]})
    assert accuracy_at(frontier, "gini", 3) == pytest.approx(0.3)
    assert accuracy_at(frontier, "gini", 0.5) == 0.5
    assert np.isnan(accuracy_at(frontier, "gini", 5))


def test_a_missed_speed_target_is_shown_as_missed(monkeypatch):
    race = {"ours": 1.0, "peer": "p", "theirs": 3.0}
    rows = [race | {"work": "a", "target": 2}, race | {"work": "b", "target": 4}]
    rows += [
        {"work": f"under {limit}", "value": 2.0, "unit": "s", "limit": limit}
        for limit in (1, 3, None)
    ]
    monkeypatch.setattr(speed, "results", lambda: {"part": rows})
    assert speed.races("part")["Target"].tolist() == ["2×", "4×, missed"]
    assert speed.readings("part")["Target"].str.contains("missed").tolist() == [True, False, False]
