"""The checks that rows pass to become Ratings, whether from a file or a DataFrame."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from rmcore._parsing.cells import THOUSANDS, Ids, moment, numbers
from rmcore._support.repeats import by_pair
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

    @classmethod
    def joined(cls, tables: "list[Table]") -> "Table":
        """Several tables as one. A message about a row still names that row's own table."""
        if len(tables) == 1:
            return tables[0]
        for table in tables:
            if unshared := table.cells.keys() ^ tables[0].cells.keys():
                raise InputError(
                    f"Of {tables[0].source} and {table.source}, only one has a {min(unshared)} "
                    "column. Files that are read as one need the same columns."
                )
        ends = np.cumsum([0, *(len(table.users.codes) for table in tables)])
        places = [(table.source, table.place) for table in tables]

        def place(row: int) -> str:
            source, own_place = places[at := int(np.searchsorted(ends, row, "right")) - 1]
            return f"{own_place(row - ends[at])} of {source}"

        cells = {}
        for role in tables[0].cells:
            chunks = [chunk for table in tables for chunk in table.cells[role].chunks]
            if len({chunk.type for chunk in chunks}) > 1:
                chunks = [chunk.cast(pa.string()) for chunk in chunks]
            cells[role] = pa.chunked_array(chunks)
        users, items = (
            Ids.joined([getattr(t, role) for t in tables]) for role in ("users", "items")
        )
        guessed = all(table.guessed for table in tables)
        return cls(f"The {len(tables)} files", users, items, cells, place, guessed)

    def entries(self, drop_invalid: bool, binary: bool, sum_repeats: bool = False) -> Entries:
        """The rows that pass. This empties `cells`, so that a large table is not held twice."""
        rated = self.cells.get("rating")
        values = np.ones(len(self.users.codes)) if rated is None else numbers(rated)
        filled = self._filled_rows(values, drop_invalid)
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

        if filled.all() and not invalid.any():
            users, items = self.users, self.items
            return Entries(users.names, items.names, users.codes, items.codes, values, times)
        if invalid.any() and not sum_repeats:
            invalid |= self._withdrawn(invalid, times)
        if not (kept := filled & ~invalid).any():
            raise InputError(
                f"{self.source} has no valid rating left. Try {option('binary', True)} "
                f"without {option('drop_invalid', True)}."
            )
        users, items = (Ids(ids.names, ids.codes[kept]).used() for ids in (self.users, self.items))
        times = None if times is None else times[kept]
        return Entries(users.names, items.names, users.codes, items.codes, values[kept], times)

    def _withdrawn(self, invalid: np.ndarray, times: np.ndarray | None) -> np.ndarray:
        """The rows of each pair whose latest rating is invalid, since that is the one to count."""
        order, is_last = by_pair(pairs := self._pairs(), times)
        return np.isin(pairs, pairs[order[is_last & invalid[order]]])

    def _pairs(self) -> np.ndarray:
        """For each row, one number that stands for its user and item."""
        # Codes start at -1, which stands for a missing id.
        return (self.users.codes + np.int64(1)) * (len(self.items.names) + 1) + self.items.codes + 1

    def _at(self, rows: np.ndarray) -> str:
        return f"{self.source}, {self.place(int(rows.argmax()))}"

    def _cell(self, role: str, rows: np.ndarray) -> str:
        cell = self.cells[role][int(rows.argmax())].as_py()
        return "an empty cell" if cell in (None, "") else repr(str(cell)[:40])

    def _filled_rows(self, values: np.ndarray, drop_invalid: bool) -> np.ndarray:
        """The rows that are not blank, once their ids have passed."""
        filled = (self.users.codes >= 0) | (self.items.codes >= 0)
        if "rating" in self.cells:
            filled |= ~np.isnan(values)
        if not filled.any():
            raise InputError(f"{self.source} has no ratings. It needs a row for each.")
        for role, ids in (("user", self.users), ("item", self.items)):
            if (missing := filled & (ids.codes < 0)).any():
                if not (drop_invalid and (filled & ~missing).any()):
                    raise InputError(
                        f"{self._at(missing)}: the {role} is missing (rows like this: "
                        f"{missing.sum():,}). Fill it in, or leave such rows out with "
                        f"{option('drop_invalid', True)}."
                    )
                note(f"{self.source}: dropped {missing.sum():,} rows that have no {role}.")
                filled &= ~missing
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
