"""nDCG, average precision and precision, as trec_eval defines them.

Each gives a value for every row of the gain matrix, and 0 for a row with nothing relevant.
"""

import numpy as np
from scipy import sparse

from rmcore.measures.hits import Hits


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
    return share(dcg(hits, hits.gains.data[hits.entries]), ideal)


def average_precision(hits: Hits) -> np.ndarray:
    """The precision at each hit, summed, over the number of relevant documents, found or not."""
    place = np.arange(len(hits.rows))
    first = np.maximum.accumulate(place * (np.diff(hits.rows, prepend=-1) != 0))
    return share(hits.total((place - first + 1) / hits.ranks), np.diff(hits.gains.indptr))


def precision(hits: Hits, k: int) -> np.ndarray:
    """The number of hits over `k`, even where the list is shorter."""
    return hits.total(np.ones(len(hits.rows))) / k


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, 1)
