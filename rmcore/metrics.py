"""Accuracy, diversity and novelty of lists.

The measures of accuracy are trec_eval's. Each gives a value for every row of a matrix of gains, and
0 for a row with nothing relevant. Equation numbers are those of Valcarce et al. (2016).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from rmcore._fast.hits import Hits, find_hits
from rmcore._support import ids
from rmcore._support.wording import some
from rmcore.data.splits import Split
from rmcore.errors import InputError, option, require_count, require_kind, require_number
from rmcore.run import Run, list_starts, require_run, unchecked_run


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
    """The precision at each hit, summed, over the number of relevant documents, found or not."""
    place = np.arange(len(hits.rows))
    # For each hit, the place of the first hit of its list.
    first = np.maximum.accumulate(place * (np.diff(hits.rows, prepend=-1) != 0))
    return ratio_or_zero(hits.total((place - first + 1) / hits.ranks), np.diff(hits.gains.indptr))


def precision(hits: Hits, k: int) -> np.ndarray:
    """The number of hits over `k`, even where the list is shorter."""
    return hits.total(np.ones(len(hits.rows))) / k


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


@dataclass(frozen=True, eq=False, repr=False)
class Quality:
    """`per_user` has the columns ndcg and msi, by user id. `lists` holds the lists that were
    measured, in the same order, with positions in the split's catalogue."""

    per_user: pd.DataFrame
    lists: Run

    @property
    def ndcg(self) -> float:
        return float(self.per_user["ndcg"].mean())

    @property
    def msi(self) -> float:
        return float(self.per_user["msi"].mean())

    @property
    def gini(self) -> float:
        return float(gini(np.bincount(self.lists.ranked, minlength=len(self.lists.items))))

    @property
    def g_measure(self) -> float:
        return float(g_measure(self.ndcg, self.gini, self.msi))

    def means(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("ndcg", "gini", "msi", "g_measure")}

    def __repr__(self) -> str:
        return f"Quality(ndcg={self.ndcg:.4f}, gini={self.gini:.4f}, msi={self.msi:.2f})"


def quality(run: Run, split: Split, n: int = 10, threshold: float | None = None) -> Quality:
    """nDCG, Gini and MSI at `n`, over the users who have a test rating.

    nDCG (Eq. 15) has the rating as gain if it reaches `threshold`; it is 0 for a user with no
    relevant item or no list. MSI (Eq. 19) is in bits, summed over the list, with popularity from
    the training ratings; an item with none counts as rated once.

    `threshold` is 3 on a five-star scale; where all ratings are the same, all are relevant; any
    other scale needs it.
    """
    return Evaluator(split, n, threshold).of_run(run)


class Evaluator:
    """Measures many runs on one split, and does the work that they share once."""

    def __init__(self, split: Split, n: int = 10, threshold: float | None = None) -> None:
        require_kind("split", split, Split, "a Split, as split and read_split return")
        if not len(split.test):
            raise InputError("The split has no test ratings, so there is nothing to measure.")
        threshold = relevance_threshold(split, threshold)
        self.split, self.n = split, require_count("n", n)
        train, test = split.train, split.test
        self._tested = np.flatnonzero(test.user_counts)
        self._users = pd.Index(split.users, name="user")
        self._gains = test.where(test.matrix.data >= threshold).matrix[self._tested]
        self._ideal = ideal_dcg(self._gains, n)
        self._surprise = self_information(train.item_counts, len(train.users))

    def of_run(self, run: Run) -> Quality:
        require_run(run)
        lists = self._measured_lists(run.top(self.n))
        accuracy = ndcg(find_hits(lists, self._gains), self._ideal)
        novelty = np.bincount(lists.owners, self._surprise[lists.ranked], len(lists.users))
        return Quality(pd.DataFrame({"ndcg": accuracy, "msi": novelty}, self._users), lists)

    def _measured_lists(self, run: Run) -> Run:
        """The lists of the tested users, in their order, with positions in the catalogue."""
        test = self.split.test
        users = ids.translate(run.users, test.users)
        if len(users) and (users < 0).all():
            raise InputError(
                f"The run shares no user with the split: it has {some(run.users)}, and the split "
                f"has {some(test.users)}. Check that the two belong together and spell ids alike."
            )
        rows = users[run.owners]
        columns = ids.translate(run.items, test.items)[run.ranked]
        if (columns < 0).any():
            stranger = str(run.items[run.ranked[columns.argmin()]])
            raise InputError(f"The run lists the item {stranger!r}, which is not in the catalogue.")
        kept = np.flatnonzero((rows >= 0) & (test.user_counts[rows] > 0))
        kept = kept[np.argsort(rows[kept], kind="stable")]
        starts = list_starts(rows[kept], len(test.users))[np.append(self._tested, -1)]
        return unchecked_run(self.split.users, test.items, starts, columns[kept], run.scores[kept])


def relevance_threshold(split: Split, given: float | None, name: str = "The split") -> float:
    """The lowest relevant rating. Unless it is given, it is 3 on a five-star scale, and where all
    ratings are the same, all are relevant."""
    if given is not None:
        require_number("threshold", given, -1e15, 1e15)
        return given
    values = np.concatenate([split.train.matrix.data, split.test.matrix.data])
    lowest, highest = values.min(), values.max()
    if lowest == highest:
        return float(lowest)
    if 4 < highest <= 5 and np.array_equal(2 * values, np.rint(2 * values)):
        return 3
    raise InputError(
        f"{name} has ratings from {lowest:g} to {highest:g}, which is not a five-star scale. Give "
        f"the lowest rating that counts as relevant with {option('threshold')}."
    )


def with_g_measure(means: pd.DataFrame) -> pd.DataFrame:
    return means.assign(g_measure=g_measure(means["ndcg"], means["gini"], means["msi"]))


def ratio_or_zero(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, 1)
