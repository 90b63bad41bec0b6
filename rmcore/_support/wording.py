"""Names listed within a sentence."""

from collections.abc import Iterable
from typing import Any


def joined(names: Iterable[str]) -> str:
    """All of the names, as in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def some(names: Any, shown: int = 5) -> str:
    """The first few names of a list or an array, and how many more there are."""
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(map(str, names[:shown])) + more or "none"
