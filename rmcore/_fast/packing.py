"""Ratings laid out for the kernels: a dense head of popular items, and a sparse tail."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore._fast.head import separate
from rmcore.ratings import compact_csr

HEAD_DENSITY = 1 / 64
"""An item joins the head when this share of the users rated it. The head thus takes at most 128
bytes a rating, however many users and items there are."""
TOP_CODE = 20


class Packed(NamedTuple):
    """Ratings in whole or half stars are `unit` times a small code. Others have no head."""

    unit: float
    top_code: int
    head_items: ndarray  # The most popular first.
    slot: ndarray  # Each item's place in the head, or -1.
    by_user: ndarray  # Codes, (users, head items).
    by_item: ndarray  # The same, transposed.
    tail_starts: ndarray  # The tail, by user.
    tail_items: ndarray
    tail_cells: ndarray
    column_starts: ndarray  # The tail, by item.
    column_users: ndarray
    column_ratings: ndarray


class Cells(NamedTuple):
    """(user, rating) pairs, so that a formula is evaluated once for all of a user's equal ratings.

    With codes, the pair (v, code) is cell `v * (top_code + 1) + code`. Else each rating is a cell.
    """

    users: ndarray
    ratings: ndarray


def _as_codes(ratings: ndarray) -> tuple[float, ndarray]:
    largest = ratings.max(initial=0)
    for unit in (1.0, 0.5):
        if largest <= unit * TOP_CODE:
            exact = ratings if unit == 1 else ratings / unit
            if np.array_equal(codes := exact.astype(np.uint8), exact):
                return unit, codes
    return 1.0, np.zeros(0, np.uint8)


def pack(matrix: sparse.csr_array) -> tuple[Packed, Cells]:
    users, items = matrix.shape
    item_counts = np.bincount(matrix.indices, minlength=items)
    unit, codes = _as_codes(matrix.data)
    top_code = int(codes.max(initial=0))
    head = np.flatnonzero(item_counts >= max(HEAD_DENSITY * users, 2) if top_code else [])
    head = head[np.argsort(-item_counts[head], kind="stable")].astype(np.int32)
    slot = np.full(items, -1, np.int32)
    slot[head] = np.arange(len(head))

    by_user, by_item = (
        np.zeros((users, len(head)), np.uint8),
        np.zeros((len(head), users), np.uint8),
    )
    starts = np.zeros(users + 1, np.int32)
    entries = np.empty(matrix.nnz - item_counts[head].sum(), np.int32)
    pattern = (np.asarray(part, np.int32) for part in (matrix.indptr, matrix.indices))
    separate(*pattern, codes, slot, by_user, by_item, starts, entries)
    tail = compact_csr(matrix.data[entries], matrix.indices[entries], starts, items)
    columns = tail.tocsc()

    owners = np.repeat(np.arange(users, dtype=np.int32), np.diff(starts))
    if top_code:
        levels = np.arange(top_code + 1) * unit
        cells = Cells(np.repeat(np.arange(users), len(levels)), np.tile(levels, users))
        entries = owners * len(levels) + codes[entries]
    else:
        cells = Cells(owners, matrix.data)
    dense = (unit, top_code, head, slot, by_user, by_item)
    by_column = (columns.indptr, columns.indices, columns.data)
    return Packed(*dense, starts, tail.indices, entries, *by_column), cells
