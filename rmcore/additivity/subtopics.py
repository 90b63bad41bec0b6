"""α-nDCG and ERR-IA, as ndeval defines them.

Judgments are binary, and the subtopics that have a relevant document weigh the same. The gain
of a document is the sum, over its subtopics, of (1 - α) ** (earlier hits on that subtopic).
"""

import numpy as np

from rmcore._fast import measures as kernels
from rmcore._fast.hits import Hits
from rmcore.data.qrels import Qrels
from rmcore.metrics import dcg, share

ALPHA = 0.5


def ideal_alpha_dcg(qrels: Qrels, k: int) -> np.ndarray:
    """The α-DCG of a greedy list of all relevant documents, with ties to the larger id."""
    gains = qrels.gains
    ranks = kernels.greedy_ranks(gains.indptr, *_subtopics(qrels), ALPHA, k)
    entries = np.flatnonzero(ranks).astype(np.int32)
    rows = np.repeat(np.arange(gains.shape[0], dtype=np.int32), np.diff(gains.indptr))
    entries = entries[np.lexsort((ranks[entries], rows[entries]))]
    best = Hits(gains, rows[entries], ranks[entries], entries)
    return dcg(best, _novel_gains(best, qrels))


def alpha_ndcg(hits: Hits, qrels: Qrels, ideal: np.ndarray) -> np.ndarray:
    """α-DCG over its ideal (Clarke et al. 2008). The ideal is greedy, so a list can pass 1."""
    return share(dcg(hits, _novel_gains(hits, qrels)), ideal)


def err_ia(hits: Hits, qrels: Qrels, k: int) -> np.ndarray:
    """Σ gain / rank (Chapelle et al. 2009), over the same sum for a list in which every
    document covers every subtopic. ndeval omits that division at k = 1 alone; we keep it."""
    ranks = np.arange(1, min(k, 100) + 1)  # Later terms are lost in rounding.
    perfect = qrels.subtopic_counts * np.sum((1 - ALPHA) ** (ranks - 1) / ranks)
    return share(hits.total(_novel_gains(hits, qrels) / hits.ranks), perfect)


def _novel_gains(hits: Hits, qrels: Qrels) -> np.ndarray:
    return kernels.novel_gains(hits.rows, hits.entries, *_subtopics(qrels), ALPHA)


def _subtopics(qrels: Qrels) -> tuple[np.ndarray, np.ndarray, int]:
    return qrels.covers.indptr, qrels.covers.indices, qrels.covers.shape[1]
