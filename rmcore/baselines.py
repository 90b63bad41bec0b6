"""Baselines on neighbourhoods of users or of items."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore._fast.csr import reduce_rows, row_shares, row_sums, with_entries
from rmcore._fast.packing import Packed, pack
from rmcore._fast.product import nearest
from rmcore._fast.tables import decompose
from rmcore.errors import InputError, require_count, require_number
from rmcore.neighbours import Cosine, Neighbourhoods, nearest_users
from rmcore.recommender import DenseScorer, SparseScorer
from rmcore.smoothers import Additive, Smoother, require_smoother
from rmcore.training import Collection


@dataclass(eq=False)
class Popularity(DenseScorer):
    """The number of users who rated the item."""

    def _learn(self, data: Collection) -> ndarray:
        return data.ratings.item_counts.astype(float)

    def _scores(self, profiles: sparse.csr_array, rows: ndarray) -> ndarray:
        return np.tile(self._learnt, (len(rows), 1))


@dataclass(eq=False)
class PureSVD(DenseScorer):
    """r_u V Vᵀ, where V holds the leading right singular vectors of R (Cremonesi et al. 2010)."""

    factors: int = 20

    _learnt_from = ("factors",)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("factors", self.factors)

    def _learn(self, data: Collection) -> ndarray:
        from scipy.sparse.linalg import svds

        rank = min(self.factors, min(data.matrix.shape) - 1)
        if rank < 1:
            raise InputError("PureSVD needs at least two users and two items.")
        _require_memory(4 * 8 * rank * sum(data.matrix.shape), f"PureSVD with {rank:,} factors")
        _, values, vectors = svds(data.matrix, rank, rng=0, return_singular_vectors="vh")
        return np.ascontiguousarray(vectors[values > 1e-7 * values.max()].T)

    def _scores(self, profiles: sparse.csr_array, rows: ndarray) -> ndarray:
        return _without_noise(profiles @ self._learnt @ self._learnt.T, profiles)


@dataclass(eq=False)
class EASE(DenseScorer):
    """r_u B, with B = I - P / diag(P) and P = (RᵀR + l2 I)⁻¹ (Steck 2019).

    B is dense, so a catalogue too large for the free memory is refused.
    """

    l2: float = 5000

    _learnt_from = ("l2",)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("l2", self.l2, 1e-6, 1e30)

    def _learn(self, data: Collection) -> ndarray:
        from scipy.linalg import inv

        items = data.matrix.shape[1]
        _require_memory(4 * 8 * items**2, f"EASE on {items:,} items")
        gram = data.gram.copy()
        gram[np.diag_indices(items)] += self.l2
        try:
            weights = np.ascontiguousarray(inv(gram.T, overwrite_a=True, assume_a="pos").T)
        except np.linalg.LinAlgError:
            raise InputError(
                f"Beside ratings of up to {data.matrix.data.max():g}, EASE's l2 of {self.l2:g} is "
                "lost in rounding. Raise l2, or scale the ratings down."
            ) from None
        weights /= -weights.diagonal()
        np.fill_diagonal(weights, 0)
        return weights

    def _scores(self, profiles: sparse.csr_array, rows: ndarray) -> ndarray:
        return _without_noise(profiles @ self._learnt, profiles)


def _without_noise(scores: ndarray, profiles: sparse.csr_array) -> ndarray:
    """Scores that are 0 but for rounding become 0, so that they tie."""
    noise = 1e-13 * row_sums(profiles.indptr, profiles.data)
    scores *= np.abs(scores) > noise[:, None]
    return scores


def _require_memory(needed: int, what: str) -> None:
    import psutil

    if needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{what} needs {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. "
            "Drop rare items, or use a sparse model such as RM2."
        )


def _rows_sum_to_one(matrix: sparse.csr_array) -> sparse.csr_array:
    return with_entries(matrix, row_shares(matrix.indptr, matrix.data))


@dataclass(eq=False)
class _KNN(SparseScorer):
    neighbours: int = 100
    power: float = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("neighbours", self.neighbours)
        require_number("power", self.power, 0, 16)


class UserKNN(_KNN):
    """Σ_v cosine(u, v) ** power * r(v, i), over the user's nearest users v (Ning et al. 2015)."""

    _learnt_from = ("neighbours",)

    def _learn(self, data: Collection) -> Neighbourhoods:
        return nearest_users(data, self.neighbours, Cosine())

    def _product(
        self, profiles: sparse.csr_array, rows: ndarray
    ) -> tuple[sparse.csr_array, Packed]:
        near = self._learnt.of(profiles, rows)
        return with_entries(near, near.data**self.power), self._data.transposed.packing[0]


class ItemKNN(_KNN):
    """Σ_j r(u, j) cosine(i, j) ** power, over the item's nearest items j (Ning et al. 2015)."""

    _learnt_from = ("neighbours", "power")

    def _learn(self, data: Collection) -> Packed:
        near = nearest_users(data.transposed, self.neighbours, Cosine()).known
        return pack(with_entries(near, near.data**self.power))[0]

    def _product(
        self, profiles: sparse.csr_array, rows: ndarray
    ) -> tuple[sparse.csr_array, Packed]:
        return profiles, self._learnt


@dataclass(eq=False)
class RP3beta(SparseScorer):
    """The chance that a walk from the user through an item and another user ends at the item,
    over its number of raters to the power beta (Paudel et al. 2016).

    Steps go in proportion to the ratings, and each item keeps its `neighbours` likeliest ends.
    """

    neighbours: int = 200
    beta: float = 0.6

    _learnt_from = ("neighbours", "beta")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("neighbours", self.neighbours)
        require_number("beta", self.beta, -4, 4)

    def _learn(self, data: Collection) -> Packed:
        to_users = _rows_sum_to_one(data.transposed.matrix)
        # The step on from user v is r(v, i) over v's total, so the total can be divided out here.
        via_users = with_entries(to_users, to_users.data / data.totals[to_users.indices])
        discount = np.maximum(data.ratings.item_counts, 1.0) ** -self.beta
        ratings, items = data.transposed.packing[0], np.arange(len(discount))
        return pack(nearest(via_users, ratings, discount, items, self.neighbours).T.tocsr())[0]

    def _product(
        self, profiles: sparse.csr_array, rows: ndarray
    ) -> tuple[sparse.csr_array, Packed]:
        return _rows_sum_to_one(profiles), self._learnt


@dataclass(eq=False)
class RM1(DenseScorer):
    """Σ_v p(i|v) Π_j p(j|v) over the user's neighbours (Parapar et al. 2013), scaled to sum to 1.

    The product makes one neighbour outweigh the rest, unless the smoothing is heavy.
    """

    neighbours: int = 100
    smoother: Smoother = Additive(100)

    _learnt_from = ("neighbours",)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("neighbours", self.neighbours)
        require_smoother(self.smoother)

    def _learn(self, data: Collection) -> Neighbourhoods:
        return nearest_users(data, self.neighbours, Cosine())

    def _fit(self, data: Collection, learnt: Any = None) -> Self:
        _, self._b, self._q = decompose(self.smoother, data)
        matrix, rows = data.matrix, data.ratings.rows
        rated = self.smoother.probability(matrix.data, data.user(rows), data.item(matrix.indices))
        unrated = self._b[rows] * self._q[matrix.indices]
        self._s = with_entries(matrix, rated - unrated)
        self._log_lift = with_entries(matrix, np.log(rated / unrated)).T.tocsr()
        return super()._fit(data, learnt)

    def _scores(self, profiles: sparse.csr_array, rows: ndarray) -> ndarray:
        near, own = self._learnt.of(profiles, rows), with_entries(profiles, np.ones(profiles.nnz))
        u, v = near.tocoo().coords
        log_product = (own @ self._log_lift).toarray()[u, v] + own.sum(1)[u] * np.log(self._b[v])
        largest = reduce_rows(np.maximum, near.indptr, log_product)
        weights = _rows_sum_to_one(with_entries(near, np.exp(log_product - largest[u])))
        scores = (weights @ self._s).toarray() + np.outer(weights @ self._b, self._q)
        scores[np.diff(near.indptr) == 0] = np.nan
        return scores
