"""Diversifiers: each reorders the top of every list, so that it repeats itself less.

In the formulas, rel(d) is a document's score scaled to [0, 1] within the top of its list, S is
the set picked so far, and λ is always the weight of diversity: at 0 a run keeps its order.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

import numpy as np

from rmcore._fast.blocks import map_blocks
from rmcore.additivity import kernels
from rmcore.additivity.aspects import Aspects
from rmcore.errors import InputError, note, require_count, require_number
from rmcore.run import Run, require_run

MAX_DEPTH = 5_000  # The similarities within one list take 8 * depth² bytes.


@dataclass(frozen=True)
class Diversifier:
    """What every diversifier takes, and does.

    `diversity` is λ, from 0 to 1. The first `depth` entries of a list are reordered, and the rest
    stay where they are. Ties go to the document that was ranked higher.
    """

    aspects: Aspects
    diversity: float = 0.5
    _: KW_ONLY
    depth: int = 100

    grid: ClassVar[tuple[float, ...]] = tuple(step / 10 for step in range(11))
    _method: ClassVar[int]

    def __post_init__(self) -> None:
        if not isinstance(self.aspects, Aspects):
            raise InputError("Wrap the table in Aspects.of_items(...) or Aspects.of_topics(...).")
        require_number("diversity", self.diversity, 0, 1)
        if require_count("depth", self.depth) > MAX_DEPTH:
            raise InputError(f"depth must be at most {MAX_DEPTH:,}, not {self.depth:,}.")

    def rerank(self, run: Run, n: int | None = None) -> Run:
        """The run in its new order, with minus the rank as the score.

        With `n`, only the first `n` of each list, which is quicker and gives the same ones.
        """
        return self.sweep(run, [self.diversity], n)[0]

    def sweep(self, run: Run, grid: Sequence[float], n: int | None = None) -> list[Run]:
        """What `rerank` gives for each diversity weight in `grid`, with their work shared."""
        require_run(run)
        for diversity in grid:
            require_number("diversity", diversity, 0, 1)
        top, kept = run.top(self.depth), run if n is None else run.top(require_count("n", n))
        scores, aspects = _falling_scores(top), self.aspects
        users, rows = aspects.locate(top)
        self._note_unknown(users, rows)
        starts, widths, weights = (
            top.starts.astype(np.int64),
            aspects.widths[users],
            aspects.weights[users],
        )
        reordered = int(min(self.depth, kept.lengths.max(initial=0)))
        how = (self._method, self._option, aspects.pairs is None, np.array(grid, float), reordered)
        shared = (how, (scores, rows, aspects.values), starts, widths, weights)
        blocks = map_blocks(_orders, shared, len(run.users), "Diversifying", size=128)
        return _arranged(run, kept, np.concatenate(blocks, axis=1))

    @property
    def _option(self) -> float:
        return 0.0

    def _note_unknown(self, users: np.ndarray, rows: np.ndarray) -> None:
        if unknown := np.count_nonzero(rows < 0):
            note(
                f"{unknown:,} of {len(rows):,} ranked items have no row in the aspects, "
                "and count as unlike every other item. Check that the ids match."
            )


class MMR(Diversifier):
    """Maximal marginal relevance (Carbonell and Goldstein, 1998), as Kharazmi et al. define it.

    Picks by (1-λ) rel(d) + λ times the mean cosine distance from d to the members of S.

    >>> import pandas as pd
    >>> films = pd.Series({"Alien": "Sci-Fi", "Aliens": "Sci-Fi", "Annie Hall": "Comedy"})
    >>> run = Run.from_padded(
    ...     np.array(["ann"]), films.index.to_numpy(), np.array([[0, 1, 2]]), np.array([[9, 8, 7]])
    ... )
    >>> mmr = MMR(Aspects.of_items(films.str.get_dummies()), diversity=0.5)
    >>> mmr.rerank(run).to_frame()["item"].tolist()
    ['Alien', 'Annie Hall', 'Aliens']
    """

    _method = kernels.MMR


class MPT(Diversifier):
    """Modern portfolio theory (Wang and Zhu, 2009): a list is safer if its parts are uncorrelated.

    Picks by rel(d) - 2b Σ_S w_s ρ(s, d). ρ is Pearson's correlation, and the rank weights w fall
    as 1 / log2(rank + 1) and sum to 1 over the `depth`. Every document has variance 1, and the
    aversion to risk is b = λ / (1-λ).
    """

    _method = kernels.MPT


@dataclass(frozen=True, kw_only=True)
class FLA(Diversifier):
    """Facility location analysis: our interpretation of Zuccon et al. (2012).

    Seeks the set S of `size` documents that maximises (1-λ) times its mean relevance, less λ times
    the mean cosine distance from each other document to its nearest member. It starts from the
    top of the list, and swaps until no swap helps. S comes first, in the run's order.
    """

    size: int = 20
    _method = kernels.FLA

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("size", self.size)

    @property
    def _option(self) -> float:
        return float(self.size)


@dataclass(frozen=True, kw_only=True)
class XQuAD(Diversifier):
    """Explicit query aspect diversification (Santos et al., 2010).

    Picks by (1-λ) rel(d) + λ Σ_a p(a) p(d|a) Π_S (1 - stop p(s|a)), where p(a) is the weight of
    aspect a. The coverage p(d|a) is d's value for a, divided by the best in the list. Values from
    `Aspects.of_items` know nothing of the user, so they are first multiplied by rel(d).

    `stop` is the chance that one document satisfies an aspect. At 0, novelty plays no part.
    """

    stop: float = 1.0
    _method = kernels.XQUAD

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("stop", self.stop, 0, 1)
        if self.aspects.values.min(initial=0) < 0:
            raise InputError(
                f"{type(self).__name__} reads the aspects as coverage, which cannot be negative. "
                "Exponentiate log scores; for embeddings, use MMR, MPT or FLA."
            )

    @property
    def _option(self) -> float:
        return float(self.stop)

    def _note_unknown(self, users: np.ndarray, rows: np.ndarray) -> None:
        # An item with no row covers nothing, which is usual.
        if len(rows) and rows.max() < 0:
            note("No ranked item has a row in the aspects, so the order stays. Check the ids.")
        elif len(self.aspects.users) and (unknown := np.count_nonzero(users < 0)):
            fate = "want every aspect alike" if self.aspects.pairs is None else "keep their order"
            note(f"{unknown:,} of {len(users):,} lists are not named in the aspects, and {fate}.")


@dataclass(frozen=True)
class IASelect(XQuAD):
    """Intent-aware selection (Agrawal et al., 2009): with the same estimates, xQuAD at λ = 1."""

    diversity: float = field(default=1.0, init=False)
    grid = (1.0,)


class XQuADRel(XQuAD):
    """Relevance-based xQuAD (Vargas et al., 2012).

    It is xQuAD with p(d|a) replaced by the chance that d is relevant to a, (2^p(d|a) - 1) / 2.
    That is at most a half, so no single document uses an aspect up.
    """

    _method = kernels.XQUAD_REL


def _orders(shared: Any, first: int, last: int) -> np.ndarray:
    how, entries, starts, widths, weights = shared
    lists = (starts[first : last + 1], widths[first:last], weights[first:last])
    return kernels.rerank(*how, *entries, *lists)


def _falling_scores(run: Run) -> np.ndarray:
    """The scores, or minus the ranks in a list whose scores contradict its order."""
    scores = np.asarray(run.scores, np.float64)
    if np.isnan(scores).any():
        user = run.users[run.owners[np.isnan(scores).argmax()]]
        raise InputError(f"The list of {user} has a score that is not a number.")
    rises = np.flatnonzero(scores[1:] > scores[:-1]) + 1
    rises = rises[~np.isin(rises, run.starts)]
    if not len(rises):
        return scores
    # A model may order scores that differ only by rounding by id, which is no contradiction.
    real = rises[~np.isclose(scores[rises], scores[rises - 1], rtol=1e-9, atol=1e-12)]
    if len(lists := np.unique(run.owners[real])):
        note(f"In {len(lists):,} lists the scores do not fall with rank, so ranks stand in.")
    return np.where(np.isin(run.owners, lists), -run.ranks, scores)


def _arranged(run: Run, kept: Run, orders: np.ndarray) -> list[Run]:
    """Runs shaped like `kept`, whose lists open with the positions in `orders`."""
    ranks, depth = kept.ranks, orders.shape[2]
    moved, scores = ranks <= depth, -ranks.astype(float)
    filled = np.arange(depth) < kept.lengths[:, None]
    firsts = np.repeat(run.starts[:-1], np.minimum(kept.lengths, depth))
    runs = []
    for order in orders:
        ranked = kept.ranked.copy()
        ranked[moved] = run.ranked[firsts + order[filled]]
        runs.append(Run(run.users, run.items, kept.starts, ranked, scores))
    return runs
