"""α-nDCG and ERR-IA, as ndeval defines them.

Judgments are binary, and the subtopics that have a relevant document weigh the same. The gain
of a document is the sum, over its subtopics, of (1 - α) ** (earlier hits on that subtopic).
"""

import numpy as np

from rmcore._fast.csr import Rows
from rmcore._fast.hits import Hits
from rmcore._fast.jit import kernel
from rmcore.data.qrels import Qrels
from rmcore.metrics import dcg, ratio_or_zero

ALPHA = 0.5


def alpha_ndcg(hits: Hits, qrels: Qrels, ideal: np.ndarray) -> np.ndarray:
    """α-DCG over its ideal (Clarke et al. 2008). The ideal is greedy, so a list can pass 1."""
    return ratio_or_zero(dcg(hits, _novel_gains(hits, qrels)), ideal)


def ideal_alpha_dcg(qrels: Qrels, k: int) -> np.ndarray:
    """The α-DCG of a greedy list of all relevant documents, with ties to the larger id."""
    gains = qrels.gains
    ranks = _greedy_ranks(gains.indptr, _covers(qrels), qrels.covers.shape[1], k)
    entries = np.flatnonzero(ranks).astype(np.int32)
    rows = np.repeat(np.arange(gains.shape[0], dtype=np.int32), np.diff(gains.indptr))
    entries = entries[np.lexsort((ranks[entries], rows[entries]))]
    best = Hits(gains, rows[entries], ranks[entries], entries)
    return dcg(best, _novel_gains(best, qrels))


def err_ia(hits: Hits, qrels: Qrels, k: int) -> np.ndarray:
    """Σ gain / rank (Chapelle et al. 2009), over the same sum for a list in which every
    document covers every subtopic. ndeval omits that division at k = 1 alone; we keep it."""
    ranks = np.arange(1, min(k, 100) + 1)  # Later terms are lost in rounding.
    perfect = qrels.subtopic_counts * np.sum((1 - ALPHA) ** (ranks - 1) / ranks)
    return ratio_or_zero(hits.total(_novel_gains(hits, qrels) / hits.ranks), perfect)


def _covers(qrels: Qrels) -> Rows:
    return Rows(qrels.covers.indptr, qrels.covers.indices, qrels.covers.data)


def _novel_gains(hits: Hits, qrels: Qrels) -> np.ndarray:
    return _discounted(hits.rows, hits.entries, _covers(qrels), qrels.covers.shape[1])


@kernel
def _discounted(topics: np.ndarray, entries: np.ndarray, covers: Rows, width: int) -> np.ndarray:
    """Each hit's gain. Row entries[h] of `covers` has hit h's subtopics, of at most `width`."""
    gains, worth = np.zeros(len(topics)), np.ones(width)
    for hit, entry in enumerate(entries):
        if hit and topics[hit] != topics[hit - 1]:
            worth[:] = 1
        for mark in range(covers.starts[entry], covers.starts[entry + 1]):
            gains[hit] += worth[covers.columns[mark]]
            worth[covers.columns[mark]] *= 1 - ALPHA
    return gains


@kernel
def _greedy_ranks(starts: np.ndarray, covers: Rows, width: int, depth: int) -> np.ndarray:
    """Each relevant document's rank in its topic's ideal list, or 0 if it is below `depth`.

    Topic t's documents are the rows starts[t]:starts[t + 1] of `covers`. Ties go to the later.
    """
    ranks, worth = np.zeros(starts[-1], np.int32), np.ones(width)
    for topic in range(len(starts) - 1):
        worth[:] = 1
        for place in range(min(depth, starts[topic + 1] - starts[topic])):
            best, best_gain = -1, -1.0
            for entry in range(starts[topic], starts[topic + 1]):
                if ranks[entry] == 0:
                    gain = 0.0
                    for mark in range(covers.starts[entry], covers.starts[entry + 1]):
                        gain += worth[covers.columns[mark]]
                    if gain >= best_gain:
                        best, best_gain = entry, gain
            ranks[best] = place + 1
            for mark in range(covers.starts[best], covers.starts[best + 1]):
                worth[covers.columns[mark]] *= 1 - ALPHA
    return ranks
