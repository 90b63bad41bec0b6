"""The diversifiers' loops. Documents are positions in one list, and ties go to the earlier.

Each method orders a list once for every diversity weight in `grid`, into the rows of `orders`,
and stops when a row is full. `vectors` is (aspects, documents), so inner loops run on documents.
"""

import numpy as np

from rmcore._fast.jit import kernel

MMR, MPT, FLA, XQUAD, XQUAD_REL = range(5)
TIE = 1e-12  # Values this close differ only by rounding.


@kernel
def rerank(
    method: int,
    option: float,
    by_relevance: bool,
    grid: np.ndarray,
    depth: int,
    scores: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    widths: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Positions, shaped (grid, lists, depth). `option` is FLA's size, or xQuAD's `stop`."""
    orders = np.zeros((len(grid), len(widths), depth), np.int32)
    for u in range(len(widths)):
        first, length = starts[u], starts[u + 1] - starts[u]
        if length == 0:
            continue
        relevance = scaled(scores[first : first + length])
        vectors = np.empty((widths[u], length))
        for d in range(length):
            row = values[rows[first + d]]
            for a in range(widths[u]):
                vectors[a, d] = row[a]
        order = orders[:, u, :length]
        if method == MMR:
            mmr(relevance, vectors, grid, order)
        elif method == MPT:
            mpt(relevance, vectors, grid, order)
        elif method == FLA:
            fla(relevance, vectors, int(option), grid, order)
        else:
            to_coverage(vectors, relevance, by_relevance, method == XQUAD_REL)
            xquad(relevance, vectors, weights[u], option, grid, order)
    return orders


@kernel
def scaled(scores: np.ndarray) -> np.ndarray:
    """Scores mapped to [0, 1]. Minus infinity is 0, and scores that are all equal are 1."""
    low, high = np.inf, -np.inf
    for score in scores:
        if np.isfinite(score):
            low, high = min(low, score), max(high, score)
    spread = high / 2 - low / 2  # Halved, so that it cannot overflow.
    varied = spread > TIE * max(abs(low), abs(high))
    relevance = np.ones(len(scores))
    for d, score in enumerate(scores):
        if score == -np.inf and scores[0] > score:
            relevance[d] = 0.0
        elif varied and score < high:
            relevance[d] = (score / 2 - low / 2) / spread
        if d > 0:  # Scores that are tied but for rounding may rise a little.
            relevance[d] = min(relevance[d], relevance[d - 1])
    return relevance


@kernel
def take_best(base: np.ndarray, weight: float, bonus: np.ndarray, floor: float) -> int:
    """The first document to maximise base + weight * bonus. Its base becomes minus infinity."""
    best, bar = 0, -np.inf
    for d in range(len(base)):
        value = base[d] + weight * bonus[d]
        if value > bar:
            best, bar = d, value + TIE * (floor + abs(value))
    base[best] = -np.inf
    return best


@kernel
def weighted_sum(weights: np.ndarray, vectors: np.ndarray, total: np.ndarray) -> None:
    """total = weights @ vectors, skipping zeros, and rounded alike on every processor."""
    for d in range(len(total)):
        total[d] = 0.0
    for a in range(len(vectors)):
        weight = weights[a]
        if weight != 0:
            for d in range(len(total)):
                total[d] += weight * vectors[a, d]


@kernel
def to_unit_length(vectors: np.ndarray, centre: bool) -> None:
    """Make products of documents their cosines or, centred, their Pearson correlations."""
    width, length = vectors.shape
    mean, squares = np.zeros(length), np.zeros(length)
    if centre:
        weighted_sum(np.ones(width) / width, vectors, mean)
    for a in range(width):
        for d in range(length):
            squares[d] += (vectors[a, d] - mean[d]) ** 2
    for d in range(length):
        squares[d] = 1 / np.sqrt(squares[d]) if squares[d] > (TIE * mean[d]) ** 2 else 0.0
    for a in range(width):
        for d in range(length):
            vectors[a, d] = (vectors[a, d] - mean[d]) * squares[d]


@kernel
def avoid_similar(
    relevance: np.ndarray,
    vectors: np.ndarray,
    of_pick: np.ndarray,
    at_rank: np.ndarray,
    grid: np.ndarray,
    orders: np.ndarray,
) -> None:
    """At rank k, pick by (1-λ) rel(d) - λ at_rank[k] Σ_i of_pick[i] similarity(pick i, d)."""
    length = len(relevance)
    similarity, known = np.empty((length, length)), np.zeros(length, np.bool_)
    for g, diversity in enumerate(grid):
        base, likeness = (1 - diversity) * relevance, np.zeros(length)
        for k in range(orders.shape[1]):
            pick = orders[g, k] = take_best(base, -diversity * at_rank[k], likeness, 1.0)
            if not known[pick]:
                weighted_sum(vectors[:, pick], vectors, similarity[pick])
                known[pick] = True
            weight = of_pick[k]
            for d in range(length):
                likeness[d] += weight * similarity[pick, d]


@kernel
def mmr(relevance: np.ndarray, vectors: np.ndarray, grid: np.ndarray, orders: np.ndarray) -> None:
    # The mean dissimilarity is 1 - the mean similarity, and the 1 changes no pick.
    to_unit_length(vectors, False)
    mean = np.array([1 / max(k, 1) for k in range(orders.shape[1])])
    avoid_similar(relevance, vectors, np.ones(len(mean)), mean, grid, orders)


@kernel
def mpt(relevance: np.ndarray, vectors: np.ndarray, grid: np.ndarray, orders: np.ndarray) -> None:
    # A document's own variance is the same for all, and changes no pick.
    to_unit_length(vectors, True)
    discounts = np.array([1 / np.log2(k + 2) for k in range(len(relevance))])
    twice = np.full(len(discounts), 2 / discounts.sum())
    avoid_similar(relevance, vectors, discounts, twice, grid, orders)


@kernel
def two_nearest(
    distance: np.ndarray,
    members: np.ndarray,
    nearest: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
) -> None:
    """For each document, its nearest member and its distances to the nearest two."""
    for d in range(len(first)):
        nearest[d], first[d], second[d] = 0, 2.0, 2.0  # No cosine distance exceeds 2.
    for m, member in enumerate(members):
        for d in range(len(first)):
            gap, least = distance[member, d], first[d]
            nearest[d] = m if gap < least else nearest[d]
            first[d], second[d] = min(least, gap), min(second[d], max(least, gap))


@kernel
def fla(
    relevance: np.ndarray, vectors: np.ndarray, size: int, grid: np.ndarray, orders: np.ndarray
) -> None:
    """Each outsider in turn takes the place of the member for which that gains most, if any does.

    The distances to the nearest two members price all of one outsider's swaps in a single pass.
    """
    length, size = len(relevance), min(size, len(relevance))
    to_unit_length(vectors, False)
    distance = np.empty((length, length))
    for d in range(length):
        weighted_sum(vectors[:, d], vectors, distance[d])
        for other in range(length):
            distance[d, other] = 1 - distance[d, other]
        distance[d, d] = 0.0
    nearest, first, second = np.empty(length, np.int64), np.empty(length), np.empty(length)
    loss = np.empty(size)
    for g, diversity in enumerate(grid):
        per_relevance, per_distance = (1 - diversity) / size, diversity / max(length - size, 1)
        members, inside = np.arange(size), np.arange(length) < size
        two_nearest(distance, members, nearest, first, second)
        new, unchanged = size - 1, 0
        while unchanged < length and diversity > 0:
            new, unchanged = (new + 1) % length, unchanged + 1
            if inside[new]:
                continue
            saved = 0.0
            for m in range(size):
                loss[m] = 0.0
            for d in range(length):
                gap = distance[new, d]
                saved += max(first[d] - gap, 0.0)
                loss[nearest[d]] += max(min(gap, second[d]) - first[d], 0.0)
            leaver, bar = -1, TIE
            for m in range(size - 1, -1, -1):
                gain = per_relevance * (relevance[new] - relevance[members[m]])
                gain += per_distance * (saved - loss[m])
                if gain > bar:
                    leaver, bar = m, gain + TIE
            if leaver >= 0:
                inside[members[leaver]], inside[new], unchanged = False, True, 0
                members = np.flatnonzero(inside)
                two_nearest(distance, members, nearest, first, second)
        rest = np.flatnonzero(~inside)
        for k in range(orders.shape[1]):
            orders[g, k] = members[k] if k < size else rest[k - size]


@kernel
def to_coverage(
    vectors: np.ndarray, relevance: np.ndarray, by_relevance: bool, as_chance: bool
) -> None:
    """Scale each aspect by its best document: p(d|a), or from that xQuADRel's p(r|d,a)."""
    for aspect in vectors:
        best = 0.0
        for d in range(len(aspect)):
            aspect[d] *= relevance[d] if by_relevance else 1.0
            best = max(best, aspect[d])
        for d in range(len(aspect)):
            if aspect[d] > 0:
                aspect[d] = (2 ** (aspect[d] / best) - 1) / 2 if as_chance else aspect[d] / best


@kernel
def xquad(
    relevance: np.ndarray,
    coverage: np.ndarray,
    weights: np.ndarray,
    stop: float,
    grid: np.ndarray,
    orders: np.ndarray,
) -> None:
    novelty = np.empty(len(relevance))
    for g, diversity in enumerate(grid):
        base, wanted = (1 - diversity) * relevance, weights.copy()
        for k in range(orders.shape[1]):
            weighted_sum(wanted, coverage, novelty)
            # Novelty shrinks geometrically, so only a relative difference makes a tie.
            pick = orders[g, k] = take_best(base, diversity, novelty, 0.0)
            for a in range(len(coverage)):
                wanted[a] *= 1 - stop * coverage[a, pick]
