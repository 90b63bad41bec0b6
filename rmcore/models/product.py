"""The best entries of a sparse product, without forming it."""

from typing import Any

import numpy as np
from numpy import ndarray
from scipy import sparse

from rmcore.blocks import map_blocks
from rmcore.data.ratings import compact_csr
from rmcore.models.kernels.nearest import find_nearest
from rmcore.models.packing import Packed
from rmcore.models.rows import block_of, empty_lists, require_room, stacked, unpadded


def best_products(
    queries: sparse.csr_array,
    documents: Packed,
    scale: ndarray,
    barred: sparse.csr_array,
    n: int,
    label: str,
) -> sparse.csr_array:
    """For each query, the `n` documents with the largest positive scale * (query · document),
    leaving out those that its row of `barred` names."""
    n = min(n, len(scale))
    require_room(queries.shape[0], n, label.lower())
    shared = (documents, scale, queries, barred, n)
    return stacked(map_blocks(_best_block, shared, queries.shape[0], label), len(scale))


def nearest(
    queries: sparse.csr_array, documents: Packed, scale: ndarray, selves: ndarray, k: int
) -> sparse.csr_array:
    """The same, where each query is itself a document, or -1, and may not choose itself."""
    barred = compact_csr(np.ones(len(selves)), selves, np.arange(len(selves) + 1), len(scale))
    return best_products(queries, documents, scale, barred, k, "Neighbours")


def _best_block(shared: Any, start: int, stop: int) -> tuple[ndarray, ...]:
    documents, scale, queries, barred, n = shared
    lists = empty_lists(stop - start, n)
    find_nearest(
        documents, scale, block_of(queries, start, stop), block_of(barred, start, stop), *lists
    )
    return unpadded(*lists)
