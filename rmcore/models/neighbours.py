"""Neighbourhoods: CSR rows of similarities."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore import ids
from rmcore.data.ratings import Ratings
from rmcore.errors import InputError, require_each
from rmcore.models.collection import Collection
from rmcore.models.rows import stacked, take_rows
from rmcore.models.similarities import Similarity


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """Those of all known users, and what it takes to find a newcomer's."""

    known: sparse.csr_array
    k: int = 0
    similarity: Similarity | None = None
    index: Any = None

    def of(self, profiles: sparse.csr_array, rows: ndarray) -> sparse.csr_array:
        if (rows >= 0).all():
            return take_rows(self.known, rows)
        if self.similarity is None:
            raise InputError("With neighbourhoods of your own, a new user has none.")
        return self.similarity.nearest(self.index, profiles, rows, self.k)


def nearest_users(data: Collection, k: int, similarity: Similarity) -> Neighbourhoods:
    """For each user, the `k` most similar others whose similarity is above 0."""
    index, everyone = similarity.index(data), np.arange(data.matrix.shape[0])
    return Neighbourhoods(similarity.nearest(index, data.matrix, everyone, k), k, similarity, index)


def supplied(ratings: Ratings, neighbourhoods: Mapping[Any, Any]) -> Neighbourhoods:
    """A caller's neighbourhoods: for each user, a list of ids or {id: similarity}."""
    nobody = (np.zeros(1, int), np.zeros(0, np.int32), np.zeros(0))
    rows = [nobody] * len(ratings.users)
    for user, near in neighbourhoods.items():
        if not hasattr(near, "items"):
            near = dict.fromkeys(map(str, ids.listed(near)), 1.0)
        near = dict(near.items())
        row, *others = ids.require(ratings.user_index, [user, *near], "user")
        values = require_each(f"A similarity to user {user!r}", near.values(), Real, "a number")
        found, similarity = np.array(others, np.int32), np.array(values, float)
        if not (np.isfinite(similarity) & (similarity > 0)).all():
            raise InputError(f"The similarities to user {user!r} must be positive numbers.")
        if row in others or not ratings.user_counts[found].all():
            raise InputError(f"The neighbours of {user!r} must be other users, who have ratings.")
        order = np.argsort(found)
        rows[row] = (np.array([len(found)]), found[order], similarity[order])
    return Neighbourhoods(stacked(rows, len(ratings.users)))
