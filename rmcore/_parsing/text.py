"""A file's bytes and text, whatever its compression, encoding and line ends."""

import gzip
import io
import os
import zlib
from pathlib import Path
from typing import TextIO

import charset_normalizer

from rmcore.errors import InputError, note, require_kind

FilePath = str | os.PathLike[str]


def require_path(path: object) -> None:
    require_kind("The file", path, str | os.PathLike, "a path")


def read_bytes(path: FilePath) -> bytes:
    """The content of a file, unpacked if it is gzip."""
    require_path(path)
    try:
        data = Path(path).expanduser().read_bytes()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{path}: the gzip file is cut short or damaged. Copy it again.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a readable file.") from None


def decode(data: bytes, source: FilePath) -> TextIO:
    """Bytes as a stream of text, with no byte-order mark and every line end as `\\n`."""
    # Ids are not prose: left to judge how readable they look, the detector garbles valid UTF-8.
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"],
        steps=1,
        chunk_size=1,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in data[:4096].decode(match.encoding, "ignore"):
        raise InputError(f"{source} is not plain text. Unpack it, or save it as UTF-8 text or CSV.")
    if not match.encoding.startswith("utf"):
        note(f"{source} is not UTF-8, and was read as Latin-1 (Western European).")
    return io.TextIOWrapper(io.BytesIO(data), match.encoding.replace("utf_8", "utf_8_sig"))


def read_text(path: FilePath) -> str:
    """The whole text of a file."""
    return decode(read_bytes(path), path).read()
