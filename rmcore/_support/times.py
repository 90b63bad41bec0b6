"""Times are seconds since 1970, in UTC."""

from contextlib import suppress
from datetime import UTC, datetime
from numbers import Real
from typing import Any

import numpy as np

from rmcore.errors import InputError


def seconds_of(text: str) -> float:
    """From a date that starts with its year. Anything else is a ValueError."""
    date = datetime.fromisoformat(text.strip().removesuffix(" UTC").replace("/", "-"))
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def as_seconds(time: Any, among: np.ndarray) -> float:
    """From a number, or from a date as text or as an object.

    Text such as "20110601" could be either. It is a number if it falls `among` the data's times.
    """
    if isinstance(time, Real):
        return float(time)
    with suppress(ValueError):
        if among.min() <= float(str(time)) <= among.max():
            return float(str(time))
    try:
        return seconds_of(str(time))
    except ValueError:
        raise InputError(
            f"{time!r} is not a date such as 2013-06-01, nor a time from {as_date(among.min())} to "
            f"{as_date(among.max())}."
        ) from None


def as_date(seconds: float) -> str:
    """For a message: the date, or the number itself where it cannot be one."""
    if not 1e8 < seconds < 1e10:
        return f"{seconds:.15g}"
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
