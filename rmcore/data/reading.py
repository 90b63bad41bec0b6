"""Ratings from files and DataFrames."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from rmcore._parsing import columns
from rmcore._parsing.cells import Ids, text_ids
from rmcore._parsing.columns import Column
from rmcore._parsing.delimited import read_delimited
from rmcore._parsing.table import Table
from rmcore._parsing.text import FilePath, decode, read_bytes
from rmcore._support import ids
from rmcore.data.splits import Split
from rmcore.errors import InputError
from rmcore.ratings import Ratings

if TYPE_CHECKING:
    import pandas as pd


def read_ratings(
    path: FilePath,
    *,
    user: Column = None,
    item: Column = None,
    rating: Column = None,
    time: Column = None,
    drop_invalid: bool = False,
    binary: bool = False,
) -> Ratings:
    """Read a text file of separated values, gzipped or not, or a Parquet file.

    The encoding, separator and header are detected. Ids stay text. Without a header the columns
    are user, item, rating and time; without ratings every row counts as 1. A repeated pair
    counts once, as its latest rating.

    `user`, `item`, `rating` and `time` choose a column by name or by number from 1, or "none".
    A rating that is not a positive number is an error, unless `drop_invalid` leaves its row out
    or `binary` counts every row as 1. With both, every row that is left counts as 1.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "ratings.csv")
    ...     _ = path.write_text("userId;Title;Stars\\n007;Heat;4,5\\nNA;Up;3\\n")
    ...     read_ratings(path).to_frame()
      user  item  rating
    0  007  Heat     4.5
    1   NA    Up     3.0
    """
    chosen = columns.choices(user, item, rating, time, ignore_ratings=binary and not drop_invalid)
    return _file_table(path, chosen).to_ratings(drop_invalid, binary)


def read_split(
    train: FilePath,
    test: FilePath,
    *,
    drop_invalid: bool = False,
    binary: bool = False,
    **chosen: Any,
) -> Split:
    """Read training and test ratings that share no pair. The options are `read_ratings`'s."""
    known = read_ratings(train, drop_invalid=drop_invalid, binary=binary, **chosen)
    table = _file_table(test, columns.choices(**chosen, ignore_ratings=binary and not drop_invalid))
    # One row for each user is a sign of a wrong file, but not in a test file.
    held_out = replace(table, guessed=False).to_ratings(drop_invalid, binary)
    if (ids.translate(held_out.users, known.users) < 0).all():
        raise InputError(f"{test} has no user of {train}. Check that its columns are the same.")
    users = np.array([*(known.user_index | held_out.user_index)], object)
    items = np.array([*(known.item_index | held_out.item_index)], object)
    split = Split(_within(known, users, items), _within(held_out, users, items))
    rows, places = split.train.matrix.astype(bool).multiply(split.test.matrix).nonzero()
    if len(rows):
        raise InputError(
            f"{test} overlaps {train}: both have user {split.test.users[rows[0]]!r} with item "
            f"{split.test.items[places[0]]!r} (pairs like this: {len(rows):,}). Remove them from "
            "one of the files."
        )
    return split


def _within(ratings: Ratings, users: np.ndarray, items: np.ndarray) -> Ratings:
    rows = ids.translate(ratings.users, users)[ratings.rows]
    places = ids.translate(ratings.items, items)[ratings.matrix.indices]
    return Ratings.from_codes(users, items, rows, places, ratings.matrix.data, ratings.times)


def _file_table(path: FilePath, chosen: dict[str, Column]) -> Table:
    data = read_bytes(path)
    if data.startswith(b"PAR1") and b"\0" in data:
        return _parquet_table(data, chosen, str(path))
    text = decode(data, path)
    del data  # Closing the text frees it.
    return read_delimited(text, chosen, str(path))


def _parquet_table(data: bytes, chosen: dict[str, Column], source: str) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        names = file.schema_arrow.names
        found = columns.by_name(names, chosen, source)
        table = file.read([names[position] for position in found.values()], use_threads=False)
        cells = {role: _plain(table[names[position]]) for role, position in found.items()}
        users, items = (text_ids(cells.pop(role).cast(pa.string())) for role in ("user", "item"))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source}: cannot read this Parquet file ({error}).") from None
    return Table(source, users, items, cells, place=lambda row: f"row {row + 1}")


def frame_table(frame: pd.DataFrame, chosen: dict[str, Column]) -> Table:
    """A DataFrame's columns, found and checked like those of a file. Ids keep their type."""
    source = "The DataFrame"
    if not hasattr(frame, "iloc") or frame.ndim != 2:
        raise InputError(f"from_frame takes a pandas DataFrame, not {type(frame).__name__}.")
    if named := [name for name in frame.index.names if name is not None and name not in frame]:
        frame = frame.reset_index(named)
    if list(frame.columns) == list(range(frame.shape[1])):
        found = columns.by_position(frame.shape[1], chosen, source)
    else:
        found = columns.by_name(list(frame.columns), chosen, source)
    series = {role: frame.iloc[:, position] for role, position in found.items()}
    users, items = _typed_ids(series.pop("user")), _typed_ids(series.pop("item"))
    cells = {
        role: _plain(
            pa.chunked_array([column.astype("string") if column.dtype == object else column])
        )
        for role, column in series.items()
    }
    return Table(source, users, items, cells, place=lambda row: f"index {frame.index[row]}")


def _typed_ids(column: pd.Series) -> Ids:
    codes, names = column.factorize()
    found = Ids(np.asarray(names, None if np.asarray(names).dtype.kind in "iuf" else object), codes)
    # Ids are looked up by their text, so 7 and "7" are one.
    return found.merged(map(str, found.names)) if found.names.dtype == object else found


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column of categories as their values, and any other as it is."""
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
