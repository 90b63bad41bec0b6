"""How alike two users are. Each measure is scale[v] * (query of u · document of v)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore.errors import require_number
from rmcore.models.collection import Collection
from rmcore.models.packing import Packed, pack
from rmcore.models.product import nearest
from rmcore.models.rows import row_sums, with_entries


class Similarity(ABC):
    """A way to find each user's nearest others."""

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
        found = nearest(profiles, packed, scale, selves, k)
        own_scale = scale[selves] if (selves >= 0).all() else _inverse_norms(profiles)
        found.data *= np.repeat(own_scale, np.diff(found.indptr))
        return found


@dataclass(frozen=True)
class QueryLikelihood(Similarity):
    """How much better v's language model explains u's ratings than the collection alone does:
    Σ_j r(u, j) ** rating_power * log(p(j|v) / (λ p(j|C))), with Jelinek-Mercer smoothing λ.

    After Valcarce et al. (ECIR 2016). Sharing a rare item counts for more than a popular one.
    """

    smoothing: float = 0.75
    rating_power: float = 1

    def __post_init__(self) -> None:
        require_number("smoothing", self.smoothing, 1e-6, 1 - 1e-6)
        require_number("rating_power", self.rating_power, 0, 8)

    def index(self, data: Collection) -> tuple[Packed, ndarray]:
        matrix, λ = data.matrix, self.smoothing
        lift = matrix.data / data.totals[data.ratings.rows] / data.item().popularity[matrix.indices]
        documents = with_entries(matrix, np.log1p((1 - λ) / λ * lift))
        return pack(documents)[0], np.ones(matrix.shape[0])

    def nearest(
        self, index: Any, profiles: sparse.csr_array, selves: ndarray, k: int
    ) -> sparse.csr_array:
        packed, scale = index
        return nearest(
            with_entries(profiles, profiles.data**self.rating_power), packed, scale, selves, k
        )


def _inverse_norms(matrix: sparse.csr_array) -> ndarray:
    squares = row_sums(matrix.indptr, matrix.data**2)
    return 1 / np.sqrt(np.where(squares > 0, squares, np.inf))
