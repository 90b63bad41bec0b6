"""MMR against pyversity: 20 picks from each of 6,000 lists of 100.

pyversity's MMR avoids the nearest earlier pick, and ours takes the mean over them,
which is the same work. pyversity gets unit vectors in single precision, gathered beforehand for
each list; our time includes looking up ids, scaling scores and building the new run.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyversity

import rmcore as rm
from benchmarks.timing import Race

LISTS, DEPTH, PICKS, ITEMS, GENRES = 6_000, 100, 20, 3_700, 18


def races() -> Iterator[Race]:
    random = np.random.default_rng(0)
    ranked = np.array([random.choice(ITEMS, DEPTH, replace=False) for _ in range(LISTS)])
    scores = -np.sort(-random.random((LISTS, DEPTH)))
    run = rm.Run.from_padded(np.arange(LISTS), np.arange(ITEMS), ranked, scores)
    genres = random.random((ITEMS, GENRES)) < 0.05
    genres[np.arange(ITEMS), random.integers(GENRES, size=ITEMS)] = True
    yield _race("genres", run, genres)
    yield _race("embeddings of 32 numbers", run, random.random((ITEMS, 32)))


def _race(kind: str, run: rm.Run, vectors: np.ndarray) -> Race:
    mmr = rm.MMR(rm.Aspects.of_items(pd.DataFrame(vectors)), diversity=0.5)
    unit = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    shape = (LISTS, DEPTH)
    lists = list(
        zip(
            unit[run.ranked.reshape(shape)],
            run.scores.astype(np.float32).reshape(shape),
            strict=True,
        )
    )
    return Race(
        work=f"MMR, {LISTS:,} lists, {kind}",
        ours=lambda: mmr.rerank(run, PICKS),
        peers={
            "pyversity": lambda: [pyversity.mmr(*one, PICKS, 0.5, normalize=False) for one in lists]
        },
        target=10,
    )
