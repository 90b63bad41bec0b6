"""How lists of names, measures and p-values are written, in every message and table."""

from collections.abc import Iterable
from typing import Any

LABELS = {
    "ndcg": "nDCG",
    "gini": "Gini",
    "msi": "MSI",
    "g_measure": "G-measure",
    "map": "MAP",
    "p": "P",
    "recall": "Recall",
    "mrr": "MRR",
    "hit": "Hit rate",
    "coverage": "Coverage",
    "alpha-ndcg": "α-nDCG",
    "err-ia": "ERR-IA",
}
"""Each measure's name as papers print it."""


def decimals(measure: str) -> int:
    """MSI is in bits, and every other measure lies between 0 and 1."""
    return 2 if measure.startswith("msi") else 4


def joined(names: Iterable[str]) -> str:
    """All of the names, as in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def some(names: Any, shown: int = 5) -> str:
    """The first few names of a list or an array, and how many more there are."""
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(map(str, names[:shown])) + more or "none"


def p_value(p: float, named: bool = False) -> str:
    """For a table, "0.012" or "<0.001". If `named`, for a sentence: "p = 0.012" or "p < 0.001"."""
    if p < 0.001:
        return "p < 0.001" if named else "<0.001"
    return f"p = {p:.3f}" if named else f"{p:.3f}"
