"""The best entries of a sparse product, without forming it."""

from typing import Any

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore._fast.blocks import map_blocks
from rmcore._fast.csr import block_of, empty_lists, require_room, stacked, unpadded
from rmcore._fast.nearest import find_nearest
from rmcore._fast.packing import Packed
from rmcore.ratings import compact_csr


def best_products(
    queries: sparse.csr_array, documents: Packed, scale: ndarray, barred: sparse.csr_array, n: int
) -> sparse.csr_array:
    """For each query, the `n` documents with the largest positive scale * (query · document), best
    first, leaving out those that its row of `barred` names."""
    shared = (documents, scale, queries, barred, n, True)
    return stacked(map_blocks(_best_block, shared, queries.shape[0], "Lists"), len(scale))


def nearest(
    queries: sparse.csr_array, documents: Packed, scale: ndarray, selves: ndarray, k: int
) -> sparse.csr_array:
    """The same in no special order, where each query is a document, or -1, and is barred itself."""
    k = min(k, len(scale))
    require_room(len(selves), k, "neighbours")
    barred = compact_csr(np.ones(len(selves)), selves, np.arange(len(selves) + 1), len(scale))
    shared = (documents, scale, queries, barred, k, False)
    return stacked(map_blocks(_best_block, shared, len(selves), "Neighbours"), len(scale))


def _best_block(shared: Any, start: int, stop: int) -> tuple[ndarray, ...]:
    documents, scale, queries, barred, n, ordered = shared
    rows, lists = (
        (block_of(queries, start, stop), block_of(barred, start, stop)),
        empty_lists(stop - start, n),
    )
    find_nearest(documents, scale, *rows, ordered, *lists)
    return unpadded(*lists)
