"""Columns of cells become ids, numbers and times.

Arrow's conversions to and from Python values import pandas, which takes longer than reading a
small file, so buffers are read directly.
"""

import contextlib
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rmcore._support.times import seconds_of

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Ids:
    """The distinct ids of a column, and each row's position among them: -1 where it has none."""

    names: np.ndarray
    codes: np.ndarray

    def merged(self, keys: Iterable[Hashable]) -> "Ids":
        """Ids with equal keys become the first of them. An empty key is no id."""
        first: dict[Hashable, int] = {"": -1}
        into = [first.setdefault(key, position) for position, key in enumerate(keys)]
        if len(first) > len(self.names):
            return self
        return Ids(self.names, np.array([*into, -1], np.int32)[self.codes]).used()

    @classmethod
    def joined(cls, parts: "list[Ids]") -> "Ids":
        """The rows of several columns, one after another."""
        firsts = np.cumsum([0, *(len(part.names) for part in parts[:-1])])
        codes = [
            np.where(p.codes < 0, -1, p.codes + at) for p, at in zip(parts, firsts, strict=True)
        ]
        names = np.concatenate([part.names for part in parts])
        return cls(names, np.concatenate(codes).astype(np.int32)).merged(names.tolist())

    def used(self) -> "Ids":
        """Without the ids that no row has."""
        occurs = np.zeros(len(self.names) + 1, bool)
        occurs[self.codes] = True
        moved = np.append(np.cumsum(occurs[:-1]) - 1, -1).astype(np.int32)
        return Ids(self.names[occurs[:-1]], moved[self.codes])


def strings(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def text_ids(column: pa.ChunkedArray) -> Ids:
    """Ids as typed, but for the spaces around them and the way that accents are stored."""
    coded = column.dictionary_encode(null_encoding="encode").combine_chunks()
    typed = ("" if name is None else str(name) for name in coded.dictionary.to_pylist())
    names = [unicodedata.normalize("NFC", name.strip()) for name in typed]
    return Ids(np.array(names, object), _view(coded.indices, np.int32).copy()).merged(names)


def number(text: str) -> float:
    """A number with a decimal point or comma, or NaN. 1,234 could be either of two, so is NaN."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if _NUMBER.fullmatch(text) and not THOUSANDS.fullmatch(text):
        return float(text.replace(",", "."))
    return np.nan


def moment(text: str) -> float:
    """A number, or the seconds since 1970 of a date that starts with its year, or NaN."""
    if not np.isnan(value := number(text)):
        return value
    try:
        return seconds_of(text)
    except ValueError:
        return np.nan


def numbers(column: pa.ChunkedArray, parse: Callable[[str], float] = number) -> np.ndarray:
    """A column as floats, NaN where a cell is empty or `parse` cannot read it."""
    values, start = np.empty(len(column)), 0
    for chunk in column.chunks:
        values[start : start + len(chunk)] = _numbers(chunk, parse)
        start += len(chunk)
    return values


def _numbers(chunk: pa.Array, parse: Callable[[str], float]) -> np.ndarray:
    if pa.types.is_timestamp(chunk.type) and parse is moment:
        per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[chunk.type.unit]
        return _numbers(chunk.cast(pa.int64()), number) / per_second
    with contextlib.suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        if not chunk.null_count:
            return _view(chunk.cast(pa.float64(), safe=False), np.float64)
    coded = chunk.cast(pa.string()).dictionary_encode(null_encoding="encode")
    distinct = np.array([parse(text or "") for text in coded.dictionary.to_pylist()])
    return distinct[_view(coded.indices, np.int32)]


def _view(array: pa.Array, dtype: type) -> np.ndarray:
    return np.frombuffer(array.buffers()[1], dtype)[array.offset :][: len(array)]
