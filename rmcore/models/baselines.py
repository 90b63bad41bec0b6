"""The recommenders that RM2 is measured against. R is the (users, items) matrix of ratings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore.errors import InputError, require_count, require_number
from rmcore.models.collection import Collection
from rmcore.models.neighbours import nearest_users
from rmcore.models.packing import pack
from rmcore.models.rows import block_of, row_shares, row_sums, with_entries
from rmcore.models.scoring import Scorer
from rmcore.models.setting import decompose
from rmcore.models.similarities import Cosine, nearest
from rmcore.models.smoothers import Additive, Smoother


def _rows_sum_to_one(matrix: sparse.csr_array) -> sparse.csr_array:
    return with_entries(matrix, row_shares(matrix.indptr, matrix.data))


@dataclass(eq=False)
class Popularity(Scorer):
    """The number of users who rated the item."""

    def _learn(self, data: Collection) -> ndarray:
        return data.ratings.item_counts.astype(float)

    def _scores(self, profiles: sparse.csr_array, rows: ndarray) -> ndarray:
        return np.tile(self._learnt, (len(rows), 1))


@dataclass(eq=False)
class _Neighbourly(Scorer):
    neighbours: int = 50

    _learnt_from = ("neighbours",)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("neighbours", self.neighbours)

    def _learn(self, data: Collection) -> Any:
        return nearest_users(data, self.neighbours, Cosine())


@dataclass(eq=False)
class UserKNN(_Neighbourly):
    """Σ_v cosine(u, v) ** power * r(v, i) over the user's neighbours (Cremonesi et al. 2010)."""

    power: float = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("power", self.power, 0, 16)

    def _scores(self, profiles: sparse.csr_array, rows: ndarray) -> sparse.csr_array:
        near = self._learnt.of(profiles, rows)
        return with_entries(near, near.data**self.power) @ self._data.matrix


@dataclass(eq=False)
class RM1(_Neighbourly):
    """Σ_v p(i|v) Π_j p(j|v) over the user's neighbours (Parapar et al. 2013), scaled to sum to 1.

    The product makes one neighbour outweigh the rest, unless the smoothing is heavy.
    """

    smoother: Smoother = Additive(1)

    def _fit(self, data: Collection, learnt: Any = None) -> Any:
        _, self._b, self._q = decompose(self.smoother, data)
        matrix, rows = data.matrix, data.ratings.rows
        rated = self.smoother.probability(matrix.data, data.user(rows), data.item(matrix.indices))
        unrated = self._b[rows] * self._q[matrix.indices]
        self._s = with_entries(matrix, rated - unrated)
        self._log_lift = with_entries(matrix, np.log(rated / unrated))
        return super()._fit(data, learnt)

    def _scores(self, profiles: sparse.csr_array, rows: ndarray) -> ndarray:
        near = self._learnt.of(profiles, rows)
        scores = np.full(profiles.shape, np.nan)
        for u in np.flatnonzero(np.diff(near.indptr)):
            v, own = block_of(near, u, u + 1)[1], np.zeros(profiles.shape[1])
            own[block_of(profiles, u, u + 1)[1]] = 1
            log_likelihood = self._log_lift[v] @ own + own.sum() * np.log(self._b[v])
            weight = np.exp(log_likelihood - log_likelihood.max())
            scores[u] = (weight @ self._s[v] + weight @ self._b[v] * self._q) / weight.sum()
        return scores


@dataclass(eq=False)
class ItemKNN(_Neighbourly):
    """Σ_j r(u, j) cosine(j, i) ** power, where each item i keeps its nearest items j."""

    power: float = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("power", self.power, 0, 16)

    _learnt_from = ("neighbours", "power")

    def _learn(self, data: Collection) -> sparse.csr_array:
        near = nearest_users(data.transposed, self.neighbours, Cosine()).known
        return with_entries(near, near.data**self.power).T.tocsr()

    def _scores(self, profiles: sparse.csr_array, rows: ndarray) -> sparse.csr_array:
        return profiles @ self._learnt


@dataclass(eq=False)
class RP3beta(_Neighbourly):
    """The chance that a walk from the user through an item and another user ends at the item,
    over its number of raters to the power beta (Paudel et al. 2017).

    Steps go in proportion to the ratings, and each item keeps its `neighbours` likeliest ends.
    """

    neighbours: int = 200
    beta: float = 0.5

    _learnt_from = ("neighbours", "beta")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("beta", self.beta, -4, 4)

    def _learn(self, data: Collection) -> sparse.csr_array:
        items = data.matrix.shape[1]
        to_users, to_items = _rows_sum_to_one(data.transposed.matrix), _rows_sum_to_one(data.matrix)
        packed, _ = pack(to_items.T.tocsr(), data.ratings.user_counts)
        discount = np.maximum(data.ratings.item_counts, 1.0) ** -self.beta
        return nearest(packed, discount, to_users, np.arange(items), self.neighbours)

    def _scores(self, profiles: sparse.csr_array, rows: ndarray) -> sparse.csr_array:
        return _rows_sum_to_one(profiles) @ self._learnt


@dataclass(eq=False)
class PureSVD(Scorer):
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
class EASE(Scorer):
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
        weights = np.ascontiguousarray(inv(gram.T, overwrite_a=True, assume_a="pos").T)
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
