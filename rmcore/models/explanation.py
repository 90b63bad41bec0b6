"""Why RM2 gave an item its score."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore.errors import InputError
from rmcore.models.collection import Collection
from rmcore.models.smoothers import Smoother

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The score of one item for one user, taken apart. Both tables have the weightiest first."""

    score: float
    neighbours: pd.DataFrame
    """neighbour, similarity, rating (of the item; 0 for none) and share. The share is the
    neighbour's part of Eq. 1's sum, averaged over the user's items; the shares add up to 1."""
    items: pd.DataFrame
    """item, rating (the user's) and lift: log p(i, j) / (p(i) p(j)) within the neighbourhood.
    It is positive where the neighbours who like this item also like the recommended one."""

    def __repr__(self) -> str:
        tables = (table.head().to_string(index=False) for table in (self.neighbours, self.items))
        return "\n\n".join([f"Score {self.score:.3f}", *tables])

    def _repr_html_(self) -> str:
        parts = [f"<p>Score {self.score:.3f}</p>"]
        for title, table in (("neighbours", self.neighbours), ("rated items", self.items)):
            parts.append(f"<p>The weightiest of {len(table):,} {title}</p>")
            parts.append(table.head().to_html(index=False, float_format="{:.3f}".format))
        return "".join(parts)


def explain(
    smoother: Smoother,
    data: Collection,
    profile: sparse.csr_array,
    neighbourhood: tuple[ndarray, ndarray, ndarray],
    column: int,
    log_prior: float,
) -> Explanation:
    import pandas as pd

    near, similarity, p_v = neighbourhood
    by_id = np.argsort(near)
    near, similarity, p_v = near[by_id], similarity[by_id], p_v[by_id]
    columns = np.append(profile.indices, column)
    given = data.matrix[near][:, columns].toarray()
    models = smoother.probability(given, data.user(near[:, None]), data.item(columns))
    p_j, p_i = models[:, :-1], models[:, -1]
    joint = (p_v * p_i)[:, None] * p_j
    sums = joint.sum(axis=0)
    if not sums.all():
        raise InputError("Nobody rated this item, so under this smoother its probability is 0.")
    neighbours = {
        "neighbour": data.ratings.users[near],
        "similarity": similarity,
        "rating": given[:, -1],
        "share": (joint / sums).mean(axis=1),
    }
    lift = np.log(sums / ((p_v @ p_i) * (p_v @ p_j)))
    items = {"item": data.ratings.items[profile.indices], "rating": profile.data, "lift": lift}
    tables = (
        pd.DataFrame(table)
        .iloc[np.argsort(-weight.round(12), kind="stable")]
        .reset_index(drop=True)
        for table, weight in ((neighbours, neighbours["share"]), (items, lift))
    )
    return Explanation(float(np.log(sums).sum() + (1 - len(sums)) * log_prior), *tables)
