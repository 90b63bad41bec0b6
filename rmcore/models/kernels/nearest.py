"""For each query, the users with whom it has the largest scaled dot product."""

from typing import Any

import numpy as np
from numpy import ndarray, uint32

from rmcore.jit import kernel
from rmcore.models.kernels.head import add_rows
from rmcore.models.kernels.top import offer_all, sort_best_first

TILE = 8192
"""All queries of a block meet this many users at a time, so that the head stays in the cache."""


@kernel
def find_nearest(
    packed: Any,
    scale: ndarray,
    starts: ndarray,
    items: ndarray,
    weights: ndarray,
    selves: ndarray,
    values: ndarray,
    ids: ndarray,
) -> None:
    """Fill `values` and `ids`, best first, with the positive scale[v] * (query · ratings of v).

    The queries are CSR rows, and query q may not choose the user `selves[q]`.
    """
    users, unit, slot, head = len(scale), packed.unit, packed.slot, packed.by_item
    column_starts, raters, ratings = (
        packed.column_starts,
        packed.column_users,
        packed.column_ratings,
    )
    tile = min(TILE, users)
    dots, offered = np.zeros(tile), np.empty(tile)
    met, sizes = np.empty(tile + 1, np.int32), np.zeros(len(selves))
    part, sums = np.empty(tile, np.uint16), np.empty(tile, np.uint32)
    terms = np.empty((len(items) + 3, 3), np.int32)
    cursors = np.empty(len(items), np.int32)
    for at in range(len(items)):
        cursors[at] = column_starts[items[at]]

    for first in range(0, users, tile):
        width = min(tile, users - first)
        for query in range(len(selves)):
            count = size = 0
            for at in range(starts[query], starts[query + 1]):
                weight, row = weights[at], slot[items[at]]
                code = weight / unit
                if row >= 0 and code <= packed.top_code and code == int(code):
                    terms[count, 0], terms[count, 1], terms[count, 2] = row, code, 0
                    count += 1
                elif row >= 0:
                    for v in range(width):
                        dots[v] += weight * unit * head[row, first + v]
                        met[v] = first + v
                    size = width
                else:
                    cursor, end = uint32(cursors[at]), uint32(column_starts[items[at] + 1])
                    while cursor < end and raters[cursor] < first + width:
                        place = uint32(raters[cursor] - first)
                        met[uint32(size)] = raters[cursor]
                        size += (dots[place] == 0) & (size < width)
                        dots[place] += weight * ratings[cursor]
                        cursor = uint32(cursor + 1)
                    cursors[at] = cursor

            if count:
                add_rows(head, first, terms, count, packed.top_code, part, sums[:width])
                size, scales = width, scale[first:]
                for v in range(width):
                    offered[v] = (dots[v] + unit * unit * sums[v]) * scales[v]
                    dots[v], met[v] = 0, first + v
                if first <= selves[query] < first + width:
                    offered[selves[query] - first] = 0
            else:
                for at in range(size):
                    v = met[at]
                    offered[at] = dots[v - first] * scale[v] * (v != selves[query])
                    dots[v - first] = 0
            kept = int(sizes[query])
            sizes[query] = offer_all(values[query], ids[query], kept, offered[:size], met, 1e-300)
    for query in range(len(selves)):
        sort_best_first(values[query], ids[query], int(sizes[query]))
