"""How alike two users are. Each measure is scale[v] * (query of u · document of v)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore.blocks import map_blocks
from rmcore.errors import require_number
from rmcore.models.collection import Collection
from rmcore.models.kernels.nearest import find_nearest
from rmcore.models.packing import Packed, pack
from rmcore.models.rows import (
    block_of,
    empty_lists,
    require_room,
    row_sums,
    stacked,
    unpadded,
    with_entries,
)


class Similarity(ABC):
    @abstractmethod
    def index(self, data: Collection) -> tuple[Packed, ndarray]:
        """The users as documents, and their scales."""

    @abstractmethod
    def nearest(
        self, index: Any, profiles: sparse.csr_array, selves: ndarray, k: int
    ) -> sparse.csr_array:
        """For each profile, the similarities of the `k` nearest users but for `selves`."""


@dataclass(frozen=True)
class Cosine(Similarity):
    """The cosine of two users' ratings (Eq. 2)."""

    def index(self, data: Collection) -> tuple[Packed, ndarray]:
        return data.packing[0], _inverse_norms(data.matrix)

    def nearest(
        self, index: Any, profiles: sparse.csr_array, selves: ndarray, k: int
    ) -> sparse.csr_array:
        packed, scale = index
        found = nearest(packed, scale, profiles, selves, k)
        own_scale = scale[selves] if (selves >= 0).all() else _inverse_norms(profiles)
        found.data *= np.repeat(own_scale, np.diff(found.indptr))
        return found


@dataclass(frozen=True)
class QueryLikelihood(Similarity):
    """How much better v's language model explains u's ratings than the collection alone does:
    Σ_j r(u, j) ** rating_power * log(p(j|v) / (λ p(j|C))), with Jelinek-Mercer smoothing λ.

    After Valcarce et al. (ECIR 2016). Sharing a rare item counts for more than a popular one.
    """

    smoothing: float = 0.85
    rating_power: float = 1

    def __post_init__(self) -> None:
        require_number("smoothing", self.smoothing, 1e-6, 1 - 1e-6)
        require_number("rating_power", self.rating_power, 0, 8)

    def index(self, data: Collection) -> tuple[Packed, ndarray]:
        matrix, λ = data.matrix, self.smoothing
        lift = matrix.data / data.totals[data.ratings.rows] / data.item().popularity[matrix.indices]
        documents = with_entries(matrix, np.log1p((1 - λ) / λ * lift))
        return pack(documents, data.ratings.item_counts)[0], np.ones(matrix.shape[0])

    def nearest(
        self, index: Any, profiles: sparse.csr_array, selves: ndarray, k: int
    ) -> sparse.csr_array:
        packed, scale = index
        return nearest(
            packed, scale, with_entries(profiles, profiles.data**self.rating_power), selves, k
        )


def _inverse_norms(matrix: sparse.csr_array) -> ndarray:
    squares = row_sums(matrix.indptr, matrix.data**2)
    return 1 / np.sqrt(np.where(squares > 0, squares, np.inf))


def _nearest_block(shared: Any, start: int, stop: int) -> tuple[ndarray, ...]:
    packed, scale, queries, selves, k = shared
    lists = empty_lists(stop - start, k)
    find_nearest(packed, scale, *block_of(queries, start, stop), selves[start:stop], *lists)
    return unpadded(*lists)


def nearest(
    packed: Packed, scale: ndarray, queries: sparse.csr_array, selves: ndarray, k: int
) -> sparse.csr_array:
    """For each query, the `k` documents with the largest positive scale * (query · document).

    `selves` names the document that each query may not choose, or -1.
    """
    k = min(k, len(scale))
    require_room(len(selves), k, "neighbours")
    shared = (packed, scale, queries, selves.astype(np.int32), k)
    return stacked(map_blocks(_nearest_block, shared, len(selves), "Neighbours"), len(scale))
