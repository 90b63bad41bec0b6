"""The RM2 recommender (Valcarce et al. 2016, Eq. 1)."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore._fast.blocks import map_blocks
from rmcore._fast.csr import block_of, empty_lists, reduce_rows, row_shares, stacked, unpadded
from rmcore._fast.search import search
from rmcore._fast.tables import evaluate_setting, prepare_candidates
from rmcore._support import ids
from rmcore.errors import InputError, require_count, require_kind
from rmcore.neighbours import Cosine, Neighbourhoods, Similarity, nearest_users, supplied
from rmcore.priors import (
    ItemPrior,
    NeighbourPrior,
    PopularityPrior,
    SimilarityPrior,
    require_item_prior,
)
from rmcore.recommender import Recommender
from rmcore.smoothers import Additive, Smoother, require_smoother
from rmcore.training import Collection

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The score of one item for one user, taken apart. Both tables have the weightiest first."""

    score: float
    neighbours: pd.DataFrame
    """neighbour, similarity, rating (of the item; 0 for none) and share. The share is the
    neighbour's part of Eq. 1's sum, averaged over the user's items; the shares add up to 1."""
    items: pd.DataFrame
    """item, rating (the user's) and lift: log p(i, j) / (p(i) p(j)) within the neighbourhood.
    It is positive where the neighbours who like this item also like the recommended one."""

    def __repr__(self) -> str:
        tables = (table.head().to_string(index=False) for table in (self.neighbours, self.items))
        return "\n\n".join([f"Score {self.score:.3f}", *tables])

    def _repr_html_(self) -> str:
        parts = [f"<p>Score {self.score:.3f}</p>"]
        for title, table in (("neighbours", self.neighbours), ("rated items", self.items)):
            parts.append(f"<p>The weightiest of {len(table):,} {title}</p>")
            parts.append(table.head().to_html(index=False, float_format="{:.3f}".format))
        return "".join(parts)


def explain(
    smoother: Smoother,
    data: Collection,
    profile: sparse.csr_array,
    neighbourhood: tuple[ndarray, ndarray, ndarray],
    column: int,
    log_prior: float,
) -> Explanation:
    import pandas as pd

    near, similarity, p_v = neighbourhood
    by_id = np.argsort(near)
    near, similarity, p_v = near[by_id], similarity[by_id], p_v[by_id]
    columns = np.append(profile.indices, column)
    given = data.matrix[near][:, columns].toarray()
    models = smoother.probability(given, data.user(near[:, None]), data.item(columns))
    p_j, p_i = models[:, :-1], models[:, -1]
    joint = (p_v * p_i)[:, None] * p_j
    sums = joint.sum(axis=0)
    if not sums.all():
        raise InputError("Nobody rated this item, so under this smoother its probability is 0.")
    neighbours = {
        "neighbour": data.ratings.users[near],
        "similarity": similarity,
        "rating": given[:, -1],
        "share": (joint / sums).mean(axis=1),
    }
    lift = np.log(sums / ((p_v @ p_i) * (p_v @ p_j)))
    items = {"item": data.ratings.items[profile.indices], "rating": profile.data, "lift": lift}
    tables = (
        pd.DataFrame(table)
        .iloc[np.argsort(-weight.round(12), kind="stable")]
        .reset_index(drop=True)
        for table, weight in ((neighbours, neighbours["share"]), (items, lift))
    )
    return Explanation(float(np.log(sums).sum() + (1 - len(sums)) * log_prior), *tables)


_scratch = threading.local()  # Kept from block to block, so a large catalogue costs nothing.


@dataclass(eq=False)
class RM2(Recommender):
    """Scores an item by the natural log of p(i) Π_j Σ_v p(i|v) p(v) p(j|v) / p(i), where j runs
    over the user's items and v over their neighbours.

    `neighbours` is how many of the most similar users to take, or your own neighbourhoods:
    {user: [neighbour, ...]} or {user: {neighbour: similarity}}. The defaults are the paper's.
    An item that nobody rated scores -inf under a smoother whose background is the collection.

    >>> import pandas as pd, rmcore as rm
    >>> rows = [("ann", "Alien", 5), ("bo", "Alien", 4), ("bo", "Brazil", 5), ("bo", "Cars", 2)]
    >>> ratings = rm.Ratings.from_frame(pd.DataFrame(rows, columns=["user", "item", "rating"]))
    >>> rm.RM2(rm.Additive(0.01)).fit(ratings).recommend(n=2).to_frame().round(2)
      user    item  rank  score
    0  ann  Brazil     1  -1.80
    1  ann    Cars     2  -2.71
    """

    smoother: Smoother = Additive(0.01)
    neighbours: int | Mapping[Any, Any] = 50
    item_prior: ItemPrior = PopularityPrior(0)
    neighbour_prior: NeighbourPrior = SimilarityPrior(0)
    similarity: Similarity = Cosine()

    _learnt_from = ("neighbours", "similarity")

    def __post_init__(self) -> None:
        require_smoother(self.smoother)
        require_item_prior(self.item_prior)
        wanted = "a prior such as SimilarityPrior(2)"
        require_kind("neighbour_prior", self.neighbour_prior, NeighbourPrior, wanted)
        require_kind("similarity", self.similarity, Similarity, "Cosine() or QueryLikelihood()")
        if not isinstance(self.neighbours, Mapping):
            require_count("neighbours", self.neighbours)

    def penalised(self, power: float) -> Self:
        return self.vary(item_prior=PopularityPrior(power))

    def neighbours_of(self, user: Any) -> dict[Any, float]:
        """The user's neighbours and their similarities, the nearest first."""
        ratings = self._fitted.ratings
        (row,) = ids.require(ratings.user_index, [user], "user")
        _, near, similarity = block_of(self._learnt.known, row, row + 1)
        order = np.lexsort((near, -(similarity / similarity.max(initial=0)).round(12)))
        return dict(
            zip(ratings.users[near[order]].tolist(), similarity[order].tolist(), strict=True)
        )

    def explain(self, user: Any, item: Any) -> Explanation:
        """Which neighbours and which of the user's items account for an item's score.

        `user` is an id, or a new user's {item: rating}.
        """
        ratings = self._fitted.ratings
        if hasattr(user, "items"):
            profile, rows = self._new_profile(user), np.array([-1])
        else:
            rows = ids.require(ratings.user_index, [user], "user")
            profile = ratings.matrix[rows]
        (column,) = ids.require(ratings.item_index, [item], "item")
        starts, near, similarity = block_of(self._learnt.of(profile, rows), 0, 1)
        if not (len(near) and profile.nnz):
            raise InputError("This user has no neighbour, and so no recommendation to explain.")
        neighbourhood = (near, similarity, _chances(self.neighbour_prior, starts, similarity))
        log_prior = self._setting.log_prior[column]
        return explain(self.smoother, self._data, profile, neighbourhood, column, log_prior)

    def mass_moved(self) -> float:
        """The share of a user's probability that goes to the background, averaged over users."""
        return float(self._setting.b[self._fitted.totals > 0].mean())

    def exact_scores(self, n: int = 10) -> ndarray:
        """How many items the search scores exactly for each user's top `n`."""
        matrix = self._fitted.matrix
        users, n = np.arange(matrix.shape[0]), self._list_length(matrix.shape[0], n)
        return self._search(matrix, users, n, None)[1]

    def _learn(self, data: Collection) -> Neighbourhoods:
        if isinstance(self.neighbours, Mapping):
            return supplied(data.ratings, self.neighbours)
        return nearest_users(data, self.neighbours, self.similarity)

    def _fit(self, data: Collection, learnt: Any = None) -> Self:
        setting = evaluate_setting(self.smoother, self.item_prior, data)
        super()._fit(data, learnt)
        self._setting, self._all_items = setting, prepare_candidates(setting, data)
        return self

    def _lists(
        self, profiles: sparse.csr_array, rows: ndarray, n: int, allowed: ndarray | None
    ) -> sparse.csr_array:
        return self._search(profiles, rows, n, allowed)[0]

    def _search(
        self, profiles: sparse.csr_array, rows: ndarray, n: int, allowed: ndarray | None
    ) -> tuple[sparse.csr_array, ndarray]:
        candidates = self._all_items
        if allowed is not None:
            candidates = prepare_candidates(self._setting, self._data, allowed)
        model = (self._data.packing[0], self._setting, candidates)
        near = self._learnt.of(profiles, rows)
        shared = (model, profiles, near, self.neighbour_prior, n)
        blocks = map_blocks(_search_block, shared, len(rows), "Lists")
        lists = stacked((block[:3] for block in blocks), profiles.shape[1])
        return lists, np.concatenate([block[3] for block in blocks])


def _chances(prior: NeighbourPrior, starts: ndarray, similarity: ndarray) -> ndarray:
    """p(v) for each entry of some neighbourhoods."""
    nearest = reduce_rows(np.maximum, starts, similarity)
    relative = similarity / np.repeat(nearest, np.diff(starts))
    with np.errstate(invalid="ignore"):
        chances = row_shares(starts, np.broadcast_to(prior.weight(relative), relative.shape))
    if not (chances >= 0).all():
        raise InputError(f"{prior!r} must give neighbours positive weights.")
    return chances


def _search_block(shared: Any, start: int, stop: int) -> tuple[ndarray, ...]:
    model, profiles, neighbourhoods, prior, n = shared
    starts, near, similarity = block_of(neighbourhoods, start, stop)
    users = (block_of(profiles, start, stop), (starts, near, _chances(prior, starts, similarity)))
    items = profiles.shape[1]
    if getattr(_scratch, "items", 0) != items:
        _scratch.items, _scratch.zeros = items, (np.zeros(items, np.uint32), np.zeros(items))
    lists, scored = empty_lists(stop - start, n), np.zeros(stop - start, np.int32)
    search(*model, *users, *_scratch.zeros, *lists, scored)
    return *unpadded(*lists), scored
