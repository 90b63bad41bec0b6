"""What the search for one user reads of their neighbours: s_vi, the sparse part of p(i|v).

`near` lists the neighbours, and a neighbour's place is their position in it.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray, uint32

from rmcore._fast.csr import Rows
from rmcore._fast.jit import inner_kernel, kernel, prefetch
from rmcore._fast.packing import Packed

LANES = 16
"""Rows over the user's items are padded with zeros to a multiple of this, to suit vector code."""
PREVIOUS, NEIGHBOUR, ITEM = range(3)
"""The columns of `Tail.links`."""


class Tail(NamedTuple):
    """The neighbours' ratings of items outside the head, as a linked list for each item."""

    last: ndarray  # For each item of the catalogue, its last link, or 0 if it has none.
    links: ndarray  # For each link, the item's previous link or 0, the neighbour's place, the item.
    s: ndarray  # For each link, s_vi.
    items: ndarray  # The items that have a link.


class OwnItems(NamedTuple):
    """s_vj for each neighbour v (a row) and each of the user's own items j (a column).

    `dense` is quicker. Where it would be too large it has no rows, and `sparse` is used.
    """

    dense: ndarray
    sparse: Rows
    q: ndarray  # The background q_j of each of the user's items.


class Terms(NamedTuple):
    """The terms of a weighted sum over some neighbours, with room for padding."""

    places: ndarray
    weights: ndarray


@kernel
def link_tail(packed: Packed, s: ndarray, near: ndarray, last: ndarray) -> Tail:
    """Chain the neighbours' tail ratings by item. `last` must hold a zero for each item."""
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
            previous = last[item]
            links[row, PREVIOUS], links[row, NEIGHBOUR], links[row, ITEM] = previous, a, item
            linked_s[row], last[item], met[uint32(size)] = s[uint32(cells[at])], link, item
            size += previous == 0  # Counts a new item without a branch.
            link += 1
    return Tail(last, links, linked_s, met[:size])


@inner_kernel
def gather_raters(
    packed: Packed, s: ndarray, near: ndarray, p_v: ndarray, item: int, tail: Tail, terms: Terms
) -> int:
    """Fill `terms` with the neighbours who rated `item`, weighted by p(v) s_vi, and count them."""
    head, links, places, weights, count = packed.by_user, tail.links, terms.places, terms.weights, 0
    if packed.slot[item] >= 0:
        slot, levels = uint32(packed.slot[item]), packed.top_code + 1
        # The codes are fetched in a loop of their own, so that their cache misses overlap.
        for a in range(len(near)):
            places[a] = head[uint32(near[a]), slot]
        for a in range(len(near)):
            code = places[a]
            places[uint32(count)] = a
            weights[uint32(count)] = p_v[a] * s[uint32(near[a] * levels + code)]
            count += code > 0
    link = tail.last[item]
    while link:
        place = links[link, NEIGHBOUR]
        places[count], weights[count] = place, p_v[place] * tail.s[link]
        link, count = links[link, PREVIOUS], count + 1
    return count


@inner_kernel
def _look_up(
    head: ndarray, levels: int, s: ndarray, near: ndarray, slots: ndarray, dense: ndarray
) -> None:
    """Fill the first columns of `dense` from these `slots` of the head, and the rest with 0."""
    for a in range(len(near)):
        ahead = head[near[min(a + 2, len(near) - 1)]]
        for at in range(0, len(ahead), 64):  # The whole row, since the bound will read it all.
            prefetch(ahead, at)
        codes, by_code, row = head[near[a]], s[near[a] * levels :], dense[a]
        for j in range(len(slots)):
            row[j] = by_code[codes[slots[j]]]
        for j in range(uint32(len(slots)), uint32(len(row))):
            row[j] = 0


@kernel
def gather_dense(
    packed: Packed, s: ndarray, near: ndarray, own_items: ndarray, tail: Tail, dense: ndarray
) -> None:
    """Fill `OwnItems.dense`. This reorders `own_items`, so that those in the head come first."""
    slot, links = packed.slot, tail.links
    slots, in_head = np.empty(len(own_items), uint32), 0
    for j in range(len(own_items)):
        if slot[own_items[j]] >= 0:
            slots[in_head] = slot[own_items[j]]
            own_items[in_head], own_items[j] = own_items[j], own_items[in_head]
            in_head += 1
    _look_up(packed.by_user, packed.top_code + 1, s, near, slots[:in_head], dense)
    for j in range(in_head, len(own_items)):
        link = tail.last[own_items[j]]
        while link:
            dense[links[link, NEIGHBOUR], j] = tail.s[link]
            link = links[link, PREVIOUS]


@kernel
def gather_sparse(
    packed: Packed, s: ndarray, near: ndarray, own_items: ndarray, tail: Tail, terms: Terms
) -> Rows:
    """`OwnItems.sparse`. One pass counts each neighbour's entries, and a second fills them in."""
    ones, starts = np.ones(len(near)), np.empty(len(near) + 1, np.int32)
    for a in range(len(starts)):
        starts[a] = 0
    for item in own_items:
        for at in range(gather_raters(packed, s, near, ones, np.int64(item), tail, terms)):
            starts[terms.places[at]] += 1
    for a in range(len(near)):
        starts[a + 1] += starts[a]
    # Each row is filled from its end, which leaves `starts` at the rows' beginnings.
    columns, values = np.empty(np.int64(starts[-1]), np.int32), np.empty(np.int64(starts[-1]))
    for j in range(len(own_items)):
        for at in range(gather_raters(packed, s, near, ones, np.int64(own_items[j]), tail, terms)):
            place = terms.places[at]
            starts[place] -= 1
            columns[starts[place]], values[starts[place]] = j, terms.weights[at]
    return Rows(starts, columns, values)
