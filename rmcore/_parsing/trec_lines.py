"""The fields of a TREC file as columns, with the line behind any mistake."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rmcore._parsing.text import FilePath
from rmcore.errors import InputError

_NUMBER = r"(?i)^[-+]?(inf|infinity|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)$"


class Lines:
    """The lines of a file that are not blank. `layout` names their fields."""

    def __init__(self, text: str, path: FilePath, layout: str) -> None:
        self.path, self.layout, self.names = path, layout, layout.split()
        whole = pa.array([text], pa.large_string())
        lines = pc.utf8_trim_whitespace(pc.split_pattern(whole, "\n").flatten())
        filled = pc.binary_length(lines).to_numpy() > 0
        if not filled.any():
            raise InputError(f"{path} is empty. Each line should be: {layout}.")
        self.line_numbers = np.flatnonzero(filled) + 1
        self.fields = pc.utf8_split_whitespace(lines.filter(filled))
        counts = pc.list_value_length(self.fields).to_numpy()
        if (wrong := counts != len(self.names)).any():
            row = int(wrong.argmax())
            raise self._malformed(row, f"expected {len(self.names)} fields, found {counts[row]}")

    def numbers(self, name: str, infinite: bool = False) -> np.ndarray:
        column = self._column(name)
        try:
            values = column.cast(pa.float64()).to_numpy()
            wrong = np.isnan(values) if infinite else ~np.isfinite(values)
        except pa.ArrowInvalid:
            wrong = ~pc.match_substring_regex(column, _NUMBER).to_numpy(zero_copy_only=False)
        if wrong.any():
            row = int(wrong.argmax())
            found = column[row].as_py()[:40]
            raise self._malformed(row, f"the {name} {found!r} is not a number such as 3 or 0.5")
        return values

    def codes(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A field's distinct values, in order as text, and each line's position among them."""
        column = self._column(name).dictionary_encode()
        order = pc.sort_indices(column.dictionary).to_numpy()
        moved = np.empty(len(order), np.int32)
        moved[order] = np.arange(len(order))
        distinct = column.dictionary.take(order).to_numpy(zero_copy_only=False)
        return distinct, moved[column.indices.to_numpy()]

    def refuse_repeats(self, *codes: np.ndarray) -> None:
        """Refuse the first line that has the same codes as an earlier one."""
        keys = np.ravel_multi_index(codes, [int(column.max()) + 1 for column in codes])
        if np.diff(np.sort(keys)).all():
            return
        _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
        row = int(np.argmax(first[kind] != np.arange(len(keys))))
        topic, _, document, *_ = self.fields[row].as_py()
        raise InputError(
            f"{self.path}, line {self.line_numbers[row]}: topic {topic} repeats document "
            f"{document}, from line {self.line_numbers[first[kind[row]]]}. Keep one of the two."
        )

    def _column(self, name: str) -> pa.Array:
        return pc.list_element(self.fields, self.names.index(name))

    def _malformed(self, row: int, fault: str) -> InputError:
        return InputError(
            f"{self.path}, line {self.line_numbers[row]}: {fault}. Each line should be "
            f"'{self.layout}', separated by spaces or tabs, with no header."
        )
