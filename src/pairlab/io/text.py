"""Bytes → lines of text."""

import codecs
import gzip
import io
import re
import sys
import zlib
from pathlib import Path

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log, quote
from pairlab.io.limits import LIMITS, within

MARKS = {  # UTF-32's mark starts with UTF-16's.
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def read_bytes(path: Path) -> bytes:
    """The content of a file, which may be gzipped. ``-`` is standard input."""
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read()
        else:
            within("bytes in a table", path.stat().st_size, path)
            data = path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(data)) as file:
                unpacked = io.BytesIO()
                while unpacked.tell() <= LIMITS["bytes in a table"] and (
                    part := file.read(1 << 24)
                ):
                    unpacked.write(part)
            data = unpacked.getvalue()
    except (OSError, EOFError, zlib.error) as error:
        raise PairlabError(
            f"Cannot read {path}: {getattr(error, 'strerror', 0) or error}"
        ) from None
    within("bytes in a table", len(data), path)
    return data


def open_text(data: bytes, encoding: str) -> io.TextIOWrapper:
    """The lines of ``data``, each with whichever line end it has."""
    return io.TextIOWrapper(io.BytesIO(data), encoding, newline="")


def encoding_of(data: bytes, name: object) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252. Text in another encoding is refused."""
    encoding = next((codec for mark, codec in MARKS.items() if data.startswith(mark)), None)
    even, odd = data[:2000:2], data[1:2000:2]
    if not encoding and max(even.count(0), odd.count(0)) > len(even) / 3:
        encoding = "utf-16-le" if odd.count(0) > even.count(0) else "utf-16-be"
    try:
        text = "" if not encoding and data.isascii() else data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        if encoding or not _is_western(data):
            raise PairlabError(
                f"{name}, line {line}: the text is not wholly UTF-8, UTF-16 or Windows-1252. "
                "Save it as UTF-8"
            ) from None
        around = data[max(0, error.start - 12) : error.start + 12].decode("cp1252")
        word = next(part for part in re.split(r"[,;\t\r\n]", around) if not part.isascii())
        log.warning(f"{name} is not UTF-8; read as Windows-1252, as in {quote(word)} (line {line})")
        encoding, text = "cp1252", data.decode("cp1252")
    if "\0" in text or (not text and not encoding and b"\0" in data):
        line = (text or data.decode()).partition("\0")[0].count("\n") + 1
        raise PairlabError(f"{name}, line {line}: holds a NUL byte, so it is not plain text")
    return encoding or "utf-8"


def _is_western(data: bytes) -> bool:
    """Other scripts show as runs of high bytes, and damaged UTF-8 as some valid sequences."""
    foreign = re.search(rb"[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]", data)
    return not foreign and data.decode("utf-8", "ignore").isascii()
