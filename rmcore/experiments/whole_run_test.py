"""A paired test for the measures that judge all lists together, and so have no value per user."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from rmcore._fast.ties import TIE
from rmcore.evaluation.measures import OF_ALL_LISTS
from rmcore.evaluation.results import Quality
from rmcore.experiments.significance import PairedTest


def randomisation_test(
    before: Sequence[Quality], after: Sequence[Quality], name: str, resamples: int, seed: int
) -> PairedTest:
    """Whether two systems, each measured on the same folds, differ in the measure `name`.

    If they were equal, it would not matter which of a user's two lists belongs to which. So the
    lists of a random half of the users are swapped, again and again, and p is the share of swaps
    that give as large a difference. The interval is the difference, give or take what 95% of the
    swaps stay within. (A bootstrap finds too many differences, as it repeats users' lists.)
    """
    measure = before[0].measure(name)
    users = pd.concat(fold.per_user for fold in before).index.astype(str).unique()

    def listed(fold: Quality) -> sparse.csr_array:
        """Marks each item (a row) in each user's list (a column)."""
        lists = fold.shorter.get(measure.k, fold.lists)
        columns = users.get_indexer(fold.per_user.index.astype(str))[lists.owners]
        entries = (np.ones(len(columns), np.int32), (lists.ranked, columns))
        return sparse.csr_array(entries, shape=(len(lists.items), len(users)))

    observed = float(
        np.mean([new[name] - old[name] for old, new in zip(before, after, strict=True)])
    )
    if before is after:
        return PairedTest(len(users), 0.0, 0.0, 0.0, np.nan, 1.0)
    formula, swapped = OF_ALL_LISTS[measure.kind], np.zeros(resamples)
    for old, new in zip(map(listed, before), map(listed, after), strict=True):
        # The same seed in each fold swaps a user in all their folds or in none.
        random, batch = np.random.default_rng(seed), 1 + 2_000_000 // max(len(users), old.shape[0])
        change, counts = new - old, [each.sum(axis=1).astype(np.int32) for each in (old, new)]
        for done in range(0, resamples, batch):
            swaps = random.integers(
                2, size=(len(users), min(batch, resamples - done)), dtype=np.int32
            )
            moved = (change @ swaps).T
            differences = formula(counts[1] - moved) - formula(counts[0] + moved)
            swapped[done : done + batch] += differences / len(before)
    margin = float(np.quantile(np.abs(swapped), 0.95))
    p = (1 + np.count_nonzero(np.abs(swapped) >= abs(observed) - TIE)) / (1 + resamples)
    return PairedTest(len(users), observed, observed - margin, observed + margin, np.nan, p)
