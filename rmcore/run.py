"""Ranked lists, the same for users and for TREC topics."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray

from rmcore._support import run_checks
from rmcore.errors import InputError, require_count, require_kind

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """One ranked list for each user (or topic), best first. A list may be empty.

    List `u` belongs to `users[u]` and holds `items[ranked[starts[u]:starts[u + 1]]]`;
    `scores` lines up with `ranked`. The order of a list is the order of its entries: nothing
    sorts a run by its scores.

    A run is checked when it is made: no user has two lists, no list has an item twice, and every
    score is a number. Its lists cannot be changed afterwards.
    """

    users: ndarray
    items: ndarray
    starts: ndarray
    ranked: ndarray
    scores: ndarray
    # A TREC file whose ranks and scores disagree holds two runs, and the official tools differ on
    # which they measure. This is the second. A changed copy must not inherit it, so it has no init.
    _by_rank: Run | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        arrays = run_checks.checked(self.users, self.items, self.starts, self.ranked, self.scores)
        vars(self).update(vars(unchecked_run(*arrays)))

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Run:
        """From a table with the columns user and item (or topic and document), and rank or score.

        Rows may come in any order. A list goes by rising rank, then by falling score, and then by
        item id. Without scores, the score is minus the rank.

        >>> import pandas as pd
        >>> table = pd.DataFrame({"user": "ann", "item": ["Alien", "Heat"], "score": [0.2, 0.9]})
        >>> Run.from_frame(table).to_frame()
          user   item  rank  score
        0  ann   Heat     1    0.9
        1  ann  Alien     2    0.2
        """
        users, owners = run_checks.id_column(frame, "user", "topic")
        items, ranked = run_checks.id_column(frame, "item", "document")
        ranks, scores = run_checks.ranks_and_scores(frame)
        order = np.lexsort((ranked, -scores, ranks, owners))
        return cls(users, items, list_starts(owners, len(users)), ranked[order], scores[order])

    @classmethod
    def from_padded(cls, users: ndarray, items: ndarray, ranked: ndarray, scores: ndarray) -> Run:
        """From two (lists, depth) arrays, in which position -1 pads a short list."""
        ranked, scores = np.asarray(ranked), np.asarray(scores)
        if ranked.ndim != 2 or ranked.shape != scores.shape or ranked.dtype.kind not in "iu":
            raise InputError("ranked (whole numbers) and scores must both be (lists, depth).")
        filled = ranked >= 0
        starts = list_starts(np.nonzero(filled)[0], len(ranked))
        return cls(users, items, starts, ranked[filled], scores[filled])

    @property
    def lengths(self) -> ndarray:
        return np.diff(self.starts)

    @property
    def owners(self) -> ndarray:
        """For each entry, the position of its list."""
        return np.repeat(np.arange(len(self.users)), self.lengths)

    @property
    def ranks(self) -> ndarray:
        """For each entry, its rank, from 1."""
        return np.arange(1, len(self.ranked) + 1) - np.repeat(self.starts[:-1], self.lengths)

    def top(self, n: int) -> Run:
        """The first `n` entries of each list."""
        if require_count("n", n, 0) >= self.lengths.max(initial=0):
            return self
        kept, starts = self.ranks <= n, np.append(0, np.cumsum(np.minimum(self.lengths, n)))

        def cut(run: Run) -> list[Run]:
            return [unchecked_run(run.users, run.items, starts, run.ranked[kept], run.scores[kept])]

        return keeping_rank_order(cut, self)[0]

    def rows(self) -> Iterator[tuple[Any, Any, int, float]]:
        """Each entry as (user, item, rank, score)."""
        return zip(*(column.tolist() for column in self._columns().values()), strict=True)

    def to_frame(self) -> pd.DataFrame:
        """A table with the columns user, item, rank (from 1) and score."""
        import pandas as pd

        return pd.DataFrame(self._columns())

    def _columns(self) -> dict[str, ndarray]:
        users, items = self.users[self.owners], self.items[self.ranked]
        return {"user": users, "item": items, "rank": self.ranks, "score": self.scores}

    def __repr__(self) -> str:
        return f"Run(lists={len(self.users):,}, entries={len(self.ranked):,})"

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(index=False, max_rows=10, float_format="{:.3f}".format)
        return f"<p>{self!r}</p>{table}"


def require_run(run: object, name: str = "The run") -> None:
    require_kind(name, run, Run, "a Run, from recommend, read_run or Run.from_frame")


def list_starts(owners: ndarray, lists: int) -> ndarray:
    """A run's `starts`, from the position of each entry's list."""
    return np.append(0, np.cumsum(np.bincount(owners, minlength=lists)))


def unchecked_run(
    users: ndarray,
    items: ndarray,
    starts: ndarray,
    ranked: ndarray,
    scores: ndarray,
    by_rank: Run | None = None,
) -> Run:
    """A run from the library's own lists, which are valid by the way they are made."""
    run = object.__new__(Run)
    vars(run).update(users=users, items=items, _by_rank=by_rank)
    vars(run).update(starts=_read_only(starts, np.int64), ranked=_read_only(ranked, np.int32))
    vars(run).update(scores=np.ascontiguousarray(scores, np.float64))
    return run


def _read_only(values: ndarray, kind: type) -> ndarray:
    view: ndarray = np.ascontiguousarray(values, kind).view()
    view.flags.writeable = False
    return view


def in_rank_order(run: Run) -> Run:
    """The run as ndeval would read its file, which is by the ranks."""
    return run._by_rank or run


def keeping_rank_order(change: Callable[[Run], list[Run]], run: Run) -> list[Run]:
    """`change(run)`, done to both orders of a run that has two, so that every measure sees the
    change made to the order that it measures."""

    def paired(one: Run, by_rank: Run | None) -> Run:
        return unchecked_run(one.users, one.items, one.starts, one.ranked, one.scores, by_rank)

    if run._by_rank is None:
        return change(run)
    return list(map(paired, change(paired(run, None)), change(run._by_rank)))
