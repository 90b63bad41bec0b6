"""Baselines on the whole matrix R of ratings, (users, items)."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore.errors import InputError, require_count, require_number
from rmcore.models.collection import Collection
from rmcore.models.rows import row_sums
from rmcore.models.scoring import DenseScorer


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
