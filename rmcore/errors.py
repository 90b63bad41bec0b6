"""What rmcore says about its input, and the checks that arguments pass."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from numbers import Integral, Real
from typing import Any

from rmcore._support.context import holding

_flags: ContextVar[Mapping[str, str] | None] = ContextVar("flags", default=None)


class InputError(ValueError):
    """A mistake in a file or an argument. The message names the cause and the remedy."""


class Note(UserWarning):
    """Something that the caller should know about input that was accepted."""


def note(message: str) -> None:
    warnings.warn(message, Note, stacklevel=3)


def option(name: str, value: object = None) -> str:
    """How the caller writes an option: `time='none'` in Python, or as a command's own flag."""
    if flag := (_flags.get() or {}).get(name):
        return flag if value is None or value is True else f"{flag} {value}"
    return f"{name}=" if value is None else f"{name}={value!r}"


def spelling_options_as(flags: Mapping[str, str]) -> AbstractContextManager[None]:
    """Within this context, messages name these keyword arguments by their flags."""
    return holding(_flags, flags)


def require_count(name: str, value: object, lowest: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < lowest:
        raise InputError(f"{name} must be a whole number of {lowest} or more, not {value!r}.")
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


def require_kind(name: str, value: object, kind: Any, wanted: str) -> None:
    """Refuse a value that is no instance of `kind`, which `wanted` puts in the caller's terms."""
    if not isinstance(value, kind):
        found = f"the class {value.__name__}" if isinstance(value, type) else repr(value)
        if len(found) > 60 or "\n" in found:
            found = f"a {type(value).__name__}"
        raise InputError(f"{name} must be {wanted}, not {found}.")


def require_frame(frame: Any) -> None:
    if not hasattr(frame, "iloc") or frame.ndim != 2:
        raise InputError(f"from_frame takes a pandas DataFrame, not {type(frame).__name__}.")


def require_each(name: str, values: Any, kind: Any, wanted: str) -> list[Any]:
    """The same for several values, as a list. A lone one counts as a list of one."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    listed = list(values) if several else [values]
    for value in listed:
        require_kind(name, value, kind, wanted)
    return listed
