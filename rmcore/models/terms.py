"""What a smoother or a prior may read: NumPy arrays in experiments, symbols in the proof."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class User:
    """The user v whose ratings are smoothed."""

    total: Any
    """The sum of v's ratings."""
    rated: Any
    """How many items v rated."""
    sum: Callable[[Callable[[Any], Any]], Any]
    """`sum(f)` adds up f(rating) over v's ratings."""


@dataclass(frozen=True)
class Item:
    """The item i whose probability is wanted."""

    popularity: Any
    """p(i|C), the item's share of all rating mass (Eq. 4)."""
    rarity: Any
    """1 / p(i|C). An item that nobody rated counts as rated once, with the lowest rating."""
    catalogue_size: Any
    """How many items there are."""
    sum: Callable[[Callable[["Item"], Any]], Any]
    """`sum(f)` adds up f(item) over the catalogue."""


def positive_part(x: Any) -> Any:
    """max(x, 0), in operators that arrays and symbols share."""
    return (x + abs(x)) / 2
