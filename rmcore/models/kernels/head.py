"""The ratings of the most popular items, as dense bytes that vector instructions can add up."""

import numpy as np
from numpy import ndarray, uint16, uint32

from rmcore.jit import kernel

LARGEST_TERM = 65535 // 4
"""Four rows are added at a time in 16 bits, so no weight times a code may exceed this."""


@kernel
def separate(
    starts: ndarray,
    items: ndarray,
    codes: ndarray,
    slot: ndarray,
    by_user: ndarray,
    by_item: ndarray,
    tail_starts: ndarray,
    tail: ndarray,
) -> None:
    """Write each rating's code into the head, or its position into the tail."""
    size = 0
    for user in range(len(starts) - 1):
        for at in range(uint32(starts[user]), uint32(starts[user + 1])):
            column = slot[uint32(items[at])]
            if column >= 0:
                by_user[user, column] = by_item[column, user] = codes[at]
            else:
                tail[size] = at
                size += 1
        tail_starts[user + 1] = size


@kernel
def add_rows(
    head: ndarray,
    first: int,
    terms: ndarray,
    count: int,
    top_code: int,
    part: ndarray,
    sums: ndarray,
) -> None:
    """sums[c] = Σ max(weight * head[row, first + c] - offset, 0), exactly.

    The first `count` rows of `terms` hold (row, weight, offset); three more are scratch.
    """
    width, left = len(sums), np.uint64(first)
    for c in range(width):
        sums[c] = part[c] = 0
    for at in range(count, count + 3):
        terms[at, 0] = terms[at, 1] = 0
    used = 0
    for at in range(0, count + 4, 4):
        needed = 1 << 16
        if at < count:
            needed = (
                terms[at, 1] + terms[at + 1, 1] + terms[at + 2, 1] + terms[at + 3, 1]
            ) * top_code
        if used + needed >= 1 << 16:
            for c in range(width):
                sums[c] += part[c]
                part[c] = 0
            used = 0
        if at >= count:
            break
        used += needed
        r0, w0, d0 = uint32(terms[at, 0]), uint16(terms[at, 1]), uint16(terms[at, 2])
        r1, w1, d1 = uint32(terms[at + 1, 0]), uint16(terms[at + 1, 1]), uint16(terms[at + 1, 2])
        r2, w2, d2 = uint32(terms[at + 2, 0]), uint16(terms[at + 2, 1]), uint16(terms[at + 2, 2])
        r3, w3, d3 = uint32(terms[at + 3, 0]), uint16(terms[at + 3, 1]), uint16(terms[at + 3, 2])
        for c in range(width):
            column = left + np.uint64(c)
            part[c] += (
                (max(uint16(w0 * head[r0, column]), d0) - d0)
                + (max(uint16(w1 * head[r1, column]), d1) - d1)
                + (max(uint16(w2 * head[r2, column]), d2) - d2)
                + (max(uint16(w3 * head[r3, column]), d3) - d3)
            )
