"""From the first lines of a text file: its dialect, its header, and where its rows start."""

import csv
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from math import isnan

from rmcore._parsing import columns
from rmcore._parsing.cells import number
from rmcore.errors import InputError, note

COLONS = "\x1f"  # Stands in for `::`, as parsers take a separator of one character.
SEPARATORS = ["\t", COLONS, ";", ",", "|", " "]  # Where a line has several, the first wins.


@dataclass(frozen=True)
class Layout:
    """`skipped` lines come before the rows, which have `width` fields."""

    separator: str
    quote: str
    skipped: int
    width: int
    header: list[str] | None


def find_layout(lines: list[str], chosen: Mapping[str, columns.Column], source: str) -> Layout:
    filled = [line.strip() for line in lines if line.strip()]
    if not filled:
        raise InputError(f"{source} is empty. It needs a row for each rating: user, item, rating.")
    if re.match(r'\[?\s*\{\s*"|[\[{]$|<[?!]', filled[0]):
        raise InputError(f"{source} is JSON or XML. Save the ratings as CSV or Parquet.")
    if max(map(len, filled)) > csv.field_size_limit():
        raise csv.Error
    separator, quote = _dialect(filled, chosen)

    prepared = (line.replace("::", COLONS) if separator == COLONS else line for line in lines)
    reader = csv.reader(prepared, delimiter=separator, quotechar=quote, skipinitialspace=True)
    rows, start = {}, 0
    for row in reader:
        if any(cell.strip() for cell in row):
            rows[start] = [cell.strip() for cell in row], reader.line_num
        start = reader.line_num
    if not rows:
        raise InputError(f"{source} is empty but for separators. Export the ratings again.")

    top = next((start for start, (row, _) in rows.items() if _is_header(row, chosen)), None)
    if top is None:
        widths = Counter(len(row) for row, _ in reversed(rows.values()) if not _is_comment(row[0]))
        width = max(widths, key=widths.__getitem__, default=0)
        if width < 2:
            raise InputError(
                f"{source} has only one column. Each row needs a user and an item, separated by "
                "a comma, a tab, a semicolon, a space, | or ::."
            )
        top = next((s for s, (row, _) in rows.items() if not _is_title(row, width)), min(rows))
    first, end = rows[top]
    body = [row for start, (row, _) in rows.items() if start > top]
    has_header = _is_header(first, chosen) or _looks_like_header(first, body, chosen)
    above = [row for start, (row, _) in rows.items() if start < top and not _is_comment(row[0])]
    if any(_has_number(row) or not has_header for row in above):
        note(f"{source}: the table starts on line {top + 1}, and what is above it was left out.")
    if has_header:
        header = first[1:] if separator == " " and first[0] == "#" else first
        return Layout(separator, quote, end, len(header), header)
    body.append(first)
    while width > 2 and not any(cell for row in body for cell in row[width - 1 :]):
        width -= 1  # A separator ends each line.
    return Layout(separator, quote, top, width, None)


def _dialect(lines: list[str], chosen: Mapping[str, columns.Column]) -> tuple[str, str]:
    """The header's separator, or that of most lines. Sniffing line by line survives a title."""
    sniffer = csv.Sniffer()
    sniffer.preferred = SEPARATORS
    of_header, separators, quotes = None, Counter[str](), Counter[str]()
    for line in lines:
        # A decimal comma after two fields is no separator.
        line = re.sub(r"^((?:[^ ,|]+[ |]+){2}\d+),(?=\d+([ |]|$))", r"\1.", line[:500])
        line = line.replace("::", COLONS)
        try:
            dialect = sniffer.sniff(line, "".join(SEPARATORS))
            cells = next(csv.reader([line], dialect))
        except (csv.Error, ValueError):
            continue
        separators[dialect.delimiter] += 0 if _is_comment(line) else 1 + _has_number(cells)
        quotes[dialect.quotechar or '"'] += 1
        # Spaces need the votes of the rows: "User item ratings" may be a title.
        if dialect.delimiter != " " and _is_header(cells, chosen):
            of_header = of_header or dialect.delimiter
    usual = max(separators, key=separators.__getitem__, default=",")
    return of_header or usual, max(quotes, key=quotes.__getitem__, default='"')


def _has_number(row: list[str]) -> bool:
    return not all(isnan(number(cell)) for cell in row)


def _named(row: list[str], chosen: Mapping[str, columns.Column]) -> set[str]:
    names = {role: choice if columns.is_name(choice) else None for role, choice in chosen.items()}
    return {role for role, name in names.items() if columns.matches(row, role, name)}


def _is_header(row: list[str], chosen: Mapping[str, columns.Column]) -> bool:
    named = _named(row, chosen)
    return {"user", "item"} <= named and ("rating" in named or not _has_number(row))


def _looks_like_header(
    row: list[str], body: list[list[str]], chosen: Mapping[str, columns.Column]
) -> bool:
    """Words where the rows below have numbers, or at least one name that we know."""
    above_numbers = any(
        name and not any(isnan(number(cell)) for cell in cells)
        for name, *cells in zip(row, *body, strict=False)
        if cells
    )
    return not _has_number(row) and (above_numbers or bool(_named(row, chosen)))


def _is_comment(start: str) -> bool:
    return start == "#" or start.startswith("# ")


def _is_title(row: list[str], width: int) -> bool:
    if sum(map(bool, row)) == 1 or _is_comment(row[0]):
        return True
    return len(row) != width and not _has_number(row[:3])
