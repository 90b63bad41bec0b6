"""The two things that rmcore says about its input."""

import warnings
from numbers import Integral, Real
from typing import Any


class InputError(ValueError):
    """A mistake in a file or an argument. The message names the cause and the remedy."""


class Note(UserWarning):
    """Something that the caller should know about input that was accepted."""


def note(message: str) -> None:
    warnings.warn(message, Note, stacklevel=3)


def require_count(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number of 1 or more, not {value!r}.")
    return int(value)


def require_number(name: str, value: Any, lowest: float, highest: float) -> None:
    if getattr(value, "free_symbols", None):  # The proof runs the formulas on symbols.
        return
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not lowest <= float(value) <= highest
    ):
        raise InputError(f"{name} must be a number from {lowest:g} to {highest:g}, not {value!r}.")
