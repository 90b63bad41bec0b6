"""The loops behind the measures. `starts, columns` and `firsts, subtopics` are the patterns of
a Qrels' `gains` and `covers`."""

import numpy as np

from rmcore._fast.jit import kernel


@kernel
def find_hits(
    list_starts: np.ndarray,
    ranked: np.ndarray,
    list_rows: np.ndarray,
    item_columns: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    width: int,
    depth: int,
) -> np.ndarray:
    """For each relevant item down to `depth`: its row, its rank and its entry of the matrix."""
    hits = np.empty((3, len(ranked) + 1), np.int32)
    entry_of = np.full(width + 1, -1, np.int32)  # The spare last slot answers for column -1.
    found = 0
    for owner, row in enumerate(list_rows):
        if row < 0:
            continue
        for entry in range(starts[row], starts[row + 1]):
            entry_of[columns[entry]] = entry
        first = list_starts[owner]
        for place in range(min(depth, list_starts[owner + 1] - first)):
            entry = entry_of[item_columns[ranked[first + place]]]
            hits[0, found], hits[1, found], hits[2, found] = row, place + 1, entry
            found += entry >= 0
        for entry in range(starts[row], starts[row + 1]):
            entry_of[columns[entry]] = -1
    return hits[:, :found].copy()


@kernel
def novel_gains(
    rows: np.ndarray,
    entries: np.ndarray,
    firsts: np.ndarray,
    subtopics: np.ndarray,
    width: int,
    alpha: float,
) -> np.ndarray:
    """Each hit's gain: a subtopic is worth 1 - alpha times less with every earlier hit on it."""
    gains, worth = np.zeros(len(rows)), np.ones(width)
    for hit, entry in enumerate(entries):
        if hit and rows[hit] != rows[hit - 1]:
            worth[:] = 1
        for mark in range(firsts[entry], firsts[entry + 1]):
            gains[hit] += worth[subtopics[mark]]
            worth[subtopics[mark]] *= 1 - alpha
    return gains


@kernel
def greedy_ranks(
    starts: np.ndarray,
    firsts: np.ndarray,
    subtopics: np.ndarray,
    width: int,
    alpha: float,
    depth: int,
) -> np.ndarray:
    """Each entry's rank in its row's greedy ideal list, or 0. Ties go to the later entry."""
    ranks, worth = np.zeros(starts[-1], np.int32), np.ones(width)
    for row in range(len(starts) - 1):
        worth[:] = 1
        for place in range(min(depth, starts[row + 1] - starts[row])):
            best, best_gain = -1, -1.0
            for entry in range(starts[row], starts[row + 1]):
                if ranks[entry] == 0:
                    gain = 0.0
                    for mark in range(firsts[entry], firsts[entry + 1]):
                        gain += worth[subtopics[mark]]
                    if gain >= best_gain:
                        best, best_gain = entry, gain
            ranks[best] = place + 1
            for mark in range(firsts[best], firsts[best + 1]):
                worth[subtopics[mark]] *= 1 - alpha
    return ranks
