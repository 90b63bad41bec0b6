"""Ratings from files and DataFrames."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from rmcore._parsing import columns
from rmcore._parsing.columns import Column
from rmcore._parsing.delimited import read_delimited
from rmcore._parsing.frames import parquet_table
from rmcore._parsing.table import Table
from rmcore._parsing.text import FilePath, decode, read_bytes, require_path
from rmcore._support import ids
from rmcore._support.output import result_folder
from rmcore.data.splits import Split
from rmcore.errors import InputError, require_kind
from rmcore.ratings import Ratings

if TYPE_CHECKING:
    import pandas as pd


def read_ratings(
    path: FilePath | Sequence[FilePath],
    *,
    user: Column = None,
    item: Column = None,
    rating: Column = None,
    time: Column = None,
    drop_invalid: bool = False,
    binary: bool = False,
    sum_repeats: bool = False,
) -> Ratings:
    """Read a text file of separated values, gzipped or not, or a Parquet file. A list of files
    is read as one.

    The encoding, separator and header are detected. Ids stay text. Without a header the columns
    are user, item, rating and time; without ratings every row counts as 1. A repeated pair
    counts once, as its latest rating; with `sum_repeats`, its ratings are added up, which counts
    purchases or plays.

    `user`, `item`, `rating` and `time` choose a column by name or by number from 1, or "none".
    A rating that is not a positive number is an error, unless `drop_invalid` leaves its row out
    or `binary` counts every row as 1. With both, every row that is left counts as 1.
    `drop_invalid` also leaves out a row with no user or no item.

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
    return _ratings(_table(path, chosen), drop_invalid, binary, sum_repeats)


def read_split(
    train: FilePath | Sequence[FilePath],
    test: FilePath,
    *,
    drop_invalid: bool = False,
    binary: bool = False,
    sum_repeats: bool = False,
    **chosen: Any,
) -> Split:
    """Read training and test ratings that share no pair. The options are `read_ratings`'s."""
    options = (drop_invalid, binary, sum_repeats)
    chosen = columns.choices(**chosen, ignore_ratings=binary and not drop_invalid)
    table = _table(train, chosen)
    known, train = _ratings(table, *options), table.source
    # One row for each user is a sign of a wrong file, but not in a test file.
    held_out = _ratings(replace(_table(test, chosen), guessed=False), *options)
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
    wider = Ratings.from_codes(users, items, rows, places, ratings.matrix.data, ratings.times)
    # Ids are in one order everywhere, so the entries have kept theirs.
    return replace(wider, summed=ratings.summed, repeats=ratings.repeats)


def write_split(split: Split, out: FilePath) -> None:
    """Write train.csv and test.csv into a folder: both, or neither. `read_split` reads them back.

    The columns are user, item, rating and, where there are times, time. Ids are written exactly as
    they are, for other programs to read. With times, a repeated pair keeps its several rows, since
    a later cut needs them. So read counts back with `sum_repeats`, as they were read at first.
    """
    require_kind("split", split, Split, "a Split, as split and read_split return")
    with result_folder(out) as folder:
        for name, part in (("train", split.train), ("test", split.test)):
            _rows(part).to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")


def _rows(ratings: Ratings) -> pd.DataFrame:
    """A row for each rating, and for a repeated pair the rows that it came from."""
    import pandas as pd

    table = ratings.to_frame(times=True)
    if (repeats := ratings.repeats) is None:
        return table
    added = np.where(repeats.is_first, repeats.values, np.diff(repeats.values, prepend=0))
    values = added if ratings.summed else repeats.values
    repeated = table.iloc[repeats.entries].assign(rating=values, time=repeats.times)
    return pd.concat([table.drop(repeats.entries), repeated]).sort_index(kind="stable")


def _ratings(table: Table, drop_invalid: bool, binary: bool, sum_repeats: bool) -> Ratings:
    return Ratings.from_codes(*table.entries(drop_invalid, binary, sum_repeats), sum_repeats)


def _table(paths: FilePath | Sequence[FilePath], chosen: dict[str, Column]) -> Table:
    several = list(paths) if isinstance(paths, list | tuple) and paths else [paths]
    return Table.joined(
        [_file_table(path, chosen) for path in dict.fromkeys(map(_as_path, several))]
    )


def _as_path(path: Any) -> str:
    require_path(path)
    return os.fspath(path)


def _file_table(path: FilePath, chosen: dict[str, Column]) -> Table:
    data = read_bytes(path)
    if data.startswith(b"PAR1") and b"\0" in data:
        return parquet_table(data, chosen, str(path))
    text = decode(data, path)
    del data  # Closing the text frees it.
    return read_delimited(text, chosen, str(path))
