"""An upper bound on every candidate's RM2 score, from one pass over the neighbours' ratings.

Write p(i|v) = s_vi + b_v q_i, and y_j(i) = Σ_v p(v) p(j|v) p(i|v) for each of the user's n items j.
The log of Eq. 1 is (1 - n) log p(i) + Σ_j log y_j(i). For any positive c_j, Jensen's inequality
bounds the sum by Σ_j log c_j + n log(Σ_v g_v p(i|v) / n), with g_v = p(v) Σ_j p(j|v) / c_j.
"""

from typing import Any

import numpy as np
from numpy import ndarray, uint32

from rmcore._fast.head import LARGEST_TERM, add_rows
from rmcore._fast.jit import inner_kernel, kernel, summing_kernel

LANES = 16
"""Rows over the user's items are padded with zeros to a multiple of this, to suit vector code."""


@inner_kernel
def sum_of_logs(y: ndarray, n: int) -> float:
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


@inner_kernel
def mix(w: ndarray, rows: ndarray, shares: ndarray, count: int, y: ndarray) -> None:
    """y += Σ share * w[row], over the first `count`. Three more places in each are scratch."""
    for at in range(count, count + 3):
        rows[at], shares[at] = 0, 0
    for at in range(0, count, 4):
        a, b, c, d = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
        s_a, s_b, s_c, s_d = shares[at], shares[at + 1], shares[at + 2], shares[at + 3]
        for j in range(len(y)):
            y[j] += s_a * w[a, j] + s_b * w[b, j] + s_c * w[c, j] + s_d * w[d, j]


@summing_kernel
def jensen(
    w: ndarray, own_q: ndarray, n: int, b: ndarray, p: ndarray, rows: ndarray, shares: ndarray
) -> tuple[float, ndarray, ndarray]:
    """Σ log c_j, g and c, where p(j|v) = w[v, j] + b[v] * own_q[j].

    c_j is y_j(i) / q_i for an item i that no neighbour rated, which the exact scores need anyway.
    """
    (k, width), weight = w.shape, 0.0
    c, inverse, g = np.empty(width), np.zeros(width), np.empty(k)
    for a in range(k):
        rows[a], shares[a] = a, p[a] * b[a]
        weight += shares[a] * b[a]
    for j in range(width):
        c[j] = weight * own_q[j]
    mix(w, rows, shares, k, c)
    background = 0.0
    for j in range(n):
        inverse[j] = 1 / c[j]
        background += own_q[j] * inverse[j]
    for a in range(k):
        total = b[a] * background
        for j in range(width):
            total += w[a, j] * inverse[j]
        g[a] = p[a] * total
    return sum_of_logs(c, n), g, c


@kernel
def _key(reach: float, g_b: float, q: float, inverse_prior: float, t: float) -> float:
    """Σ_v g_v p(i|v) / p(i), times at least the n-th root of p(i) over the largest prior, e^-t."""
    t = t if t < 1 else 1
    return (reach + g_b * q) * inverse_prior * (1 - t + t * t / 2)


@kernel
def bound_keys(
    packed: Any,
    setting: Any,
    traits: Any,
    own: ndarray,
    near: ndarray,
    g: ndarray,
    tail: Any,
    met: ndarray,
    reach: ndarray,
) -> ndarray:
    """A key for each item of the head and then of `met`, or NaN for one that is no candidate. The
    bound is Σ log c_j + the largest log prior + n log(key / n)."""
    k, dense, root = len(near), len(packed.head_items), 1 / len(own)
    keys, g_b, steepest = np.empty(dense + len(met)), 0.0, 1e-300
    slope, (of_head, of_all), (_, links, linked_s) = setting.slope, traits, tail
    for a in range(k):
        g_b += g[a] * setting.b[near[a]]
        steepest = max(steepest, g[a] * slope[near[a]])

    if dense:  # Σ_v g_v s_vi, in whole steps that are rounded up.
        step = steepest / (min(LARGEST_TERM // 2, (1 << 32) // k) // packed.top_code - 1)
        terms, sums = np.empty((k + 7, 2), np.int32), np.empty(dense, uint32)
        for a in range(k):
            terms[a, 0], terms[a, 1] = near[a], np.ceil(g[a] * slope[near[a]] / step)
        part = np.empty(dense, np.uint16)
        add_rows(packed.by_user, np.int64(0), terms, k, packed.top_code, part, sums)
        for at in range(dense):
            keys[at] = _key(
                step * sums[at], g_b, of_head[0, at], of_head[1, at], of_head[2, at] * root
            )

    for link in range(1, len(links)):
        reach[links[link, 2]] += g[links[link, 1]] * linked_s[link]
    for item in own:
        reach[item] = np.nan
        if packed.slot[item] >= 0:
            keys[packed.slot[item]] = np.nan
    for at in range(len(met)):
        i = uint32(met[at])
        keys[uint32(dense + at)] = _key(
            reach[i], g_b, of_all[0, i], of_all[1, i], of_all[2, i] * root
        )
        reach[i] = 0
    for item in own:
        reach[item] = 0
    return keys
