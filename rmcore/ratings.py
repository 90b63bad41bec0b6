"""A sparse matrix of ratings, with its ids."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from rmcore._fast.csr import compact_csr, starts_of
from rmcore._parsing.columns import Column, choices
from rmcore._support import ids
from rmcore._support.repeats import latest_rows
from rmcore.errors import InputError, note

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """Positive ratings as a (users, items) CSR matrix, its rows and columns in id order.

    `items` is the catalogue, and may hold items that nobody rated. `times`, where there are
    timestamps, lines up with `matrix.data`. `seeds` are those of the splits that it came from.
    """

    matrix: sparse.csr_array
    users: np.ndarray
    items: np.ndarray
    times: np.ndarray | None = None
    seeds: tuple[int, ...] = ()

    @classmethod
    def from_codes(
        cls,
        users: np.ndarray,
        items: np.ndarray,
        rows: np.ndarray,
        columns: np.ndarray,
        values: np.ndarray,
        times: np.ndarray | None = None,
    ) -> Ratings:
        """From distinct ids, and the position in them of each rating's user and item.

        A repeated pair counts once, as its latest rating: the last, without `times`.
        """
        if bad := np.count_nonzero(~(np.isfinite(values) & (values > 0))):
            raise InputError(f"RM2 needs positive ratings, and {bad:,} are not.")
        (users, new_row), (items, new_column) = ids.sort_ids(users), ids.sort_ids(items)
        pairs = new_row[rows].astype(np.int64) * len(items) + new_column[columns]
        order = latest_rows(pairs, times)
        pairs = pairs[order]
        starts = np.searchsorted(pairs, np.arange(len(users) + 1) * len(items))
        entries = (values[order].astype(np.float64, copy=False), pairs % len(items), starts)
        matrix = compact_csr(*entries, columns=len(items))
        return cls(matrix, users, items, None if times is None else times[order])

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        *,
        user: Column = None,
        item: Column = None,
        rating: Column = None,
        time: Column = None,
        drop_invalid: bool = False,
        binary: bool = False,
    ) -> Ratings:
        """From a DataFrame with a row for each rating. Ids keep their type.

        Columns are found, and the options work, as in `read_ratings`.

        >>> import pandas as pd
        >>> Ratings.from_frame(pd.DataFrame({"userId": [1, 1], "movieId": [7, 9], "stars": [4, 5]}))
        Ratings(users=1, items=2, ratings=2)
        """
        from rmcore._parsing.frames import frame_table

        chosen = choices(user, item, rating, time, ignore_ratings=binary and not drop_invalid)
        return cls.from_codes(*frame_table(frame, chosen).entries(drop_invalid, binary))

    @classmethod
    def from_sparse(cls, matrix: Any, users: Any = None, items: Any = None) -> Ratings:
        """From a SciPy sparse matrix with a row for each user and a column for each item.

        `users` and `items` give their ids, by default 0, 1, 2... A stored zero is no rating.

        >>> Ratings.from_sparse(sparse.csr_array([[5, 0, 0], [4, 2, 0]]), users=["ann", "bo"])
        Ratings(users=2, items=3, ratings=3)
        """
        if not sparse.issparse(matrix) or matrix.ndim != 2 or matrix.dtype.kind == "c":
            raise InputError("from_sparse takes a SciPy sparse matrix of users by items.")
        names = (
            _axis_ids("users", users, matrix.shape[0]),
            _axis_ids("items", items, matrix.shape[1]),
        )
        entries = matrix.tocoo()
        rated = entries.data != 0
        rows, columns, values = entries.row[rated], entries.col[rated], entries.data[rated]
        if zeros := len(rated) - len(values):
            note(f"The matrix stores {zeros:,} zeros, which count as no rating.")
        if (bad := ~(np.isfinite(values) & (values > 0))).any():
            first = bad.argmax()
            raise InputError(
                f"The matrix, row {rows[first]}, column {columns[first]}: {values[first]} is not a "
                f"positive rating, which RM2 needs (in all: {bad.sum():,}). Set such entries to 0."
            )
        return cls.from_codes(*names, rows, columns, values)

    def __len__(self) -> int:
        return self.matrix.nnz

    @cached_property
    def user_index(self) -> dict[str, int]:
        return ids.index(self.users)

    @cached_property
    def item_index(self) -> dict[str, int]:
        return ids.index(self.items)

    @property
    def rows(self) -> np.ndarray:
        """For each rating, the position of its user."""
        return np.repeat(np.arange(len(self.users), dtype=np.int32), self.user_counts)

    @cached_property
    def user_counts(self) -> np.ndarray:
        """How many items each user rated."""
        return np.diff(self.matrix.indptr)

    @cached_property
    def item_counts(self) -> np.ndarray:
        """How many users rated each item."""
        return np.bincount(self.matrix.indices, minlength=len(self.items))

    def where(self, keep: np.ndarray) -> Ratings:
        """The ratings for which `keep` is true, with the same users and catalogue."""
        starts = starts_of(keep)[self.matrix.indptr]
        entries = (self.matrix.data[keep], self.matrix.indices[keep], starts)
        times = None if self.times is None else self.times[keep]
        return replace(self, matrix=compact_csr(*entries, columns=len(self.items)), times=times)

    def to_frame(self) -> pd.DataFrame:
        """A table with the columns user, item and rating."""
        import pandas as pd

        users, items = self.users[self.rows], self.items[self.matrix.indices]
        return pd.DataFrame({"user": users, "item": items, "rating": self.matrix.data})

    def __repr__(self) -> str:
        return f"Ratings(users={len(self.users)}, items={len(self.items)}, ratings={len(self)})"

    def _repr_html_(self) -> str:
        first = self.where(np.arange(len(self)) < 5).to_frame()
        return f"<p>{self!r}</p>{first.to_html(index=False)}"


def _axis_ids(name: str, given: Any, count: int) -> np.ndarray:
    if given is None:
        return np.arange(count)
    names = np.asarray(given)
    if names.dtype.kind not in "iu":
        names = np.asarray(given, object)
    if names.shape != (count,) or len(ids.index(names)) != count:
        raise InputError(f"The matrix has {count:,} {name}, so {name}= needs as many distinct ids.")
    return names
