"""A user who rated an item twice."""

import numpy as np

from rmcore.errors import note


def latest_rows(pairs: np.ndarray, times: np.ndarray | None) -> np.ndarray:
    """The row that counts for each distinct value of `pairs`, in their order. It is the latest by
    `times`, and of equally late rows the last."""
    order = np.argsort(pairs, kind="stable")
    is_last = np.diff(pairs[order], append=-1) != 0
    if not (repeats := np.count_nonzero(~is_last)):
        return order
    note(f"{repeats:,} repeated (user, item) rows: each pair counts once, as its latest.")
    if times is not None:
        repeated = ~(is_last & np.roll(is_last, 1))
        rivals = order[repeated]
        order[repeated] = rivals[np.lexsort((times[rivals], pairs[rivals]))]
    return order[is_last]
