"""Training and test ratings."""

from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from rmcore.errors import InputError, require_count, require_kind
from rmcore.ratings import Ratings


@dataclass(frozen=True)
class Split:
    """Training and test ratings that share their users and catalogue, and no pair."""

    train: Ratings
    test: Ratings

    def __post_init__(self) -> None:
        for part in (self.train, self.test):
            require_kind("Each part of a split", part, Ratings, "Ratings")
        pairs = ((self.train.users, self.test.users), (self.train.items, self.test.items))
        if not all(ours is theirs or np.array_equal(ours, theirs) for ours, theirs in pairs):
            raise InputError(
                "The parts of a split must have the same users and catalogue. Make them with "
                "split, read_split, or Ratings.where on all the ratings."
            )

    @property
    def users(self) -> np.ndarray:
        """The users who are measured: those with a test rating."""
        return self.test.users[self.test.user_counts > 0]

    @property
    def candidates(self) -> np.ndarray:
        """The candidates of the TestItems protocol: items with a test rating by anyone."""
        return self.test.items[self.test.item_counts > 0]


def split(ratings: Ratings, held_out: float = 0.2, seed: int = 0, by_time: bool = False) -> Split:
    """Hold out a share of each user's ratings, at random or the latest.

    A share that is not a whole number is rounded at random, so that it is right on average even
    for tiny profiles. Every user keeps a training rating. Row order plays no part.

    A part of a split remembers its seed, and splitting it with that seed again takes new draws.
    """
    require_kind("The data to split", ratings, Ratings, "Ratings, as read_ratings returns")
    seed = require_count("seed", seed, 0)
    if not (isinstance(held_out, Real) and 0 < float(held_out) < 1):
        raise InputError(f"The share to hold out must lie between 0 and 1, not {held_out!r}.")
    if by_time and (ratings.times is None or np.ptp(ratings.times) == 0):
        raise InputError("A split by time needs timestamps that differ. Split at random instead.")
    # The same draws would round each user's share the same way twice.
    repeats = (1,) * ratings.seeds.count(seed)
    random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=repeats))
    counts, rows = ratings.user_counts, ratings.rows
    tested = np.minimum(np.floor(held_out * counts + random.random(len(counts))), counts - 1)
    keys = [rows + random.random(len(ratings))]
    if by_time and ratings.times is not None:
        keys += [ratings.times, rows]
    is_test = np.empty(len(ratings), bool)
    is_test[np.lexsort(keys)] = np.arange(len(rows)) >= (ratings.matrix.indptr[1:] - tested)[rows]
    if not is_test.any():
        raise InputError("There are too few ratings per user to hold any out.")
    ratings = replace(ratings, seeds=(*ratings.seeds, seed))
    return Split(ratings.where(~is_test), ratings.where(is_test))
