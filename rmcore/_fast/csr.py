"""Row by row work on CSR matrices, which here also hold neighbourhoods and lists."""

from collections.abc import Iterable

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore.errors import InputError
from rmcore.ratings import compact_csr

MOST_ENTRIES = 200_000_000
"""The limit on users times list length, and on users times neighbours: about 5 GB at the peak."""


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


def take_rows(matrix: sparse.csr_array, rows: ndarray) -> sparse.csr_array:
    everyone = len(rows) == matrix.shape[0] and (np.diff(rows) == 1).all()
    return matrix if everyone else matrix[rows]


def with_entries(matrix: sparse.csr_array, values: ndarray) -> sparse.csr_array:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def reduce_rows(operation: np.ufunc, starts: ndarray, values: ndarray) -> ndarray:
    """Each row's sum or maximum, and 0 for an empty row."""
    results, filled = np.zeros(len(starts) - 1), starts[1:] > starts[:-1]
    results[filled] = operation.reduceat(values, starts[:-1][filled])
    return results


def row_sums(starts: ndarray, values: ndarray) -> ndarray:
    return reduce_rows(np.add, starts, values)


def row_shares(starts: ndarray, values: ndarray) -> ndarray:
    """Each value over its row's sum."""
    return values / np.repeat(row_sums(starts, values), np.diff(starts))


def empty_lists(count: int, length: int) -> tuple[ndarray, ndarray]:
    """Values and ids for a kernel to fill. Id -1 pads a short list."""
    return np.empty((count, length)), np.full((count, length), -1, np.int32)


def unpadded(values: ndarray, found: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    filled = found >= 0
    if filled.all():
        return np.full(len(found), found.shape[1]), found.ravel(), values.ravel()
    return filled.sum(axis=1), found[filled], values[filled]


def stacked(blocks: Iterable[tuple[ndarray, ...]], columns: int) -> sparse.csr_array:
    """One matrix from blocks of (lengths, ids, values). Each row keeps its order."""
    lengths, found, values = map(np.concatenate, zip(*blocks, strict=True))
    return compact_csr(values, found, np.concatenate([[0], np.cumsum(lengths)]), columns)
