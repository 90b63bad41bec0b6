"""The best few of many values, under the one rule for ties.

They are kept in a heap whose root is the worst: two arrays, `values` and `ids`, of which `size`
places are in use.
"""

import numpy as np
from numpy import ndarray

from rmcore._fast.csr import Lists, Rows
from rmcore._fast.jit import inner_kernel, kernel
from rmcore._fast.ties import TIE


@kernel
def beats(value: float, id: int, other_value: float, other_id: int) -> bool:
    """Whether `value` ranks above `other_value`. If they are tied, the lower id does."""
    if abs(value - other_value) >= TIE * min(abs(value), abs(other_value)) and value != other_value:
        return value > other_value
    return id < other_id


@inner_kernel
def _replace_root(values: ndarray, ids: ndarray, size: int, value: float, id: int) -> None:
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        other = min(child + 1, size - 1)
        child += beats(values[child], ids[child], values[other], ids[other])
        if not beats(value, id, values[child], ids[child]):
            break
        values[at], ids[at] = values[child], ids[child]
        at = child
    values[at], ids[at] = value, id


@inner_kernel
def offer(values: ndarray, ids: ndarray, size: int, value: float, id: int) -> int:
    """Keep `value` if it is among the best. Returns the new size."""
    if size == len(values):
        if beats(value, id, values[0], ids[0]):
            _replace_root(values, ids, size, value, id)
        return size
    at = size
    while at > 0:
        parent = (at - 1) >> 1
        if not beats(values[parent], ids[parent], value, id):
            break
        values[at], ids[at] = values[parent], ids[parent]
        at = parent
    values[at], ids[at] = value, id
    return size + 1


@inner_kernel
def _floor_of_best(maxima: ndarray, wanted: int) -> float:
    """A floor that at least `wanted` of the `maxima` reach, so that no value below it can be among
    the best. Bisection finds a high one. It is -inf where too few of the maxima are positive."""
    low = high = 0.0
    for group in range(len(maxima)):
        high += maxima[group] / wanted if maxima[group] > 0 else 0
    for _ in range(12):
        middle, count = (low + high) / 2, 0
        for group in range(len(maxima)):
            count += maxima[group] > middle
        low, high = (low, middle) if count < wanted else (middle, high)
    return low * (1 - 2 * TIE) if low else -np.inf


@kernel
def offer_all(
    values: ndarray, ids: ndarray, size: int, offered: ndarray, their_ids: ndarray, floor: float
) -> int:
    """Offer each of `offered` that is at least `floor`, which NaN never is. Returns the new size.

    The values are dealt into groups, like cards. Vector code finds each group's maximum, and a
    group whose maximum is too low is skipped whole.
    """
    groups = min(max(4 * len(values), 128), len(offered))
    maxima = np.full(groups, -np.inf)
    for first in range(0, len(offered), max(groups, 1)):
        for group in range(min(groups, len(offered) - first)):
            value = offered[np.uint64(first) + np.uint64(group)]
            maxima[group] = value if value > maxima[group] else maxima[group]
    floor = max(floor, _floor_of_best(maxima, len(values)))
    for group in range(groups):
        if size == len(values):
            floor = max(floor, values[0] - 2 * TIE * abs(values[0]))
        if maxima[group] >= floor:
            at = np.uint32(group)
            while at < len(offered):
                if offered[at] >= floor:
                    size = offer(values, ids, size, offered[at], np.int64(their_ids[at]))
                at = np.uint32(at + groups)
    return size


@inner_kernel
def sort_best_first(values: ndarray, ids: ndarray, size: int) -> None:
    for last in range(size - 1, 0, -1):
        value, id = values[last], np.int64(ids[last])
        values[last], ids[last] = values[0], ids[0]
        _replace_root(values, ids, last, value, id)


@kernel
def best_of_rows(scores: ndarray, profiles: Rows, items: ndarray, lists: Lists) -> None:
    """Fill `lists` with the best of each row of `scores`, whose columns are `items`.

    NaN and the items in the row's profile are left out.
    """
    for row in range(len(scores)):
        values, ids = lists.values[row], lists.ids[row]
        for at in range(profiles.starts[row], profiles.starts[row + 1]):
            scores[row, profiles.columns[at]] = np.nan
        size = offer_all(values, ids, np.int64(0), scores[row], items, -np.inf)
        sort_best_first(values, ids, size)
