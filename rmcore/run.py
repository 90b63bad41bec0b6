"""Ranked lists, the same for users and for TREC topics."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy import ndarray

from rmcore._fast.csr import starts_of
from rmcore._support import ids, run_checks
from rmcore.errors import InputError, require_count, require_kind

if TYPE_CHECKING:
    import pandas as pd


class Origin(NamedTuple):
    """What a run remembers of how it was made. `top` and the re-rankers pass it on."""

    # A TREC file whose ranks and scores disagree holds two runs, and the official tools differ on
    # which they measure. The run itself is in the order of the scores, and this is the other.
    by_rank: Run | None = None
    candidates: str | None = None  # Which items a model could choose from, in words.
    popular: frozenset[str] | None = None  # The users who were given the popular items.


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
    # No init, so that a copy with other entries does not inherit it.
    _origin: Origin = field(default=Origin(), init=False)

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

    @property
    def fallback(self) -> ndarray | None:
        """After `recommend(fallback=True)`, whether each list is just the popular items."""
        if (popular := self._origin.popular) is None:
            return None
        return np.array([str(user) in popular for user in self.users.tolist()], bool)

    def top(self, n: int) -> Run:
        """The first `n` entries of each list."""
        if require_count("n", n, 0) >= self.lengths.max(initial=0):
            return self
        kept, starts = self.ranks <= n, starts_of(np.minimum(self.lengths, n))

        def cut(run: Run) -> list[Run]:
            return [unchecked_run(run.users, run.items, starts, run.ranked[kept], run.scores[kept])]

        return keeping_origin(cut, self)[0]

    def rows(self) -> Iterator[tuple[Any, Any, int, float]]:
        """Each entry as (user, item, rank, score)."""
        return zip(*(column.tolist() for column in self._columns().values()), strict=True)

    def to_frame(self) -> pd.DataFrame:
        """A table with the columns user, item, rank (from 1) and score.

        After `recommend(fallback=True)`, the column fallback marks the lists of popular items.
        """
        import pandas as pd

        marks = {} if self.fallback is None else {"fallback": self.fallback[self.owners]}
        return pd.DataFrame(self._columns() | marks)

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
    return starts_of(np.bincount(owners, minlength=lists))


def unchecked_run(
    users: ndarray,
    items: ndarray,
    starts: ndarray,
    ranked: ndarray,
    scores: ndarray,
    origin: Origin = Origin(),
) -> Run:
    """A run from the library's own lists, which are valid by the way they are made."""
    run = object.__new__(Run)
    vars(run).update(users=users, items=items, _origin=origin)
    vars(run).update(starts=_read_only(starts, np.int64), ranked=_read_only(ranked, np.int32))
    vars(run).update(scores=np.ascontiguousarray(scores, np.float64))
    return run


def _read_only(values: ndarray, kind: type) -> ndarray:
    view: ndarray = np.ascontiguousarray(values, kind).view()
    view.flags.writeable = False
    return view


def origin(run: Run) -> Origin:
    return run._origin


def with_origin(run: Run, origin: Origin) -> Run:
    return unchecked_run(run.users, run.items, run.starts, run.ranked, run.scores, origin)


def in_rank_order(run: Run) -> Run:
    """The run as ndeval would read its file, which is by the ranks."""
    return run._origin.by_rank or run


def keeping_origin(change: Callable[[Run], list[Run]], run: Run) -> list[Run]:
    """The runs that `change` makes of `run`, with its origin. A run that has two orders is changed
    in both, so that every measure sees the change made to the order that it measures."""
    known = run._origin
    changed = change(with_origin(run, known._replace(by_rank=None)))
    by_rank = [None] * len(changed) if known.by_rank is None else change(known.by_rank)
    pairs = zip(changed, by_rank, strict=True)
    return [with_origin(one, known._replace(by_rank=other)) for one, other in pairs]


def spliced(users: ndarray, parts: list[Run], wanted: list[ndarray]) -> Run:
    """A run for `users`, which takes from each part the lists that its array in `wanted` marks."""
    items, columns = parts[0].items, []
    for part, marks in zip(parts, wanted, strict=True):
        items = np.append(items, more) if len(more := ids.missing(part.items, items)) else items
        kept, owners = marks[part.owners], ids.translate(part.users, users)[part.owners]
        ranked = ids.translate(part.items, items)[part.ranked]
        columns.append((owners[kept], ranked[kept], part.scores[kept]))
    owners, ranked, scores = map(np.concatenate, zip(*columns, strict=True))
    if (owners < 0).any():
        raise InputError("A list was made for a user or topic that the run does not have.")
    order = np.argsort(owners, kind="stable")
    return unchecked_run(
        users, items, list_starts(owners, len(users)), ranked[order], scores[order]
    )
