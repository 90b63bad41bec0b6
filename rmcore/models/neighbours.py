"""Neighbourhoods: CSR rows of similarities, the nearest first."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore import ids
from rmcore.blocks import map_blocks
from rmcore.data.ratings import Ratings, compact_csr
from rmcore.errors import InputError
from rmcore.models.kernels.nearest import find_nearest
from rmcore.models.packing import Packed

MOST_ENTRIES = 500_000_000
"""The limit on users times list length, and on users times neighbours: about 12 GB at the peak."""


def require_room(users: int, each: int, what: str) -> None:
    if users * each > MOST_ENTRIES:
        raise InputError(
            f"{each:,} {what} for each of {users:,} users is past the limit of "
            f"{MOST_ENTRIES:,} in all. Ask for fewer."
        )


def block_of(matrix: sparse.csr_array, start: int, stop: int) -> tuple[ndarray, ndarray, ndarray]:
    """The starts, indices and values of some rows, without a copy."""
    starts = matrix.indptr[start : stop + 1]
    span = slice(starts[0], starts[-1])
    return starts - starts[0], matrix.indices[span], matrix.data[span]


def unpadded(values: ndarray, found: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    """The lengths, ids and values of a kernel's lists, in which id -1 pads."""
    filled = found >= 0
    return filled.sum(axis=1), found[filled], values[filled]


def stacked(blocks: Iterable[tuple[ndarray, ...]], columns: int) -> sparse.csr_array:
    lengths, found, values = map(np.concatenate, zip(*blocks, strict=True))
    return compact_csr(values, found, np.concatenate([[0], np.cumsum(lengths)]), columns)


def _nearest_block(shared: Any, start: int, stop: int) -> tuple[ndarray, ...]:
    packed, scale, queries, selves, k = shared
    values, found = np.empty((stop - start, k)), np.full((stop - start, k), -1, np.int32)
    find_nearest(packed, scale, *block_of(queries, start, stop), selves[start:stop], values, found)
    return unpadded(values, found)


def nearest(
    packed: Packed, scale: ndarray, queries: sparse.csr_array, selves: ndarray, k: int
) -> sparse.csr_array:
    """For each query, the `k` rows with the largest positive scale * (row · query).

    `selves` names the row that each query may not choose, or -1.
    """
    k = min(k, len(scale))
    require_room(len(selves), k, "neighbours")
    shared = (packed, scale, queries, selves.astype(np.int32), k)
    return stacked(map_blocks(_nearest_block, shared, len(selves), "Neighbours"), len(scale))


def row_sums(matrix: sparse.csr_array, values: ndarray) -> ndarray:
    """The sum over each row of `values`, which line up with the matrix's entries."""
    sums, filled = np.zeros(matrix.shape[0]), np.diff(matrix.indptr) > 0
    sums[filled] = np.add.reduceat(values, matrix.indptr[:-1][filled])
    return sums


def inverse_norms(matrix: sparse.csr_array) -> ndarray:
    squares = row_sums(matrix, matrix.data**2)
    return 1 / np.sqrt(np.where(squares > 0, squares, np.inf))


def cosine(
    packed: Packed, scale: ndarray, queries: sparse.csr_array, selves: ndarray, k: int
) -> sparse.csr_array:
    """The `k` nearest by cosine (Eq. 2). `scale` holds the inverse norms of the packed rows."""
    found = nearest(packed, scale, queries, selves, k)
    own_scale = scale[selves] if (selves >= 0).all() else inverse_norms(queries)
    found.data *= np.repeat(own_scale, np.diff(found.indptr))
    return found


def supplied(ratings: Ratings, neighbourhoods: Mapping[Any, Any]) -> sparse.csr_array:
    """A caller's neighbourhoods: for each user, a list of ids or {id: similarity}."""
    nobody = (np.zeros(1, int), np.zeros(0, np.int32), np.zeros(0))
    rows = [nobody] * len(ratings.users)
    for user, near in neighbourhoods.items():
        near = dict(near.items()) if hasattr(near, "items") else dict.fromkeys(near, 1.0)
        row, *others = ids.require(ratings.user_index, [user, *near], "user")
        found, similarity = np.array(others, np.int32), np.array(list(near.values()), float)
        if not (np.isfinite(similarity) & (similarity > 0)).all():
            raise InputError(f"The similarities to user {user!r} must be positive numbers.")
        if row in others or not ratings.user_counts[found].all():
            raise InputError(f"The neighbours of {user!r} must be other users, who have ratings.")
        order = np.lexsort((found, -similarity))
        rows[row] = (np.array([len(found)]), found[order], similarity[order])
    return stacked(rows, len(ratings.users))
