"""Ranked lists, the same for users and for TREC topics."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rmcore.errors import require_count, require_kind

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """One ranked list for each user (or topic), best first. A list may be empty.

    List `u` belongs to `users[u]` and holds `items[ranked[starts[u]:starts[u + 1]]]`;
    `scores` lines up with `ranked`.
    """

    users: np.ndarray
    items: np.ndarray
    starts: np.ndarray
    ranked: np.ndarray
    scores: np.ndarray

    @classmethod
    def from_padded(
        cls, users: np.ndarray, items: np.ndarray, ranked: np.ndarray, scores: np.ndarray
    ) -> Run:
        """From two (lists, depth) arrays, in which position -1 pads a short list."""
        filled = ranked >= 0
        starts = np.concatenate([[0], np.cumsum(filled.sum(axis=1))])
        return cls(users, items, starts, ranked[filled], scores[filled])

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def owners(self) -> np.ndarray:
        """For each entry, the position of its list."""
        return np.repeat(np.arange(len(self.users)), self.lengths)

    @property
    def ranks(self) -> np.ndarray:
        """For each entry, its rank, from 1."""
        return np.arange(1, len(self.ranked) + 1) - np.repeat(self.starts[:-1], self.lengths)

    def top(self, n: int) -> Run:
        """The first `n` entries of each list."""
        if require_count("n", n, 0) >= self.lengths.max(initial=0):
            return self
        kept = self.ranks <= n
        starts = np.concatenate([[0], np.cumsum(np.minimum(self.lengths, n))])
        return Run(self.users, self.items, starts, self.ranked[kept], self.scores[kept])

    def rows(self) -> Iterator[tuple[Any, Any, int, float]]:
        """Each entry as (user, item, rank, score)."""
        return zip(*(column.tolist() for column in self._columns().values()), strict=True)

    def to_frame(self) -> pd.DataFrame:
        """A table with the columns user, item, rank (from 1) and score."""
        import pandas as pd

        return pd.DataFrame(self._columns())

    def _columns(self) -> dict[str, np.ndarray]:
        users, items = self.users[self.owners], self.items[self.ranked]
        return {"user": users, "item": items, "rank": self.ranks, "score": self.scores}

    def __repr__(self) -> str:
        return f"Run(lists={len(self.users):,}, entries={len(self.ranked):,})"

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(index=False, max_rows=10, float_format="{:.3f}".format)
        return f"<p>{self!r}</p>{table}"


def require_run(run: object) -> None:
    require_kind("The run", run, Run, "a Run, as recommend and read_run return")
