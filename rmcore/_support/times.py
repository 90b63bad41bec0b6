"""Times are seconds since 1970, in UTC."""

from datetime import UTC, datetime
from numbers import Real
from typing import Any

from rmcore.errors import InputError


def seconds_of(text: str) -> float:
    """From a date that starts with its year. Anything else is a ValueError."""
    date = datetime.fromisoformat(text.strip().removesuffix(" UTC").replace("/", "-"))
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def as_seconds(time: Any) -> float:
    """From a number, or from a date as text or as an object."""
    try:
        return float(time) if isinstance(time, Real) else seconds_of(str(time))
    except ValueError:
        raise InputError(f"{time!r} is not a date such as 2013-06-01.") from None


def as_date(seconds: float) -> str:
    """For a message: the date, or the number itself where it cannot be one."""
    if not 1e8 < seconds < 1e10:
        return f"{seconds:.15g}"
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
