"""The paper's equations, word for word on dense arrays. The fast code is tested against these."""

from functools import cmp_to_key

import numpy as np
from scipy import sparse

import rmcore as rm
from rmcore.cli import recommend

MODELS = {name: getattr(rm, public) for name, public in recommend.MODELS.items()}


def ratings_of(dense):
    rows, columns = np.nonzero(dense)
    users, items = (np.arange(size) for size in dense.shape)
    return rm.Ratings.from_codes(users, items, rows, columns, dense[rows, columns].astype(float))


def random_ratings(seed, users, items, density=0.3, levels=(1, 2, 3, 4, 5)):
    """A dense array in which popularity falls with a long tail, and user 0 rated item 0."""
    random = np.random.default_rng(seed)
    chance = density * 3 / np.sqrt(random.permutation(items) + 1)
    dense = random.choice(levels, (users, items)) * (random.random((users, items)) < chance)
    dense[0, 0] = levels[0]
    return dense.astype(float)


def floored_popularity(R):
    return np.maximum(R.sum(axis=0), R[R > 0].min()) / R.sum()


def language_models(R, smoother):
    """p(i|v) for every user and item: Eqs. 3 to 7 and 13."""
    total, collection, x = R.sum(axis=1, keepdims=True), R.sum(axis=0) / R.sum(), smoother.parameter
    total = np.where(total > 0, total, 1)
    rarity = 1 / floored_popularity(R)
    removed = np.minimum(R, x).sum(axis=1, keepdims=True)
    return {
        rm.JelinekMercer: lambda: (1 - x) * R / total + x * collection,
        rm.Dirichlet: lambda: (R + x * collection) / (x + total),
        rm.AbsoluteDiscounting: lambda: (np.maximum(R - x, 0) + removed * collection) / total,
        rm.Additive: lambda: (R + x) / (total + x * R.shape[1]),
        rm.Rarity: lambda: (R + x * rarity / rarity.sum()) / (x + total),
    }[type(smoother)]()


def cosines(R, profiles=None):
    profiles = R if profiles is None else profiles
    norms = np.outer(np.sqrt((profiles**2).sum(axis=1)), np.sqrt((R**2).sum(axis=1)))
    return (sparse.csr_array(profiles) @ R.T) / np.where(norms > 0, norms, 1)


def best(values, among, n):
    """The `n` best of `among`. Values that differ only by rounding go by position."""

    def compare(a, b):
        x, y = values[a], values[b]
        tied = x == y or abs(x - y) <= 1e-12 * min(abs(x), abs(y))
        return a - b if tied else -1 if x > y else 1

    roughly = sorted(np.asarray(among).tolist(), key=lambda at: -values[at])
    return sorted(roughly, key=cmp_to_key(compare))[:n]


def neighbours(similarity, user, k):
    return best(similarity, [v for v in np.flatnonzero(similarity > 0) if v != user], k)


def rm2_scores(models, own, near, p_v, p_i):
    """The log of Eq. 1, for every item."""
    sums = (p_v[:, None] * models[near][:, own]).T @ models[near] / p_i
    with np.errstate(divide="ignore"):
        return np.log(p_i) + np.log(sums).sum(axis=0)


def rm2_lists(R, smoother, k, n, candidates=None, item_power=0, similarity_power=0, users=None):
    """{user: (items, scores)}, for the users who have a neighbour."""
    models, similarities, lists = language_models(R, smoother), cosines(R), {}
    p_i = floored_popularity(R) ** item_power
    for user in range(len(R)) if users is None else users:
        if near := neighbours(similarities[user], user, k):
            p_v, own = similarities[user, near] ** similarity_power, np.flatnonzero(R[user])
            scores = rm2_scores(models, own, near, p_v / p_v.sum(), p_i / p_i.sum())
            among = np.arange(R.shape[1]) if candidates is None else candidates
            items = best(scores, np.setdiff1d(among, own), n)
            lists[user] = (items, scores[items])
    return lists


def assert_lists(run, expected):
    """`run` has these lists, by position among the run's users, and no others."""
    for at in range(len(run.users)):
        span = slice(run.starts[at], run.starts[at + 1])
        items, scores = expected.get(at, ([], []))
        assert run.ranked[span].tolist() == items, f"list {at}"
        np.testing.assert_allclose(run.scores[span], scores, rtol=1e-10, atol=1e-11)
