"""The one rule for ties: values that differ only by rounding are equal, and the first wins."""

import numpy as np
from numpy.typing import ArrayLike

TIE = 1e-12
"""Two values are tied if they differ by no more than this share of their size."""


def tied(some: ArrayLike, others: ArrayLike) -> np.ndarray:
    return np.isclose(some, others, rtol=TIE, atol=0)


def first_best(values: ArrayLike) -> np.ndarray:
    """The position of the first value that is tied with the largest, along the last axis."""
    values = np.asarray(values, float)
    return tied(values, values.max(axis=-1, keepdims=True)).argmax(axis=-1)


def best_first(values: ArrayLike) -> np.ndarray:
    """The positions of the values from largest to smallest. Tied values keep their order."""
    values = np.asarray(values, float)
    order = np.argsort(-values, kind="stable")
    group = np.cumsum(~tied(values[order], np.roll(values[order], 1)))
    return order[np.lexsort((order, group))]
