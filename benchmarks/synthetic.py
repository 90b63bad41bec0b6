"""Seeded ratings of a chosen shape, for timing only."""

import numpy as np

import rmcore as rm
from rmcore._fast.csr import compact_csr

TASTES = 20


def synthetic(
    users: int, items: int, ratings: int, stars: bool = True, head: int = 60
) -> rm.Ratings:
    """About this many ratings. Profile sizes are log-normal, popularity falls as a power of
    rank + `head`, and each user has one of a few tastes. Without `stars`, values are real numbers.
    """
    random = np.random.default_rng(0)
    sizes = random.lognormal(0, 1.1, users) + 0.2
    sizes = np.clip(np.rint(sizes * ratings / sizes.sum()), 2, items // 3).astype(int)
    popularity = (random.permutation(items) + head) ** -1.5
    tastes = np.cumsum(popularity * random.lognormal(0, 0.7, (TASTES, items)), axis=1)
    rows = []
    for size, taste in zip(sizes, random.integers(TASTES, size=users), strict=True):
        drawn = np.searchsorted(tastes[taste], random.random(3 * size) * tastes[taste, -1])
        firsts = np.sort(np.unique(drawn, return_index=True)[1])[:size]
        rows.append(np.sort(drawn[firsts]).astype(np.int32))
    columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    values = (
        (1 + random.binomial(9, 0.68, len(columns))) / 2
        if stars
        else random.lognormal(size=len(columns))
    )
    return rm.Ratings(
        compact_csr(values, columns, starts, items), np.arange(users), np.arange(items)
    )
