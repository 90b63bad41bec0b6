"""What the models know of the training ratings, whatever their settings."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore._fast.csr import row_sums
from rmcore._fast.packing import Cells, Packed, pack
from rmcore.errors import InputError
from rmcore.ratings import Ratings
from rmcore.smoothers import Item, User


class Collection:
    """Statistics of the ratings, each worked out when it is first needed."""

    def __init__(self, ratings: Ratings) -> None:
        if not isinstance(ratings, Ratings):
            raise InputError(
                "fit takes Ratings: use read_ratings, Ratings.from_frame or from_sparse."
            )
        if not len(ratings):
            raise InputError("There are no ratings to fit on.")
        self.ratings, self.matrix = ratings, ratings.matrix
        self.lowest_rating = require_rating_range(ratings.matrix.data)

    @cached_property
    def packing(self) -> tuple[Packed, Cells]:
        return pack(self.matrix)

    @cached_property
    def transposed(self) -> "Collection":
        """The same ratings, with the items as users."""
        return Collection(Ratings(self.matrix.T.tocsr(), self.ratings.items, self.ratings.users))

    @cached_property
    def totals(self) -> ndarray:
        return row_sums(self.matrix.indptr, self.matrix.data)

    @cached_property
    def masses(self) -> ndarray:
        return self.matrix.T @ np.ones(self.matrix.shape[0])

    @cached_property
    def by_popularity(self) -> ndarray:
        return np.argsort(self.masses, kind="stable")

    @cached_property
    def gram(self) -> ndarray:
        """RᵀR, dense."""
        items = self.matrix.shape[1]
        if (self.ratings.user_counts**2.0).mean() < items**2 / 1000:
            return (self.transposed.matrix @ self.matrix).toarray()
        gram = np.zeros((items, items))
        for first in range(0, self.matrix.shape[0], items):  # BLAS wins, though it adds up zeros.
            block = self.matrix[first : first + items].toarray()
            gram += block.T @ block
        return gram

    @cached_property
    def _histograms(self) -> tuple[ndarray, sparse.csr_array]:
        """The distinct ratings, and how often each user gave each."""
        levels, pattern = np.unique(self.matrix.data), self.matrix.indptr.copy()
        entries = (np.ones(self.matrix.nnz), np.searchsorted(levels, self.matrix.data), pattern)
        counts = sparse.csr_array(entries, shape=(self.matrix.shape[0], len(levels)))
        return levels, counts.tocsc().tocoo().tocsr()

    def user(self, rows: Any) -> User:
        """The users at `rows`, as a formula sees them."""

        def summed(term: Callable[[Any], Any]) -> ndarray:
            levels, counts = self._histograms
            return (counts @ np.broadcast_to(term(levels), levels.shape))[rows]

        return User(self.totals[rows], self.ratings.user_counts[rows], summed)

    def item(self, columns: Any = slice(None)) -> Item:
        """The items at `columns`, as a formula sees them."""

        def summed(term: Callable[[Item], Any]) -> float:
            return np.broadcast_to(term(self.item()), self.masses.shape).sum()

        mass, everything = self.masses[columns], self.totals.sum()
        rarity = everything / np.maximum(mass, self.lowest_rating)
        return Item(mass / everything, rarity, len(self.masses), summed)


def require_rating_range(values: ndarray) -> float:
    """The lowest rating. Past these limits, products of probabilities leave floating point."""
    lowest = values.min(initial=np.inf)
    if not (lowest >= 1e-15 and values.max(initial=0) <= 1e15):
        raise InputError("Ratings must be positive numbers, from 1e-15 to 1e15.")
    return float(lowest)
