"""RM2's exact top-N, without scoring every item.

Write p(i|v) = s_vi + b_v q_i, and y_j(i) = Σ_v p(v) p(j|v) p(i|v) for each of the user's n items j.
The log of Eq. 1 is (1 - n) log p(i) + Σ_j log y_j(i). For any positive c_j, Jensen's inequality
bounds the sum by Σ_j log c_j + n log(Σ_v g_v p(i|v) / n), with g_v = p(v) Σ_j p(j|v) / c_j.
Items are scored in falling order of the bound, until it is below the N-th best score.
"""

from typing import Any

import numpy as np
from numpy import ndarray, uint32

from rmcore.jit import kernel, summing_kernel
from rmcore.models.kernels.head import LARGEST_TERM, add_rows
from rmcore.models.kernels.top import beats, offer, offer_all, sort_best_first

LANES = 16
"""Rows over the user's items are padded with zeros to a multiple of this, to suit vector code."""
SLACK = 1e-9


@summing_kernel
def _sum_of_logs(y: ndarray, n: int) -> float:
    """Σ log y[:n], for y of at most 1, with one logarithm for many factors."""
    total = 0.0
    for first in range(0, n, LANES):
        product, last = 1.0, min(first + LANES, n)
        for j in range(uint32(first), uint32(last)):
            product *= y[j]
        if product > 1e-290:
            total += np.log(product)
        else:
            for j in range(first, last):
                total += np.log(y[j])
    return total


@kernel
def _link_tail(packed: Any, near: ndarray, last: ndarray, links: ndarray, met: ndarray) -> int:
    """Chain the neighbours' tail ratings by item: `last[item]` is a row of `links`, which holds
    (the row before or 0, the neighbour, the cell). Lists the items in `met`, and counts them."""
    starts, items, cells = packed.tail_starts, packed.tail_items, packed.tail_cells
    size, row = 0, 1
    for a in range(len(near)):
        for at in range(uint32(starts[near[a]]), uint32(starts[near[a] + 1])):
            item = uint32(items[at])
            before = last[item]
            links[uint32(row), 0], links[uint32(row), 1] = before, a
            links[uint32(row), 2] = cells[at]
            last[item], met[uint32(size)] = row, item
            size += before == 0
            row += 1
    return size


@kernel
def _gather_own(
    packed: Any, s: ndarray, near: ndarray, own: ndarray, last: ndarray, links: ndarray, w: ndarray
) -> None:
    """w[a, j] = s of neighbour a for own[j]. Reorders `own`, the head's items first."""
    slot, head, dense = packed.slot, packed.by_user, 0
    slots = np.empty(len(own), np.uint32)
    for j in range(len(own)):
        if slot[own[j]] >= 0:
            slots[dense] = slot[own[j]]
            own[dense], own[j] = own[j], own[dense]
            dense += 1
    for a in range(len(near)):
        v, cell = uint32(near[a]), uint32(near[a] * (packed.top_code + 1))
        for j in range(dense):
            w[a, j] = s[cell + head[v, slots[j]]]
        for j in range(uint32(dense), uint32(w.shape[1])):
            w[a, j] = 0
    for j in range(dense, len(own)):
        row = last[own[j]]
        while row:
            w[links[row, 1], j] = s[links[row, 2]]
            row = links[row, 0]


@summing_kernel
def _prepare_bound(
    w: ndarray, own_q: ndarray, n: int, b: ndarray, p: ndarray, background: ndarray, g: ndarray
) -> float:
    """Complete w to p(j|v), fill g and `background`, Σ_v p(v) p(j|v) b_v. Returns Σ log c_j."""
    k, width = w.shape
    c = np.zeros(width)
    for a in range(k):
        b_a, mass = b[a], 0.0
        for j in range(width):
            w[a, j] += b_a * own_q[j]
            mass += w[a, j]
        # The bound is tight for a candidate that the neighbours rate as they do the user's items.
        like_own, like_none = p[a] * mass, p[a] * b_a
        for j in range(width):
            c[j] += like_own * w[a, j]
            background[j] += like_none * w[a, j]
    constant = _sum_of_logs(c, n)
    for j in range(n):
        c[j] = 1 / c[j]
    for a in range(k):
        total = 0.0
        for j in range(width):
            total += w[a, j] * c[j]
        g[a] = p[a] * total
    return constant


@kernel
def _bound_head(packed: Any, setting: Any, near: ndarray, g: ndarray, reach: ndarray) -> None:
    """reach[slot] >= Σ_v g_v s_vi, in whole numbers that are rounded to the safe side."""
    k, size = len(near), len(packed.head_items)
    slope, offset, steepest = setting.slope, setting.offset, 1e-300
    for a in range(k):
        steepest = max(steepest, g[a] * slope[near[a]])
    step = steepest / (min(LARGEST_TERM // 2, (1 << 32) // k) // packed.top_code - 1)
    terms = np.empty((k + 3, 3), np.int32)
    for a in range(k):
        v, steps = near[a], g[a] / step
        terms[a, 0], terms[a, 1], terms[a, 2] = v, np.ceil(steps * slope[v]), steps * offset[v]
    part, sums = np.empty(size, np.uint16), np.empty(size, np.uint32)
    add_rows(packed.by_user, np.int64(0), terms, k, packed.top_code, part, sums)
    for slot in range(size):
        reach[slot] = step * sums[slot]


@summing_kernel
def _exact(
    w: ndarray,
    rows: ndarray,
    shares: ndarray,
    count: int,
    q: float,
    background: ndarray,
    y: ndarray,
) -> None:
    """y_j for one item, from its q and the p(v) s_vi of the `count` neighbours who rated it."""
    for j in range(len(y)):
        y[j] = q * background[j]
    for at in range(count, count + 3):
        rows[at], shares[at] = 0, 0
    for at in range(0, count, 4):
        a, b, c, d = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
        s_a, s_b, s_c, s_d = shares[at], shares[at + 1], shares[at + 2], shares[at + 3]
        for j in range(len(y)):
            y[j] += s_a * w[a, j] + s_b * w[b, j] + s_c * w[c, j] + s_d * w[d, j]


@kernel
def _offer_unmet(
    tree: Any, base: float, n: int, last: ndarray, values: ndarray, ids: ndarray, size: int
) -> int:
    """Offer the tail's items that no neighbour rated, whose score is base + n log q_i +
    (1 - n) log p(i). Each node of the tree holds the best that its leaves could have."""
    log_q, log_prior, lowest = tree
    stack, depth = np.empty(64, np.int32), 1
    stack[0] = 1
    while depth:
        depth -= 1
        node = stack[depth]
        score, item = base + n * log_q[node] + (1 - n) * log_prior[node], np.int64(lowest[node])
        full = size == len(values)
        if item >= len(last) or (full and not beats(score, item, values[0], ids[0])):
            continue
        if 2 * node < len(lowest):
            left, right = 2 * node, 2 * node + 1
            on_left = n * log_q[left] + (1 - n) * log_prior[left]
            on_right = n * log_q[right] + (1 - n) * log_prior[right]
            swap = beats(on_left, np.int64(lowest[left]), on_right, lowest[right])
            stack[depth], stack[depth + 1] = left + swap, right - swap
            depth += 2
        elif last[item] == 0:
            size = offer(values, ids, size, score, item)
    return size


@summing_kernel
def search(
    packed: Any,
    setting: Any,
    allowed: ndarray,
    tree: Any,
    profiles: Any,
    neighbourhoods: Any,
    last: ndarray,
    extra: ndarray,
    values: ndarray,
    ids: ndarray,
    scored: ndarray,
) -> None:
    """Fill `values` and `ids` with each user's list, and `scored` with the exact scores it took.

    `profiles` and `neighbourhoods`, with p(v), are CSR rows. `last` and `extra` are scratch with a
    zero for each item; they are left so, and thus the catalogue's size costs nothing.
    """
    s, q, log_prior, inverse_prior = setting.s, setting.q, setting.log_prior, setting.inverse_prior
    head, slot, tail_starts = packed.by_user, packed.slot, packed.tail_starts
    dense, levels, wanted = len(packed.head_items), packed.top_code + 1, values.shape[1]
    for user in range(len(values)):
        own = profiles[1][profiles[0][user] : profiles[0][user + 1]].copy()
        span = slice(neighbourhoods[0][user], neighbourhoods[0][user + 1])
        near, p = neighbourhoods[1][span], neighbourhoods[2][span]
        n, k, entries = len(own), len(near), 1
        if n == 0 or k == 0:
            continue
        b, g = np.empty(k), np.empty(k)
        for a in range(k):
            b[a] = setting.b[near[a]]
            entries += tail_starts[near[a] + 1] - tail_starts[near[a]]

        # The candidates are the head and the tail's items that a neighbour rated.
        links, items = np.empty((entries, 3), np.uint32), np.empty(dense + entries, np.int32)
        count = dense + _link_tail(packed, near, last, links, items[dense:])
        width = (n + LANES - 1) // LANES * LANES
        w, own_q, background = np.empty((k, width)), np.zeros(width), np.zeros(width)
        _gather_own(packed, s, near, own, last, links, w)
        for j in range(n):
            own_q[j] = q[own[j]]
        constant = _prepare_bound(w, own_q, n, b, p, background, g)

        # An item's key rises with its bound: bound = constant + n log(key).
        keys, places, g_b = np.empty(count), np.empty(count, np.int32), 0.0
        for a in range(k):
            g_b += g[a] * b[a]
        if dense:
            _bound_head(packed, setting, near, g, keys)
        for at in range(dense):
            items[at] = packed.head_items[at]
        for a in range(k):
            for at in range(uint32(tail_starts[near[a]]), uint32(tail_starts[near[a] + 1])):
                extra[uint32(packed.tail_items[at])] += g[a] * s[uint32(packed.tail_cells[at])]
        for at in range(dense, count):
            keys[at] = extra[uint32(items[at])]
            extra[uint32(items[at])] = 0
        for j in range(n):
            extra[own[j]] = 1
        for at in range(count):
            item = uint32(items[at])
            t = min((setting.top_log_prior - log_prior[item]) * (1 / n), 1.0)
            # 1 - t + t²/2 >= exp(-t) stands in for the n-th root of the prior.
            key = (keys[at] + g_b * q[item]) * inverse_prior[item] * (1 - t + t * t / 2)
            keys[at], places[at] = key if allowed[item] & (extra[item] == 0) else -1, at
        constant += setting.top_log_prior - n * np.log(n)

        best, best_ids, y = values[user], ids[user], np.empty(width)
        rows, shares = np.empty(k + 4, np.uint32), np.empty(k + 4)
        size, cutoff, batch = np.int64(0), 0.0, wanted + 8
        while batch:
            queue, queued = np.empty(batch), np.empty(batch, np.int32)
            length = offer_all(queue, queued, np.int64(0), keys, places, cutoff)
            sort_best_first(queue, queued, length)
            batch = 2 * batch if length == batch else 0
            for at in range(length):
                if queue[at] < cutoff:
                    batch = 0
                    break
                item, raters = np.int64(items[queued[at]]), np.int64(0)
                keys[queued[at]] = -1
                if slot[item] >= 0:
                    for a in range(k):
                        v = uint32(near[a])
                        share = p[a] * s[uint32(v * levels + head[v, uint32(slot[item])])]
                        rows[uint32(raters)], shares[uint32(raters)] = a, share
                        raters += share > 0
                row = last[item]
                while row:
                    rows[raters], shares[raters] = (
                        links[row, 1],
                        p[links[row, 1]] * s[links[row, 2]],
                    )
                    row, raters = links[row, 0], raters + 1
                _exact(w, rows, shares, raters, q[item], background, y)
                score = _sum_of_logs(y, n) + (1 - n) * log_prior[item]
                size = offer(best, best_ids, size, score, item)
                scored[user] += 1
                if size == wanted:
                    cutoff = np.exp((best[0] - constant) / n) * (1 - SLACK)

        for j in range(n):
            last[own[j]], extra[own[j]] = 1, 0
        size = _offer_unmet(tree, _sum_of_logs(background, n), n, last, best, best_ids, size)
        sort_best_first(best, best_ids, size)
        for j in range(n):
            last[own[j]] = 0
        for at in range(dense, count):
            last[uint32(items[at])] = 0
