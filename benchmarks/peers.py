"""What rmcore is timed against. Each gets the matrix in the form that suits it, and all cores."""

import warnings
from functools import partial

import numpy as np
import similaripy
from implicit.nearest_neighbours import CosineRecommender
from scipy import sparse
from threadpoolctl import threadpool_limits

import rmcore as rm
from rmcore._fast.blocks import map_blocks
from rmcore._fast.csr import block_of
from rmcore.neighbours import nearest_users
from rmcore.training import TrainingRatings


def single_precision(ratings: rm.Ratings) -> sparse.csr_matrix:
    """Without the items that nobody rated, on which similaripy can fail."""
    return sparse.csr_matrix(ratings.matrix[:, ratings.item_counts > 0], dtype=np.float32)


def implicit_item_knn(matrix: sparse.csr_matrix, k: int, n: int) -> object:
    model = CosineRecommender(K=k)
    with warnings.catch_warnings(action="ignore"):  # It warns of a conversion that it makes itself.
        model.fit(matrix, show_progress=False)
    return model.recommend(np.arange(matrix.shape[0]), matrix, N=n)


def similaripy_neighbours(matrix: sparse.csr_matrix, k: int) -> sparse.csr_matrix:
    """One more than `k`, as each row finds itself."""
    return similaripy.cosine(matrix, k=k + 1, verbose=False, format_output="csr")


def similaripy_user_knn(matrix: sparse.csr_matrix, k: int, n: int) -> object:
    near = similaripy_neighbours(matrix, k)
    return similaripy.dot_product(near, matrix, k=n, filter_cols=matrix, verbose=False)


def similaripy_item_knn(matrix: sparse.csr_matrix, k: int, n: int) -> object:
    near = similaripy_neighbours(matrix.T.tocsr(), k)
    return similaripy.dot_product(matrix, near.T, k=n, filter_cols=matrix, verbose=False)


def similaripy_rp3beta(matrix: sparse.csr_matrix, k: int, beta: float, n: int) -> object:
    steps = similaripy.rp3beta(matrix.T.tocsr(), alpha=1, beta=beta, k=k, verbose=False)
    return similaripy.dot_product(matrix, steps, k=n, filter_cols=matrix, verbose=False)


class BlasRM2:
    """RM2 the plain way: one BLAS product and `np.log` for each user, over all items."""

    def __init__(self, ratings: rm.Ratings, k: int) -> None:
        self.data = TrainingRatings.of(ratings)
        self.near, self.dense = (
            nearest_users(self.data, k, rm.Cosine()).known,
            ratings.matrix.toarray(),
        )

    def recommend(self, smoother: rm.Smoother, n: int) -> list[np.ndarray]:
        users = np.arange(len(self.dense))
        models = smoother.probability(self.dense, self.data.user(users[:, None]), self.data.item())
        # A user to a core is faster than BLAS's own threads, which leave the logarithms serial.
        with threadpool_limits(1):
            return map_blocks(partial(self._block, models, n), len(users), "Lists")

    def _block(self, models: np.ndarray, n: int, start: int, stop: int) -> np.ndarray:
        lists = []
        for u in range(start, stop):
            own, near = np.flatnonzero(self.dense[u]), models[block_of(self.near, u, u + 1).columns]
            sums = near[:, own].T @ near
            with np.errstate(divide="ignore"):
                scores = np.log(sums, out=sums).sum(axis=0)
            scores[own] = -np.inf
            best = np.argpartition(-scores, min(n, len(scores) - 1))[:n]
            lists.append(best[np.argsort(-scores[best])])
        return np.concatenate(lists)
