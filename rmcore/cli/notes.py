"""Notes on the input, gathered so that they can follow the results or go into a report."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from rmcore.errors import Note, note


@contextmanager
def recorded_notes(repeat: bool = True) -> Iterator[list[str]]:
    """A list that holds the distinct notes once the block has ended. With `repeat`, they are then
    given again, for whoever gathers notes outside the block."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True, action="always", category=Note) as caught:
        yield notes
    notes += dict.fromkeys(str(warning.message) for warning in caught or ())
    for message in notes if repeat else ():
        note(message)
