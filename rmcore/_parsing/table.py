"""The checks that rows pass to become Ratings, whether from a file or a DataFrame."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from rmcore._parsing.cells import THOUSANDS, Ids, moment, numbers
from rmcore._support.repeats import latest_rows
from rmcore.errors import InputError, note, option


class Entries(NamedTuple):
    """The arguments of `Ratings.from_codes`."""

    users: np.ndarray
    items: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    times: np.ndarray | None


@dataclass
class Table:
    """`cells` has the columns "rating" and "time", where there are any. `place` names a row for
    a message. `guessed` says that only the order of the columns tells what they mean."""

    source: str
    users: Ids
    items: Ids
    cells: dict[str, pa.ChunkedArray]
    place: Callable[[int], str]
    guessed: bool = False

    def entries(self, drop_invalid: bool, binary: bool) -> Entries:
        """The rows that pass. This empties `cells`, so that a large table is not held twice."""
        rated = self.cells.get("rating")
        values = np.ones(len(self.users.codes)) if rated is None else numbers(rated)
        filled = self._filled_rows(values)
        if self.guessed:
            self._refuse_other_tables(values[filled])
        invalid = filled & ~(np.isfinite(values) & (values > 0))
        if invalid.any():
            self._report_invalid(values, invalid, drop_invalid and (filled & ~invalid).any())
        if binary:
            values[:] = 1
        times = self._times(filled)
        del rated
        self.cells.clear()
        pa.default_memory_pool().release_unused()

        users, items = self.users, self.items
        rows = slice(None) if filled.all() else np.flatnonzero(filled)
        if invalid.any():
            # Repeats are settled first: if a pair's latest rating is invalid, the pair is dropped.
            latest = latest_rows(self._pairs()[rows], None if times is None else times[rows])
            rows = np.flatnonzero(filled)[latest]
            if not len(rows := rows[~invalid[rows]]):
                raise InputError(
                    f"{self.source} has no valid rating left. Try {option('binary', True)} "
                    f"without {option('drop_invalid', True)}."
                )
        users, items = Ids(users.names, users.codes[rows]), Ids(items.names, items.codes[rows])
        if invalid.any():
            users, items = users.used(), items.used()
        times = None if times is None else times[rows]
        return Entries(users.names, items.names, users.codes, items.codes, values[rows], times)

    def _pairs(self) -> np.ndarray:
        """For each row, one number that stands for its user and item."""
        return self.users.codes.astype(np.int64) * len(self.items.names) + self.items.codes

    def _at(self, rows: np.ndarray) -> str:
        return f"{self.source}, {self.place(int(rows.argmax()))}"

    def _cell(self, role: str, rows: np.ndarray) -> str:
        cell = self.cells[role][int(rows.argmax())].as_py()
        return "an empty cell" if cell in (None, "") else repr(str(cell)[:40])

    def _filled_rows(self, values: np.ndarray) -> np.ndarray:
        """The rows that are not blank, once their ids have passed."""
        filled = (self.users.codes >= 0) | (self.items.codes >= 0)
        if "rating" in self.cells:
            filled |= ~np.isnan(values)
        if not filled.any():
            raise InputError(f"{self.source} has no ratings. It needs a row for each.")
        for role, ids in (("user", self.users), ("item", self.items)):
            if (missing := filled & (ids.codes < 0)).any():
                raise InputError(
                    f"{self._at(missing)}: the {role} is missing (rows like this: "
                    f"{missing.sum():,}). Fill it in, or remove the row."
                )
            self._check_spelling(role, ids)
        return filled

    def _check_spelling(self, role: str, ids: Ids) -> None:
        if ids.names.dtype != object:
            return
        seen: dict[str, str] = {}
        alike = None
        for position, name in enumerate(map(str, ids.names)):
            if not name.isprintable() and re.search(r"[\0-\x08\n-\x1f]", name):
                raise InputError(
                    f"{self._at(ids.codes == position)}: the {role} {name[:40]!r} holds a line "
                    "break or a control character. Remove it, or close a quote left open."
                )
            key = unicodedata.normalize("NFKC", name).casefold().removesuffix(".0").strip(". ")
            if seen.setdefault(key, name) != name:
                alike = alike or f"{seen[key]!r} and {name!r}"
        if alike:
            note(f"{self.source}: some {role}s look alike but count as two, such as {alike}.")

    def _refuse_other_tables(self, values: np.ndarray) -> None:
        """Without a header, nearly any table would pass for ratings."""
        many = len(values) >= 10
        signs = {
            "its third column holds no numbers": np.isnan(values).mean() > 0.9,
            "its third column holds times or ids": (values > 1e8).all(),
            "its second column never changes": many and len(self.items.names) == 1,
            "its first column never repeats": many and len(self.users.names) == len(values),
            "it mixes separators": all(
                re.fullmatch(r"\d+[\s,;|]+\d[\d.]*", name) for name in self.items.names
            ),
        }
        for sign, seen in signs.items():
            if seen:
                raise InputError(
                    f"{self.source} does not look like rows of user, item and rating: from "
                    f"{self.place(0)} on, {sign}. If it holds ratings, add a header, or number "
                    f"the columns from 1 with {option('user')}, {option('item')} and so on."
                )

    def _report_invalid(self, values: np.ndarray, invalid: np.ndarray, drop: bool) -> None:
        bad = values[invalid]
        kinds = {"zero": bad == 0, "negative": (bad < 0) & np.isfinite(bad)}
        kinds["missing or not a plain number"] = ~np.isfinite(bad)
        counts = ", ".join(f"{rows.sum():,} {kind}" for kind, rows in kinds.items() if rows.any())
        if drop:
            return note(f"{self.source}: dropped the invalid ratings ({counts}).")
        cell = self._cell("rating", invalid)
        if THOUSANDS.fullmatch(cell.strip("' ")):
            raise InputError(
                f"{self._at(invalid)}: the comma in {cell} could mark decimals or thousands. "
                "Save ratings with a decimal point and no thousands mark."
            )
        raise InputError(
            f"{self._at(invalid)}: {cell} is not a positive rating, "
            f"which RM2 needs (in all: {counts}). Leave such rows out with "
            f"{option('drop_invalid', True)}, or count every row as 1 with "
            f"{option('binary', True)}."
        )

    def _times(self, filled: np.ndarray) -> np.ndarray | None:
        """Times that cannot be read are an error only where they would settle a repeated pair."""
        if "time" not in self.cells:
            return None
        times = numbers(self.cells["time"], moment)
        unread = filled & ~np.isfinite(times)
        if not unread.any():
            return times
        problem = (
            f"{self._at(unread)}: {self._cell('time', unread)} is not a time such as 964982703 "
            "or 2024-01-31"
        )
        if (np.diff(np.sort(self._pairs()[filled])) == 0).any():
            raise InputError(
                f"{problem}, and repeated pairs need one. Correct it, or let the last row win "
                f"with {option('time', 'none')}."
            )
        note(f"{problem}, so the times were left out.")
        return None
