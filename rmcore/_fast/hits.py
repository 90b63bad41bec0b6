"""Where a run has its relevant documents. Every measure is a sum over these."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rmcore._fast import measures as kernels
from rmcore.data.qrels import Qrels
from rmcore.run import Run


@dataclass(frozen=True, eq=False)
class Hits:
    """Hit `h` stands at `ranks[h]` in the list for row `rows[h]` of `gains`, and its gain is
    `gains.data[entries[h]]`. The hits of a list are together, in the order of their ranks."""

    gains: sparse.csr_array
    rows: np.ndarray
    ranks: np.ndarray
    entries: np.ndarray

    def total(self, values: np.ndarray) -> np.ndarray:
        """For each row of `gains`, the sum of its hits' values."""
        return np.bincount(self.rows, values, self.gains.shape[0]).astype(float, copy=False)


def find_hits(
    lists: Run,
    gains: sparse.csr_array,
    k: int | None = None,
    rows: np.ndarray | None = None,
    columns: np.ndarray | None = None,
) -> Hits:
    """The hits in the top `k` of `lists`. `gains` stores the relevant pairs only.

    `rows` and `columns` give the place in `gains` of each of the run's users and items, or -1.
    By default they have the same positions in both.
    """
    rows = np.arange(len(lists.users)) if rows is None else rows
    columns = np.arange(len(lists.items)) if columns is None else columns
    arrays = (lists.starts, lists.ranked, rows, columns, gains.indptr, gains.indices)
    compact = (np.ascontiguousarray(array, np.int32) for array in arrays)
    return Hits(gains, *kernels.find_hits(*compact, gains.shape[1], k or len(lists.ranked)))


def judged_hits(run: Run, qrels: Qrels, k: int | None = None) -> Hits:
    """The hits in the top `k` of a run, matched to the judgments by id."""
    rows, columns = qrels.topic_positions(run.users), qrels.document_positions(run.items)
    return find_hits(run, qrels.gains, k, rows, columns)


def places(hits: Hits, run: Run, qrels: Qrels) -> np.ndarray:
    """Where each of a run's `judged_hits` stands in `run.ranked`."""
    first = np.zeros(len(qrels.topics) + 1, int)  # The spare last slot takes unjudged topics.
    first[qrels.topic_positions(run.users)] = run.starts[:-1]
    return first[hits.rows] + hits.ranks - 1
