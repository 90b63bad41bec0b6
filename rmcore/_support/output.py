"""Result files that are whole or absent, and safe to open in a spreadsheet."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rmcore.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@contextlib.contextmanager
def result_folder(out: str | os.PathLike[str]) -> Iterator[Path]:
    """A scratch folder whose files move into `out` once all of them are written.

    If the block fails or is interrupted, `out` stays as it was. Its other files are left alone.
    """
    out = Path(out).expanduser()
    try:
        created = [folder for folder in (out, *out.parents) if not folder.exists()]
        out.mkdir(parents=True, exist_ok=True)
        try:
            with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=out) as scratch:
                yield Path(scratch)
                _publish(Path(scratch), out)
        finally:
            with contextlib.suppress(OSError):
                for folder in created:
                    folder.rmdir()  # Succeeds only where nothing was published.
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot write to {out}: {cause}. Choose another folder.") from None


def _publish(scratch: Path, out: Path) -> None:
    files = sorted(scratch.iterdir())
    for file in files:
        if (out / file.name).is_dir():
            raise InputError(f"{out / file.name} is a folder. Move it, or write elsewhere.")
    try:
        for file in files:
            file.replace(out / file.name)
    except KeyboardInterrupt:
        _publish(scratch, out)  # Old and new results must never mix.
        raise


def _as_text(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table as UTF-8. Text that a spreadsheet would run as a formula gets a leading '."""
    safe = table.map(_as_text).rename(columns=_as_text)
    safe.to_csv(path, index=False, lineterminator="\n", errors="replace")
