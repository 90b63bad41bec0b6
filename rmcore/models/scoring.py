"""Recommenders that score items by linear algebra, and then take the best."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore.blocks import map_blocks
from rmcore.errors import require_number
from rmcore.models.base import Recommender
from rmcore.models.kernels.top import best_of_rows
from rmcore.models.packing import Packed
from rmcore.models.product import best_products
from rmcore.models.rows import block_of, empty_lists, stacked, unpadded

SCORES_IN_A_BLOCK = 2_000_000


@dataclass(eq=False)
class Scorer(Recommender):
    """Scores are divided by p(i|C) ** `penalty`, as RM2's are by its popularity prior."""

    penalty: float = field(default=0, kw_only=True)

    def __post_init__(self) -> None:
        require_number("penalty", self.penalty, -4, 4)

    def penalised(self, power: float) -> Self:
        return self.vary(penalty=power)

    def _item_factors(self, allowed: ndarray | None) -> ndarray:
        """What each item's score is multiplied by. NaN rules the item out."""
        factors = self._data.item().rarity ** self.penalty
        return factors if allowed is None else np.where(allowed, factors, np.nan)


class SparseScorer(Scorer):
    """Scores are a sparse product. An item with no evidence, a score of 0, is not recommended."""

    @abstractmethod
    def _product(
        self, profiles: sparse.csr_array, rows: ndarray
    ) -> tuple[sparse.csr_array, Packed]:
        """A row of weights for each profile, and a packed row for each item."""

    def _lists(
        self, profiles: sparse.csr_array, rows: ndarray, n: int, allowed: ndarray | None
    ) -> sparse.csr_array:
        factors = self._item_factors(allowed)
        return best_products(*self._product(profiles, rows), factors, profiles, n)


class DenseScorer(Scorer):
    """Every item gets a score, for a block of users at a time."""

    @abstractmethod
    def _scores(self, profiles: sparse.csr_array, rows: ndarray) -> ndarray:
        """(profiles, items). An item with NaN is not recommended."""

    def _lists(
        self, profiles: sparse.csr_array, rows: ndarray, n: int, allowed: ndarray | None
    ) -> sparse.csr_array:
        shared = (self, profiles, rows, self._item_factors(allowed), n)
        size = int(np.clip(SCORES_IN_A_BLOCK // max(self._data.matrix.shape), 16, 128))
        blocks = map_blocks(_best_block, shared, len(rows), "Lists", size)
        return stacked(blocks, profiles.shape[1])


def _best_block(shared: Any, start: int, stop: int) -> tuple[ndarray, ...]:
    model, profiles, rows, factors, n = shared
    scores = np.multiply(model._scores(profiles[start:stop], rows[start:stop]), factors, order="C")
    lists = empty_lists(stop - start, n)
    best_of_rows(
        scores, block_of(profiles, start, stop), np.arange(len(factors), dtype=np.int32), *lists
    )
    return unpadded(*lists)
