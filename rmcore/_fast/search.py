"""RM2's exact top-N: score items in falling order of their bound, until that is below the N-th
best score. bound.py gives the notation."""

from typing import Any

import numpy as np
from numpy import ndarray, uint32

from rmcore._fast.bound import LANES, bound_keys, jensen, mix, sum_of_logs
from rmcore._fast.gather import gather_own, gather_raters, link_tail
from rmcore._fast.jit import inner_kernel, kernel
from rmcore._fast.top import beats, offer, offer_all, sort_best_first

SLACK = 1e-9
"""The search goes on this far, relatively, past the point where exact arithmetic could stop."""


@inner_kernel
def _sums(
    w: ndarray,
    rows: ndarray,
    shares: ndarray,
    raters: int,
    b: ndarray,
    own_q: ndarray,
    q: float,
    c: ndarray,
    y: ndarray,
) -> None:
    """y_j for one item, from its q and the p(v) s_vi of the neighbours who rated it."""
    weight = 0.0
    for at in range(raters):
        weight += shares[at] * b[rows[at]]
    for j in range(len(y)):
        y[j] = q * c[j] + weight * own_q[j]
    mix(w, rows, shares, raters, y)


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


@kernel
def search(
    packed: Any,
    setting: Any,
    candidates: Any,
    profiles: Any,
    neighbourhoods: Any,
    last: ndarray,
    reach: ndarray,
    values: ndarray,
    ids: ndarray,
    scored: ndarray,
) -> None:
    """Fill `values` and `ids` with each user's list, and `scored` with the exact scores it took.

    `profiles` and `neighbourhoods`, with p(v), are CSR rows. `last` and `reach` are scratch with a
    zero for each item; they are left so, and thus the catalogue's size costs nothing.
    """
    (traits, places, tree), s, dense = candidates, setting.s, len(packed.head_items)
    for user in range(len(values)):
        own = profiles[1][profiles[0][user] : profiles[0][user + 1]].copy()
        span = slice(neighbourhoods[0][user], neighbourhoods[0][user + 1])
        near, p, n = neighbourhoods[1][span], neighbourhoods[2][span], len(own)
        if n == 0 or len(near) == 0:
            continue
        links, linked_s, met = link_tail(packed, s, near, last)
        tail, w = (last, links, linked_s), np.empty((len(near), (n + LANES - 1) // LANES * LANES))
        gather_own(packed, s, near, own, tail, w)
        rows, shares = np.empty(len(near) + 4, uint32), np.empty(len(near) + 4)
        own_q, b = np.zeros(w.shape[1]), np.empty(len(near))
        for j in range(n):
            own_q[j] = setting.q[own[j]]
        for a in range(len(near)):
            b[a] = setting.b[near[a]]
        constant, g, c = jensen(w, own_q, n, b, p, rows, shares)
        keys = bound_keys(packed, setting, traits, own, near, g, tail, met, reach)

        best, best_ids, y = values[user], ids[user], np.empty(w.shape[1])
        queue, queued = np.empty(len(best) + 8), np.empty(len(keys) + len(best) + 8, np.int32)
        length = offer_all(queue, queued, np.int64(0), keys, places, 0.0)
        sort_best_first(queue, queued, length)
        size, cutoff, at = np.int64(0), 0.0, 0
        while at < length:
            place, at = queued[at], at + 1
            if keys[place] >= cutoff:
                item = np.int64(packed.head_items[place] if place < dense else met[place - dense])
                raters = gather_raters(packed, s, near, p, item, tail, rows, shares)
                _sums(w, rows, shares, raters, b, own_q, setting.q[item], c, y)
                score = sum_of_logs(y, n) + (1 - n) * setting.log_prior[item]
                size, keys[place] = offer(best, best_ids, size, score, item), np.nan
                scored[user] += 1
                if size == len(best):
                    needed = (best[0] - constant - setting.top_log_prior) / n
                    cutoff = n * np.exp(needed) * (1 - SLACK)
            if at == len(queue) and queue[-1] >= cutoff:  # Those left, often ties, need no order.
                for place in range(len(keys)):
                    queued[length] = place
                    length += keys[place] >= cutoff

        for item in own:
            last[item] = 1
        size = _offer_unmet(tree, constant, n, last, best, best_ids, size)
        sort_best_first(best, best_ids, size)
        for item in own:
            last[item] = 0
        for item in met:
            last[uint32(item)] = 0
