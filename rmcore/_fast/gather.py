"""A neighbourhood's values of s, the sparse part of p(i|v), arranged for one user's search.

The head answers by lookup. The tail's ratings are chained by item: `last[item]` is the item's
latest link, and `links[link]` holds the link before it or 0, the neighbour's place, and the item.
"""

from typing import Any

import numpy as np
from numpy import ndarray, uint32

from rmcore._fast.jit import inner_kernel, kernel, prefetch


@kernel
def link_tail(
    packed: Any, s: ndarray, near: ndarray, last: ndarray
) -> tuple[ndarray, ndarray, ndarray]:
    """The links, their values of s, and the tail's items that a neighbour rated."""
    starts, items, cells, entries = packed.tail_starts, packed.tail_items, packed.tail_cells, 1
    for v in near:
        entries += starts[v + 1] - starts[v]
        prefetch(items, starts[v])
        prefetch(cells, starts[v])
        prefetch(s, v * (packed.top_code + 1))
    links, linked_s = np.empty((entries, 4), uint32), np.empty(entries)
    met, size, link = np.empty(entries, np.int32), 0, 1
    for a in range(len(near)):
        for at in range(uint32(starts[near[a]]), uint32(starts[near[a] + 1])):
            item, row = uint32(items[at]), uint32(link)
            before = last[item]
            links[row, 0], links[row, 1], links[row, 2] = before, a, item
            linked_s[row], last[item], met[uint32(size)] = s[uint32(cells[at])], link, item
            size += before == 0
            link += 1
    return links, linked_s, met[:size]


@inner_kernel
def _look_up(
    head: ndarray, levels: int, s: ndarray, near: ndarray, slots: ndarray, w: ndarray
) -> None:
    for a in range(len(near)):
        ahead = head[near[min(a + 2, len(near) - 1)]]
        for at in range(0, len(ahead), 64):  # The bound reads the whole row, too.
            prefetch(ahead, at)
        codes, by_code, row = head[near[a]], s[near[a] * levels :], w[a]
        for j in range(len(slots)):
            row[j] = by_code[codes[slots[j]]]
        for j in range(uint32(len(slots)), uint32(len(row))):
            row[j] = 0


@kernel
def gather_own(packed: Any, s: ndarray, near: ndarray, own: ndarray, tail: Any, w: ndarray) -> None:
    """w[a, j] = s of neighbour a for own[j], and 0 past them. Puts own's head items first."""
    slot, (last, links, linked_s) = packed.slot, tail
    slots, dense = np.empty(len(own), uint32), 0
    for j in range(len(own)):
        if slot[own[j]] >= 0:
            slots[dense] = slot[own[j]]
            own[dense], own[j] = own[j], own[dense]
            dense += 1
    _look_up(packed.by_user, packed.top_code + 1, s, near, slots[:dense], w)
    for j in range(dense, len(own)):
        link = last[own[j]]
        while link:
            w[links[link, 1], j] = linked_s[link]
            link = links[link, 0]


@inner_kernel
def gather_raters(
    packed: Any,
    s: ndarray,
    near: ndarray,
    p: ndarray,
    item: int,
    tail: Any,
    rows: ndarray,
    shares: ndarray,
) -> int:
    """List the places of the neighbours who rated an item, with p(v) s_vi, and count them."""
    (last, links, linked_s), head, count = tail, packed.by_user, 0
    if packed.slot[item] >= 0:
        slot, levels = uint32(packed.slot[item]), packed.top_code + 1
        for a in range(len(near)):
            rows[a] = head[uint32(near[a]), slot]
        for a in range(len(near)):
            code = rows[a]
            rows[uint32(count)] = a
            shares[uint32(count)] = p[a] * s[uint32(near[a] * levels + code)]
            count += code > 0
    link = last[item]
    while link:
        rows[count], shares[count] = links[link, 1], p[links[link, 1]] * linked_s[link]
        link, count = links[link, 0], count + 1
    return count
