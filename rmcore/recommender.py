"""What all recommenders share: `fit`, then `recommend`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore._fast.blocks import map_blocks
from rmcore._fast.csr import block_of, empty_lists, require_room, stacked, take_rows, unpadded
from rmcore._fast.packing import Packed
from rmcore._fast.product import best_products
from rmcore._fast.top import best_of_rows
from rmcore._support import ids
from rmcore.errors import InputError, note, require_count, require_number
from rmcore.ratings import Ratings, compact_csr
from rmcore.run import Run
from rmcore.training import Collection, require_rating_range


@dataclass(eq=False)
class Recommender(ABC):
    """A model is its settings. Lists leave out what the user rated; ties go to the lower id."""

    _learnt_from: ClassVar[tuple[str, ...]] = ()
    """The settings that `_learn` reads."""

    def fit(self, ratings: Ratings) -> Self:
        """Learn from the ratings, and return the model."""
        return self._fit(Collection(ratings))

    def recommend(
        self,
        n: int = 10,
        users: Iterable[Any] | None = None,
        candidates: Iterable[Any] | None = None,
    ) -> Run:
        """The `n` best items for each of `users` (default: all), among `candidates` (default: all).

        A user of whom the model knows nothing useful, such as one with no neighbour, gets no list.
        """
        ratings = self._fitted.ratings
        if users is None:
            rows = np.arange(len(ratings.users))
            return self._run(ratings.users, ratings.matrix, rows, n, candidates)
        rows = ids.require(ratings.user_index, users, "user")
        rows = rows[np.sort(np.unique(rows, return_index=True)[1])]
        return self._run(ratings.users[rows], take_rows(ratings.matrix, rows), rows, n, candidates)

    def recommend_new(
        self, ratings: Mapping[Any, float], n: int = 10, candidates: Iterable[Any] | None = None
    ) -> Run:
        """A list for a user who is not in the training data, from their {item: rating}."""
        name, nobody = np.array(["new"], object), np.array([-1])
        return self._run(name, self._new_profile(ratings), nobody, n, candidates)

    def vary(self, **settings: Any) -> Self:
        """A fitted copy with other settings, which shares all the work that they leave alone."""
        known = [field.name for field in fields(self)]
        if unknown := [name for name in settings if name not in known]:
            raise InputError(
                f"{type(self).__name__} has no setting {unknown[0]!r}. It has: {', '.join(known)}."
            )
        other = replace(self, **settings)
        if any(getattr(other, name) != getattr(self, name) for name in self._learnt_from):
            return other._fit(self._fitted)
        return other._fit(self._fitted, self._learnt)

    @abstractmethod
    def penalised(self, power: float) -> Self:
        """A fitted copy that divides each item's evidence by its popularity to this power."""

    @abstractmethod
    def _learn(self, data: Collection) -> Any: ...

    @abstractmethod
    def _lists(
        self, profiles: sparse.csr_array, rows: ndarray, n: int, allowed: ndarray | None
    ) -> sparse.csr_array:
        """Each profile's list as a CSR row, best first. `rows` is -1 for a new user."""

    def _fit(self, data: Collection, learnt: Any = None) -> Self:
        self._learnt = self._learn(data) if learnt is None else learnt
        self._data = data
        return self

    @property
    def _fitted(self) -> Collection:
        if not hasattr(self, "_data"):
            raise InputError("The model is not fitted yet. Call fit(ratings) first.")
        return self._data

    def _new_profile(self, ratings: Mapping[Any, float]) -> sparse.csr_array:
        known = self._fitted.ratings
        try:
            ratings = {str(item): float(rating) for item, rating in ratings.items()}
        except (AttributeError, TypeError, ValueError):
            raise InputError("A new user's ratings are {item: number}.") from None
        columns, values = ids.positions(known.item_index, ratings), np.array([*ratings.values()])
        require_rating_range(values)
        kept = np.flatnonzero((columns >= 0) & (known.item_counts[columns] > 0))
        if len(kept) < len(columns):
            note(f"{len(columns) - len(kept):,} of the items have no rating to go by: left out.")
        kept = kept[np.argsort(columns[kept])]
        return compact_csr(values[kept], columns[kept], [0, len(kept)], len(known.items))

    def _list_length(self, users: int, n: int) -> int:
        n = min(require_count("n", n), len(self._fitted.ratings.items))
        require_room(users, n, "items")
        return n

    def _run(
        self, users: ndarray, profiles: sparse.csr_array, rows: ndarray, n: int, candidates: Any
    ) -> Run:
        ratings, allowed = self._fitted.ratings, None
        n = self._list_length(len(rows), n)
        if candidates is not None:
            allowed = np.zeros(len(ratings.items), bool)
            allowed[ids.require(ratings.item_index, candidates, "item")] = True
        lists = self._lists(profiles, rows, n, allowed)
        return Run(users, ratings.items, lists.indptr, lists.indices, lists.data)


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
