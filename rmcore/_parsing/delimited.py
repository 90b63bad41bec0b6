"""A text file of separated values becomes columns of text."""

import csv
import io
import re
from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.csv

from rmcore._parsing import columns
from rmcore._parsing.cells import strings, text_ids
from rmcore._parsing.layout import COLONS, Layout, find_layout
from rmcore._parsing.table import Table
from rmcore.errors import InputError

HEAD = 60  # So many lines decide the layout, not counting blank ones and comments.

Cells = dict[str, pa.ChunkedArray]


def read_delimited(text: TextIO, chosen: Mapping[str, columns.Column], source: str) -> Table:
    head: list[str] = []
    counted = 0
    while counted < HEAD and (line := text.readline()):
        head.append(line)
        counted += line.strip()[:1] not in ("", "#") or len(head) > 1000
    try:
        layout = find_layout(head, chosen, source)
    except csv.Error:
        raise InputError(
            f"{source}: one of its first rows is too long to be a rating. Give each rating a line, "
            "and close any quote left open."
        ) from None
    if layout.header is None:
        found = columns.by_position(layout.width, chosen, source)
    else:
        found = columns.by_name(layout.header, chosen, f"{source}, line {layout.skipped},")

    body = _body("".join(head[layout.skipped :]), text, layout)
    # Standard CSV has no \" before a letter, so a file with one escapes its quotes that way.
    escape = "\\" if re.search(rb'\\"\w', body) else None
    cells, lines = _regular(body, layout, escape, found) or _irregular(
        body, layout, escape, found, source
    )
    del body
    time_guessed = layout.header is None and chosen["time"] is None and "time" in cells
    if time_guessed and cells["time"][0].as_py().strip()[:1].isalpha():
        del cells["time"]  # A fourth column of words is just an extra one.
    return Table(
        source,
        text_ids(cells.pop("user")),
        text_ids(cells.pop("item")),
        cells,
        place=lambda row: f"line {layout.skipped + lines[row]}",
        guessed=layout.header is None and chosen["user"] is None,
    )


def _body(start: str, rest: TextIO, layout: Layout) -> bytes:
    """The rows as UTF-8, made block by block so that a large file is never held as a string."""
    body, block = io.BytesIO(), start + rest.readline()
    with rest:
        while block:
            if layout.separator == COLONS:
                block = block.replace("::", COLONS)
            body.write((block if block.endswith("\n") else block + "\n").encode())
            block = rest.read(1 << 22) + rest.readline()
    return body.getvalue()


def _regular(
    body: bytes, layout: Layout, escape: str | None, found: dict[str, int]
) -> tuple[Cells, Sequence[int]] | None:
    """Arrow's fast parser, for a file in which each line is one full row."""
    separator, quote = re.escape(layout.separator), layout.quote
    if quote.encode() in body and re.search(f"{separator} +{quote}".encode(), body):
        return None  # Arrow would keep a quote that follows padding.
    names = [str(position) for position in range(layout.width)]
    wanted = {names[position]: pa.string() for position in found.values()}
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                quote_char=layout.quote,
                escape_char=escape,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(column_types=wanted, include_columns=list(wanted)),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != body.count(b"\n"):
        return None
    cells = {role: table[names[position]] for role, position in found.items()}
    return cells, range(1, len(table) + 1)


def _irregular(
    body: bytes, layout: Layout, escape: str | None, found: dict[str, int], source: str
) -> tuple[Cells, Sequence[int]]:
    """Python's parser, which copes with padding, comments and ragged rows, and counts lines."""
    rows = _rows(body, layout, escape, max(found.values()) + 1, source)
    chunks: dict[str, list[pa.Array]] = {role: [] for role in found}
    lines = array("q")
    while batch := list(islice(rows, 1000)):
        lines.extend(line for line, _ in batch)
        for role, position in found.items():
            chunks[role].append(strings(row[position] for _, row in batch))
    if not lines:
        raise InputError(f"{source} has a header but no ratings. Export them again.")
    return {role: pa.chunked_array(parts) for role, parts in chunks.items()}, lines


def _rows(
    body: bytes, layout: Layout, escape: str | None, needed: int, source: str
) -> Iterator[tuple[int, list[str]]]:
    dialect: dict[str, Any] = {"delimiter": layout.separator, "quotechar": layout.quote}
    dialect |= {"escapechar": escape, "skipinitialspace": True}
    line, of_row = 1, list[str]()

    def remembered() -> Iterator[str]:
        for text in io.TextIOWrapper(io.BytesIO(body), "utf-8"):
            of_row.append(text)
            yield text

    try:
        for row in csv.reader(remembered(), **dialect):
            if len(of_row) > 1:
                next(csv.reader(of_row, strict=True, **dialect))
            is_comment = row and len(row) != layout.width and row[0].startswith("#")
            if "".join(row).strip() and not is_comment:
                if len(row) < needed or "".join(row[layout.width :]).strip():
                    raise InputError(
                        f"{source}, line {layout.skipped + line}: expected {layout.width} fields "
                        f"and found {len(row)} in {of_row[0].strip()[:60]!r}. Each row should "
                        "be a user, an item and a rating, with quotes around any value that holds "
                        "the separator."
                    )
                yield line, row
            line += len(of_row)
            of_row.clear()
    except csv.Error:
        raise InputError(
            f"{source}, line {layout.skipped + line}: a quote opens and does not close its field. "
            "Close it, or remove it."
        ) from None
