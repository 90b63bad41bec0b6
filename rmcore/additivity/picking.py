"""The steps that diversifiers share. A document is a position in one list; ties go to the earlier.

`vectors` is (aspects, documents), so that the inner loops run over documents.
"""

from typing import NamedTuple

import numpy as np

from rmcore._fast.jit import kernel
from rmcore._fast.ties import TIE


class ListTops(NamedTuple):
    """The tops of some lists. List u has the entries starts[u]:starts[u + 1]."""

    starts: np.ndarray
    scores: np.ndarray  # For each entry.
    rows: np.ndarray  # For each entry, its row of `values`.
    values: np.ndarray  # The documents' aspects.
    widths: np.ndarray  # For each list, how many aspects it has.
    weights: np.ndarray  # For each list, how much each aspect is wanted.


@kernel
def read_list(lists: ListTops, u: int) -> tuple[np.ndarray, np.ndarray]:
    """rel(d) and the vectors of the documents in list `u`."""
    first, length = lists.starts[u], lists.starts[u + 1] - lists.starts[u]
    vectors = np.empty((lists.widths[u], length))
    for d in range(length):
        row = lists.values[lists.rows[first + d]]
        for a in range(len(vectors)):
            vectors[a, d] = row[a]
    return scaled(lists.scores[first : first + length]), vectors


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
    """The first document to maximise base + weight * bonus. Its base becomes minus infinity, so
    that it is not taken again. Values are tied within TIE * (`floor` + their size)."""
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
