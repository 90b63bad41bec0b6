"""Tables whose columns already have types: Parquet files and DataFrames."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from rmcore._parsing import columns
from rmcore._parsing.cells import Ids, text_ids
from rmcore._parsing.columns import Column
from rmcore._parsing.table import Table
from rmcore.errors import InputError, require_frame

if TYPE_CHECKING:
    import pandas as pd


def parquet_table(data: bytes, chosen: dict[str, Column], source: str) -> Table:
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
    require_frame(frame)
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
