"""Row by row work on CSR matrices, which hold ratings, neighbourhoods and lists alike."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore.errors import InputError

MOST_RATINGS, MOST_IDS = 1_000_000_000, 100_000_000  # So that 32 bits hold every position.
MOST_ENTRIES = 200_000_000
"""The limit on users times list length, and on users times neighbours: about 5 GB at the peak."""


class Rows(NamedTuple):
    """The arrays of a CSR matrix, for a kernel. Row r's entries are starts[r]:starts[r + 1]."""

    starts: ndarray
    columns: ndarray
    values: ndarray


class Lists(NamedTuple):
    """Two arrays for a kernel to fill, with a row for each list. The id -1 pads a short list."""

    values: ndarray
    ids: ndarray


def require_room(users: int, each: int, what: str) -> None:
    if users * each > MOST_ENTRIES:
        raise InputError(
            f"{each:,} {what} for each of {users:,} users is past the limit of "
            f"{MOST_ENTRIES:,} in all. Ask for fewer."
        )


def compact_csr(values: Any, indices: Any, starts: Any, columns: int) -> sparse.csr_array:
    """A CSR matrix with 32-bit indices, the one kind that the kernels are compiled for."""
    if len(values) > MOST_RATINGS or max(len(starts) - 1, columns) > MOST_IDS:
        raise InputError(
            f"The limits are {MOST_RATINGS:,} ratings, and {MOST_IDS:,} users or items. "
            "Take a sample."
        )
    pattern = (np.asarray(indices, np.int32), np.asarray(starts, np.int32))
    return sparse.csr_array((values, *pattern), shape=(len(starts) - 1, columns))


def starts_of(lengths: ndarray) -> ndarray:
    """Where rows of these lengths start, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths)])


def block_of(matrix: sparse.csr_array, start: int, stop: int) -> Rows:
    """The rows from `start` to `stop`, without a copy of their entries."""
    starts = matrix.indptr[start : stop + 1]
    span = slice(starts[0], starts[-1])
    return Rows(starts - starts[0], matrix.indices[span], matrix.data[span])


def take_rows(matrix: sparse.csr_array, rows: ndarray) -> sparse.csr_array:
    everyone = len(rows) == matrix.shape[0] and (np.diff(rows) == 1).all()
    return matrix if everyone else matrix[rows]


def only_rows(matrix: sparse.csr_array, keep: ndarray) -> sparse.csr_array:
    """The matrix with every row emptied that `keep` does not mark. Entries keep their order."""
    if keep.all():
        return matrix
    lengths = np.diff(matrix.indptr)
    kept, starts = np.repeat(keep, lengths), starts_of(lengths * keep)
    return compact_csr(matrix.data[kept], matrix.indices[kept], starts, matrix.shape[1])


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


def empty_lists(count: int, length: int) -> Lists:
    return Lists(np.empty((count, length)), np.full((count, length), -1, np.int32))


def unpadded(lists: Lists) -> Rows:
    filled = lists.ids >= 0
    if filled.all():
        starts = np.arange(len(filled) + 1) * filled.shape[1]
        return Rows(starts, lists.ids.ravel(), lists.values.ravel())
    return Rows(starts_of(filled.sum(axis=1)), lists.ids[filled], lists.values[filled])


def stacked(blocks: Iterable[Rows], columns: int) -> sparse.csr_array:
    """One matrix from blocks of rows. Each row keeps the order of its entries."""
    starts, indices, values = zip(*blocks, strict=True)
    lengths = np.concatenate([each[1:] - each[:-1] for each in starts])
    return compact_csr(np.concatenate(values), np.concatenate(indices), starts_of(lengths), columns)
