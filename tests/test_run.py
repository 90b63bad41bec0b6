"""A Run is valid from the moment it exists, and keeps the order that is measured."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from literal import random_ratings, ratings_of

import rmcore as rm

USERS, ITEMS = np.array(["u", "v"]), np.array(["a", "b", "c"])


def made(**changes):
    arrays = {"users": USERS, "items": ITEMS, "starts": [0, 2, 3], "ranked": [0, 1, 0]}
    return rm.Run(**arrays | {"scores": [2, 1, 1]} | changes)


def framed(**columns):
    return rm.Run.from_frame(pd.DataFrame(columns))


MISTAKES = {
    "list of u has a twice": lambda: made(ranked=[0, 0, 1]),
    "list of v has b twice": lambda: rm.Run.from_padded(USERS, ITEMS, *[[[0, -1], [1, 1]]] * 2),
    "list of u has 7 twice": lambda: made(items=np.array([7, "7", 8], object)),
    "list of 1 has x twice": lambda: framed(user=1, item=["x", "x"], score=[2, 1]),
    "u has two lists": lambda: made(users=["u", "u"]),
    "positions among the 3 items": lambda: made(ranked=[0, 3, 0]),
    "positions among": lambda: replace(made(), ranked=np.array([0, -1, 0])),
    "one list for each user": lambda: made(starts=[0, 3]),
    "list for each user": lambda: made(starts=[0, 4, 3]),
    "one score for each entry": lambda: made(scores=[1]),
    "list of v has a score that is not": lambda: made(scores=[2, 1, np.nan]),
    "Every score must": lambda: framed(user=1, item=[1], score=["high"]),
    "Every rank must": lambda: framed(user=1, item=[1, 2], rank=[1, None]),
    "Row 2 of the table has no item": lambda: framed(user=1, item=["a", None], rank=[1, 2]),
    "column rank or score, and this table has user, item": lambda: framed(user=[1], item=[1]),
    "takes a pandas DataFrame": lambda: rm.Run.from_frame({"user": [1]}),
    "both be": lambda: rm.Run.from_padded(USERS, ITEMS, np.array([0, 1]), np.array([0, 1])),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_an_invalid_run_is_refused(message):
    with pytest.raises(rm.InputError, match=message):
        MISTAKES[message]()


def test_a_run_cannot_be_changed_once_it_is_checked():
    run = made(ranked=(ranked := np.array([0, 1, 0], np.int32)))
    ranked[1] = 0
    assert run.ranked.tolist() == [0, 1, 0]
    for each in (run, run.top(1), rm.Popularity().fit(ratings_of(np.eye(3))).recommend()):
        with pytest.raises(ValueError, match="read-only"):
            each.ranked[0] = 1


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 1000), st.sampled_from([[], ["rank"], ["score"]]))
def test_a_table_in_any_order_gives_the_run_back(seed, dropped):
    frame = rm.Popularity().fit(ratings_of(random_ratings(seed, 12, 15))).recommend(6).to_frame()
    again = rm.Run.from_frame(frame.drop(columns=dropped).sample(frac=1, random_state=seed))
    expected = frame.assign(score=-1.0 * frame["rank"]) if dropped == ["score"] else frame
    pd.testing.assert_frame_equal(again.to_frame(), expected)


def test_ranks_decide_before_scores_and_ids_stay_as_they_are():
    run = framed(topic="007", document=["b", "a"], rank=[0, 1], score=[1, 2])
    assert list(run.rows()) == [("007", "b", 1, 1), ("007", "a", 2, 2)]
    assert len(framed(user=[], item=[], score=[]).users) == 0


class Unchanged:
    def rerank(self, run):
        return rm.Run.from_frame(run.to_frame())


@pytest.mark.filterwarnings("ignore::rmcore.Note")
@pytest.mark.parametrize("order", [None, "score", "rank"])
def test_top_and_rerankers_keep_the_order_that_each_measure_reads(tmp_path, order):
    lines = [f"{q} Q0 {d} {rank} 1.0 t\n" for q in "12" for rank, d in enumerate("abcde", 1)]
    (tmp_path / "run").write_text("".join(lines))
    run, measures = rm.read_run(tmp_path / "run", order), ["alpha-ndcg@2", "p@2"]
    qrels = rm.Qrels.from_arrays([1, 1, 2, 2], list("abab"), subtopics=[1, 2, 1, 2])
    expected = {None: [1, 0], "score": [0, 0], "rank": [1, 1]}[order]
    aspects = rm.Aspects.of_items(pd.DataFrame(np.ones(5), list("abcde")))
    same = [run, run.top(3), rm.XQuAD(aspects, 0).rerank(run.top(4), n=3)]
    same.append(rm.MMR(aspects, 0).rerank(run))
    for technique in (rm.MMR(aspects), Unchanged()):
        tuned = rm.cross_validate(technique, {"run": run}, qrels, measures, folds=2)
        assert [tuned.held_out(measure)["run"].mean() for measure in measures] == expected
        same.append(tuned.reranked("run"))
    for each in same:
        assert rm.evaluate(each, qrels, measures).mean().tolist() == expected
