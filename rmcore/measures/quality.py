"""Accuracy, diversity and novelty of recommendations, as Valcarce et al. (2016) measure them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rmcore import ids
from rmcore.data.splits import Split
from rmcore.run import Run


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
        return gini(np.bincount(self.lists.ranked, minlength=len(self.lists.items)))

    @property
    def g_measure(self) -> float:
        return float(np.cbrt(self.ndcg * self.gini * self.msi))

    def means(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("ndcg", "gini", "msi", "g_measure")}

    def __repr__(self) -> str:
        return f"Quality(ndcg={self.ndcg:.4f}, gini={self.gini:.4f}, msi={self.msi:.2f})"


def gini(times_recommended: np.ndarray) -> float:
    """The complement of the Gini index over the whole catalogue (Eq. 17).

    It is 1 when all items are recommended equally often, and 0 when one is, or none.
    """
    size, total = len(times_recommended), times_recommended.sum()
    if size < 2 or total == 0:
        return 0.0
    weights = 2 * np.arange(1, size + 1) - size - 1
    return float(1 - weights @ np.sort(times_recommended) / (total * (size - 1)))


def quality(run: Run, split: Split, n: int = 10, threshold: float = 3) -> Quality:
    """nDCG, Gini and MSI at `n`, over the users who have a test rating."""
    train, test = split.train, split.test
    tested = np.flatnonzero(test.user_counts)
    top = run.top(n)
    rows = ids.translate(top.users, test.users)[top.owners]
    columns = ids.translate(top.items, test.items)[top.ranked]
    kept = np.flatnonzero((rows >= 0) & (test.user_counts[rows] > 0))
    kept = kept[np.argsort(rows[kept], kind="stable")]
    rows, columns = np.searchsorted(tested, rows[kept]), columns[kept]
    starts = np.searchsorted(rows, np.arange(len(tested) + 1))
    lists = Run(test.users[tested], test.items, starts, columns, top.scores[kept])

    relevant = test.where(test.matrix.data >= threshold)
    gains = relevant.matrix[tested[rows], columns] if len(rows) else np.zeros(0)
    found = np.bincount(rows, gains / np.log2(lists.ranks + 1), len(tested))
    best = relevant.matrix.data[np.lexsort((-relevant.matrix.data, relevant.rows))]
    ranks = np.arange(1, len(best) + 1) - relevant.matrix.indptr[relevant.rows]
    ideal = np.bincount(relevant.rows, (ranks <= n) * best / np.log2(ranks + 1), len(test.users))
    ndcg = found / np.where(ideal[tested] > 0, ideal[tested], 1)

    surprise = np.log2(len(train.users) / np.maximum(train.item_counts, 1))
    msi = np.bincount(rows, surprise[columns], len(tested))
    return Quality(
        pd.DataFrame({"ndcg": ndcg, "msi": msi}, pd.Index(lists.users, name="user")), lists
    )
