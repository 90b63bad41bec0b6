"""Recommendations and TREC runs share their measures, their results and their comparison."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from literal import random_ratings, ratings_of
from scipy import stats

import rmcore as rm
from rmcore.report.sweep_figures import measures_figure

RATINGS = ratings_of(random_ratings(21, 120, 50, 0.5))
SPLIT = rm.split(RATINGS)
QRELS = rm.Qrels.from_frame(SPLIT.test.to_frame())
OFFICIAL = {"ndcg": "ndcg_cut_5", "map": "map_cut_5", "p": "P_5", "recall": "recall_5"}
OFFICIAL |= {"mrr": "recip_rank", "hit": "success_5"}


def lists(model=None, n=10, **options):
    return (model or rm.RM2()).fit(SPLIT.train).recommend(n, SPLIT.users, **options)


def official(judged, run, level):
    def nested(frame, column, kind):
        table = frame.astype({"user": str, "item": str}).groupby("user")
        return {u: dict(zip(t["item"], map(kind, t[column]), strict=True)) for u, t in table}

    tool = pytrec_eval.RelevanceEvaluator(
        nested(judged, "rating", int), {*OFFICIAL.values()}, level
    )
    scores = tool.evaluate(nested(run.top(5).to_frame().eval("rank = -rank"), "rank", float))
    return pd.DataFrame(scores).T.rename(index=int).sort_index()[[*OFFICIAL.values()]]


@pytest.mark.parametrize("level", [1, 2, 4])
def test_a_run_on_judgments_equals_trec_eval_at_each_level(level):
    ours = rm.evaluate(lists(), QRELS, [f"{name}@5" for name in OFFICIAL], level=level)
    np.testing.assert_allclose(ours, official(SPLIT.test.to_frame(), lists(), level), atol=1e-12)


@pytest.mark.parametrize("threshold", [1, 4])
def test_lists_on_a_split_equal_trec_eval(threshold):
    judged = SPLIT.test.to_frame().eval("rating = rating * (rating >= @threshold)")
    ours = rm.quality(lists(), SPLIT, 5, threshold, OFFICIAL).per_user
    np.testing.assert_allclose(ours, official(judged, lists(), 1), atol=1e-12)


def test_coverage_is_of_the_catalogue_or_of_the_judged_documents():
    frame = lists().to_frame()
    result = rm.quality(lists(), SPLIT, 3, measures=["coverage", "coverage@1", "Recall@10"])
    assert result["coverage@3"] == frame.query("rank <= 3")["item"].nunique() / 50
    assert result["coverage@1"] == frame.query("rank == 1")["item"].nunique() / 50
    assert result["recall@10"] == rm.quality(lists(), SPLIT, measures="recall")["recall"]
    judged = rm.Qrels.from_arrays([0, 0, 0], [frame["item"][0], "x", "y"])
    with pytest.warns(rm.Note):
        assert rm.quality(lists(), judged, 1, measures="coverage")["coverage"] == 1 / 3


def test_an_unjudged_document_keeps_its_rank_under_a_short_cutoff():
    run = rm.Run.from_frame(pd.DataFrame({"topic": 1, "document": ["x", "a"], "rank": [1, 2]}))
    judged = rm.Qrels.from_arrays([1, 1], ["a", "b"])
    result = rm.quality(run, judged, measures=["coverage@1", "coverage@2"])
    assert result.means() == {"coverage@1": 0, "coverage@2": 0.5}


def test_trec_results_are_compared_like_any_others():
    runs = {"rm2": lists(), "pop": lists(rm.Popularity())}
    results = {name: rm.evaluate(run, QRELS, ["map", "mrr@3"]) for name, run in runs.items()}
    test = rm.compare(results).tests.set_index(["measure", "system"]).loc["mrr@3", "pop"]
    expected = stats.ttest_rel(results["pop"]["mrr@3"], results["rm2"]["mrr@3"])
    assert test["p"] == pytest.approx(expected.pvalue)
    with pytest.raises(rm.InputError, match="differ in their threshold: any grade above 0"):
        rm.compare(results | {"x": rm.evaluate(lists(), QRELS, ["map", "mrr@3"], level=2)})


UNLIKE = {
    "cut-off: 10 against 5": lambda: rm.quality(lists(), SPLIT, 5),
    "threshold: 3 against 4": lambda: rm.quality(lists(), SPLIT, threshold=4),
    "split": lambda: rm.quality(lists(), rm.split(RATINGS, seed=1)),
    "measures": lambda: rm.quality(lists(), SPLIT, measures="ndcg"),
    "candidates: all items against 40": lambda: rm.quality(
        lists(n=20, candidates=range(40)).top(10), SPLIT
    ),
}


@pytest.mark.filterwarnings("ignore::rmcore.Note")
@pytest.mark.parametrize("difference", UNLIKE)
def test_unlike_results_are_refused(difference):
    with pytest.raises(rm.InputError, match=f"a and b differ in their {difference}"):
        rm.compare({"a": rm.quality(lists(), SPLIT), "b": UNLIKE[difference]()})


def test_the_table_has_systems_by_measures_with_the_best_in_bold_and_marks():
    scores = {"base": [0.2, 0.3, 0.4], "up": [0.5, 0.61, 0.7], "same": [0.3, 0.2, 0.4]}
    results = {name: pd.DataFrame({"map": s, "p@5": s[::-1]}) for name, s in scores.items()}
    results["up"]["p@5"] = [0.1, 0.01, -0.1]
    assert rm.compare(results).to_markdown().splitlines() == [
        "| System | MAP | P@5 |",
        "| :-- | --: | --: |",
        "| base | 0.3000 | **0.3000** |",
        "| up | ▲**0.6033** | ▼0.0033 |",
        "| same | 0.3000 | **0.3000** |",
    ]
    assert r"up & $\uparrow$\textbf{0.6033} & $\downarrow$0.0033" in rm.compare(results).to_latex()


def test_quality_notes_training_items_and_short_lists_and_nothing_else():
    with pytest.warns(rm.Note, match=r"fewer than 10 items for \d+ of"):
        rm.quality(lists(n=3), SPLIT)
    seen = rm.Run.from_frame(SPLIT.train.to_frame().assign(rank=1).groupby("user").head(1))
    with pytest.warns(rm.Note, match="has 120 entries that their user rated in training"):
        rm.quality(seen, SPLIT, 1)
    with warnings.catch_warnings(action="error"):
        rm.quality(lists(rm.Popularity(), 50), SPLIT, 50)


def test_signs_of_a_wrong_experiment_are_noted():
    renamed = lists().to_frame().assign(user=lambda t: t["user"].replace(7, "007"))
    axes = {"neighbours": rm.Axis((2, 4), 2, 4)}
    for slip, message in [
        (lambda: rm.quality(rm.RM2().fit(RATINGS).recommend(), SPLIT), "no test item at all"),
        (lambda: rm.quality(rm.Run.from_frame(renamed), SPLIT), "not in the split.*007"),
        (lambda: rm.evaluate(lists(), QRELS, "map", level=9), "Nothing reaches 9"),
        (lambda: rm.tune(rm.RM2(), axes, SPLIT.train, validation=SPLIT), "not your test set"),
    ]:
        with pytest.warns(rm.Note) as notes:
            slip()
        assert any(re.search(message, str(each.message)) for each in notes)


def test_a_sweeps_figure_has_its_own_cutoff():
    figure = measures_figure(rm.sweep(SPLIT, smoothers=rm.Additive(1), n=3))
    assert figure.axes[0].get_title() == "Accuracy (nDCG@3)"


@pytest.mark.parametrize("candidates", ["all", "test-items"])
def test_tuning_takes_any_measure_validation_and_protocol(candidates):
    inner = [fold.sample(9) for fold in rm.folds(SPLIT.train, 2)]
    options = {"measure": "coverage@3", "validation": inner, "candidates": candidates}
    tuning = rm.tune(rm.RM2(), {"neighbours": rm.Axis((2, 40), 2, 40)}, SPLIT.train, **options)

    def value(k, fold):
        among = fold.candidates if candidates == "test-items" else None
        run = rm.RM2(neighbours=k).fit(fold.train).recommend(3, fold.users, among)
        return len(set(run.ranked)) / 50

    expected = {k: np.mean([value(k, fold) for fold in inner]) for k in (2, 40)}
    assert tuning.trials["coverage@3"].tolist() == pytest.approx([*expected.values()])
    assert tuning.best == {"neighbours": max(expected, key=expected.get)}
    assert f"coverage@3, candidates='{candidates}'" in repr(tuning)


@pytest.mark.filterwarnings("ignore::rmcore.Note")
@pytest.mark.parametrize(("users", "items"), [(200, 150), (100, 1500)])
def test_equal_systems_differ_in_gini_and_coverage_about_one_time_in_twenty(users, items):
    random, trials = np.random.default_rng(0), 300
    judged = rm.Qrels.from_arrays(np.arange(items) % users, np.arange(items))
    taste = np.log(1 / np.arange(1, items + 1)) + random.normal(size=(users, items))

    def result():
        ranked = np.argpartition(-(taste + random.gumbel(size=taste.shape)), 5)[:, :5]
        run = rm.Run.from_padded(np.arange(users), np.arange(items), ranked, ranked)
        return rm.quality(run, judged, 5, measures=["gini", "coverage"])

    tests = pd.concat(
        rm.compare({"a": result(), "b": result()}, resamples=199, seed=seed).tests
        for seed in range(trials)
    )
    false_alarms = (tests.query("system == 'b'").set_index("measure")["p"] < 0.05).groupby(level=0)
    assert false_alarms.mean().between(0.02, 0.085).all(), false_alarms.mean()
