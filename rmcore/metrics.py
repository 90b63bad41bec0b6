"""Accuracy, diversity and novelty of lists.

The measures of accuracy are trec_eval's. Each gives a value for every row of a matrix of gains, and
0 for a row with nothing relevant. Equation numbers are those of Valcarce et al. (2016).
"""

from typing import Any

import numpy as np
from scipy import sparse

from rmcore._fast.hits import Hits


def dcg(hits: Hits, gains: np.ndarray) -> np.ndarray:
    """Σ gain / log2(rank + 1)."""
    return hits.total(gains / np.log2(hits.ranks + 1))


def ideal_dcg(gains: sparse.csr_array, k: int | None) -> np.ndarray:
    """The DCG of each row's `k` highest gains. It serves every run on the same judgments."""
    rows = np.repeat(np.arange(gains.shape[0]), np.diff(gains.indptr))
    entries = np.lexsort((-gains.data, rows))
    ranks = np.arange(1, gains.nnz + 1) - gains.indptr[rows]
    kept = ranks <= (k or gains.nnz)
    return dcg(Hits(gains, rows[kept], ranks[kept], entries[kept]), gains.data[entries[kept]])


def ndcg(hits: Hits, ideal: np.ndarray) -> np.ndarray:
    """DCG over its ideal (Järvelin and Kekäläinen 2002). The gain is the grade itself."""
    return ratio_or_zero(dcg(hits, hits.gains.data[hits.entries]), ideal)


def average_precision(hits: Hits) -> np.ndarray:
    """The precision at each hit, summed, over the number of relevant items, found or not."""
    return ratio_or_zero(hits.total(hits.ordinals / hits.ranks), hits.relevant)


def precision(hits: Hits, k: int) -> np.ndarray:
    """The number of hits over `k`, even where the list is shorter."""
    return hits.counts / k


def recall(hits: Hits) -> np.ndarray:
    """The share of the relevant items that the list has."""
    return ratio_or_zero(hits.counts, hits.relevant)


def reciprocal_rank(hits: Hits) -> np.ndarray:
    """One over the rank of the first hit. Its mean is MRR."""
    return hits.total((hits.ordinals == 1) / hits.ranks)


def hit(hits: Hits) -> np.ndarray:
    """1 if the list has a relevant item. Its mean is the hit rate."""
    return np.minimum(hits.counts, 1)


def coverage(times_recommended: np.ndarray) -> Any:
    """The share of the catalogue that is recommended at all, along the last axis."""
    return (times_recommended > 0).mean(axis=-1)


def gini(times_recommended: np.ndarray) -> Any:
    """The complement of the Gini index over the whole catalogue (Eq. 17), along the last axis.

    It is 1 when all items are recommended equally often, and 0 when one is, or none.
    """
    rising, size = np.sort(np.ascontiguousarray(times_recommended)), times_recommended.shape[-1]
    # In Eq. 17's 1 - Σ, the 1 is written as the sum of all shares, and the two sums are merged.
    return ratio_or_zero(rising @ (2.0 * np.arange(size)[::-1]), rising.sum(axis=-1) * (size - 1.0))


def self_information(raters: np.ndarray, users: int) -> np.ndarray:
    """How surprising it is, in bits, that a user rated each item. MSI (Eq. 19) sums it over a list.

    An item that nobody rated counts as rated once.
    """
    return np.log2(users / np.maximum(raters, 1))


def g_measure(ndcg: Any, gini: Any, msi: Any) -> Any:
    """The geometric mean of the three measures."""
    return np.cbrt(ndcg * gini * msi)


def ratio_or_zero(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, 1)
