from collections import Counter
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from rmcore.data.trec import Qrels
from studies.microblog.baselines import baselines, learn, signals
from studies.microblog.kernel import fragments, similarity
from studies.microblog.reranker import Reranker, rerank
from studies.microblog.trees import Tree, pair
from studies.microblog.tweets import REAL_RUNS, Year


def random_tree(rng, height):
    children = rng.integers(0, 5) if height else 0
    return Tree("ab"[rng.integers(2)], tuple(random_tree(rng, height - 1) for _ in range(children)))


def rooted(tree):
    """Every fragment that starts at the root, with its nodes and the children that it skips."""
    yield Tree(tree.label), 1, 0
    for count in range(1, len(tree.children) + 1):
        for kept in combinations(range(len(tree.children)), count):
            for parts in product(*(list(rooted(tree.children[child])) for child in kept)):
                children, nodes, gaps = zip(*parts, strict=True)
                skipped = kept[-1] - kept[0] + 1 - count
                yield Tree(tree.label, children), 1 + sum(nodes), skipped + sum(gaps)


def listed(tree, size, gap):
    weights = Counter()
    for fragment, nodes, gaps in rooted(tree):
        weights[fragment] += size ** (nodes / 2) * gap**gaps
    return sum((listed(child, size, gap) for child in tree.children), weights)


@pytest.mark.parametrize("weights", [(1, 1), (0.4, 0.7)])
def test_the_kernel_is_a_brute_force_count_of_common_fragments(weights):
    rng = np.random.default_rng(0)
    trees = [random_tree(rng, height=2) for _ in range(25)]
    trees += [Tree("a", (trees[1],)), Tree("a", (trees[2],)), trees[3], Tree("unseen")]
    lists = [listed(tree, *weights) for tree in trees]
    expected = [[sum(a[key] * b[key] for key in a) for b in lists[1:-1]] for a in lists]
    np.testing.assert_allclose(fragments(trees, trees[1:-1], *weights), expected)


def test_a_count_by_hand():
    a, b, c = map(Tree, "abc")
    # S, a, c, (S a), (S c) and (S a c).
    assert fragments([Tree("S", (a, b, c))], [Tree("S", (a, c))], 1, 1) == 6


def test_the_kernel_is_symmetric_and_positive_semi_definite():
    rng = np.random.default_rng(1)
    trees = [random_tree(rng, height=3) for _ in range(400)]
    gram = similarity(trees, trees)
    np.testing.assert_allclose(gram, gram.T)
    np.testing.assert_allclose(np.diag(gram), 1)
    assert np.linalg.eigvalsh(gram).min() > -1e-9


def test_shared_content_words_mark_their_tag_and_chunk():
    texts = ("the libraries", "the mayor closed a library")
    assert list(map(str, pair(*texts))) == [
        "(ROOT (REL-NP (DT the) (REL-NNS librari)))",
        "(ROOT (NP (DT the) (NN mayor)) (VP (VBD close)) (REL-NP (DT a) (REL-NN librari)))",
    ]
    assert str(pair(*texts, syntax=False)[0]) == "(ROOT (WORD the) (REL-WORD librari))"
    assert pair("library", " ")[1] == Tree("ROOT")


def made_up_year(seed):
    """Ten topics of twelve tweets. Those that hold the query's word are the relevant ones."""
    rng, rows = np.random.default_rng(seed), []
    for topic, place in product(range(10), range(12)):
        query, relevant = f"thing{seed}{topic}", place % 3 == 2
        words = rng.choice(["rain", "bus", "late", "coffee", "the", "saw"], 4).tolist()
        text = " ".join([*words, query if relevant else "nothing"])
        tweet = str(3 * 10**16 + len(rows) * 10**13)
        rows.append((str(topic), tweet, -float(place), query, text, "", relevant))
    table = pd.DataFrame(rows, columns=["topic", "tweet", "ql", "query", "text", "url", "grade"])
    year = Year(table, Qrels.from_arrays(table["topic"], table["tweet"], table.pop("grade")), {})
    return replace(year, real_runs=dict.fromkeys(REAL_RUNS, year.ranking(table["ql"])))


TRAIN, TEST = made_up_year(1), made_up_year(2)
RUN = TEST.real_runs["QL"]


@pytest.mark.parametrize("syntax", [True, False])
def test_the_reranker_learns_from_the_marks_what_carries_over_to_new_queries(syntax):
    scores = Reranker.fit(TRAIN, [TRAIN.real_runs["QL"]], syntax).scores(TEST, [RUN])
    assert TEST.average_precision(RUN).mean() == pytest.approx(1 / 3)
    assert TEST.average_precision(rerank(TEST, RUN, scores, 30, 1)).mean() > 0.9


def test_reranking_moves_only_the_scored_tweets_at_the_top():
    scores = np.arange(120.0)
    scores[1] = np.nan
    assert TEST.rows(rerank(TEST, RUN, scores, 4, 1))[:6].tolist() == [3, 1, 2, 0, 4, 5]
    for same in (rerank(TEST, RUN, scores, 10, 0), rerank(TEST, RUN, np.ones(120), 10, 1)):
        assert np.array_equal(same.ranked, RUN.ranked)


def test_there_are_thirty_baselines_and_none_reads_its_own_years_judgments():
    learned = learn(TRAIN)
    runs, blind = baselines(TEST, learned), baselines(replace(TEST, qrels=None), learned)
    assert len(runs) == 30
    assert all(np.array_equal(runs[name].ranked, blind[name].ranked) for name in runs)
    for name in ("BM25, b = 0.75", "Dirichlet, μ = 10", "TF-IDF cosine", "learned: all"):
        assert TEST.average_precision(runs[name]).mean() == 1


def test_signals_follow_their_formulas():
    texts = ["cat cat dog", "dog"]
    table = TEST.candidates[:2].assign(query="cat", text=texts, url=["http://a.org/cats", ""])
    first = signals(replace(TEST, candidates=table)).iloc[0]
    assert first["bm25_long"] == pytest.approx(
        np.log(3 / 1.5) * 2 / (2 + 1.2 * (0.25 + 0.75 * 1.5))
    )
    assert first["dirichlet_10"] == pytest.approx(np.log((2 + 10 * 0.5) / (3 + 10) / 0.5))
    assert first["age"] == pytest.approx(10**13 / 2**22 / 86_400_000)
    assert first[["has_url", "url_matched", "retweet"]].tolist() == [1, 1, 0]
