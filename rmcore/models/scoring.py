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

    @abstractmethod
    def _scores(self, profiles: sparse.csr_array, rows: ndarray) -> Any:
        """(profiles, items). If it is sparse, an item without an entry is not recommended."""

    def _lists(
        self, profiles: sparse.csr_array, rows: ndarray, n: int, allowed: ndarray | None
    ) -> sparse.csr_array:
        factor = self._data.item().rarity ** self.penalty
        shared = (
            self,
            profiles,
            rows,
            factor if allowed is None else np.where(allowed, factor, np.nan),
            n,
        )
        size = int(np.clip(SCORES_IN_A_BLOCK // len(factor), 16, 256))
        return stacked(map_blocks(_best_block, shared, len(rows), "Lists", size), len(factor))


def _best_block(shared: Any, start: int, stop: int) -> tuple[ndarray, ...]:
    model, profiles, rows, factor, n = shared
    scores = model._scores(profiles[start:stop], rows[start:stop])
    if sparse.issparse(scores):
        scored = (scores.indptr.astype(np.int32), scores.indices.astype(np.int32), scores.data)
    else:
        starts = np.arange(stop - start + 1, dtype=np.int32) * np.int32(len(factor))
        scored = (starts, np.zeros(0, np.int32), np.ascontiguousarray(scores).ravel())
    values, found = empty_lists(stop - start, n)
    best_of_rows(scored, block_of(profiles, start, stop), factor, values, found)
    return unpadded(values, found)
