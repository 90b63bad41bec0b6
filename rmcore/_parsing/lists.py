"""Ranked lists as a table with a header."""

import io
import re
import unicodedata

import pandas as pd

from rmcore._parsing.cells import number
from rmcore._parsing.columns import matches
from rmcore.errors import InputError


def table_of_lists(text: str, source: str, order: str | None) -> pd.DataFrame | None:
    """The columns user, item, and rank or score. None if the text has no such header."""
    lines = text[:10_000].split("\n")[:20]  # A title may stand above the header.
    for skipped, header in enumerate(lines):  # noqa: B007
        separator = max(",;\t", key=header.count)
        names = [name.strip('" ').lower() for name in header.split(separator)]
        found = {role: matches(names, role) for role in ("user", "item")}
        if all(found.values()):
            break
    else:
        if re.search("[,;]", lines[0]) and len(lines[0].split()) < 6:
            raise InputError(f"{source} needs a header that names user, item, and rank or score.")
        return None
    try:
        cells = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            header=None,
            skiprows=skipped,
            dtype=str,
            na_filter=False,
            skipinitialspace=True,
        )[1:]
    except pd.errors.ParserError as error:
        raise InputError(f"{source}: {str(error).strip()}. Give each entry one full row.") from None
    cells = cells[(cells != "").any(axis=1)]
    table = {
        role: cells[columns[0]].map(lambda name: unicodedata.normalize("NFC", name.strip()) or None)
        for role, columns in found.items()
    }
    for name in ("score", "rank"):
        if name in names and not (order == "score" and "score" in table):
            table[name] = cells[names.index(name)].map(_number).astype(float)
    if not len(cells):
        raise InputError(f"{source} has a header but no lists.")
    return pd.DataFrame(table)


def _number(text: str) -> float:
    return float(text) if text.strip().lower() in ("inf", "-inf") else number(text)
