"""A path → its bytes: unpacked, and within the limits."""

import bz2
import gzip
import lzma
import re
import sys
import zipfile
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing
from pairlab.io.limits import within

CHUNK = 1 << 22
ZIP, PARQUET = b"PK\x03\x04", b"PAR1"
COMPRESSED: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
UNSUPPORTED = {
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Excel file",
    rb"PK\x03\x04.{26}mimetype": "an OpenDocument file",
    rb"\x93NUMPY": "a NumPy .npy file",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive",
    rb"7z\xbc\xaf": "a 7z archive",
    rb"Rar!\x1a": "a RAR archive",
    rb".{257}ustar(\x00|  \x00)": "a tar archive",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x89HDF": "an HDF5 file",
    rb"ARROW1\x00": "an Arrow (Feather) file",
    rb".{4}\x00{4}\{\"": "a safetensors file",
    rb"SQLite format 3": "an SQLite database",
    rb"%PDF-": "a PDF file",
    rb"\x89PNG|\xff\xd8\xff": "an image",
}
# RuntimeError is how zipfile reports a password or an unknown compression.
UNREADABLE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def name_of(path: Path) -> str:
    """What messages call a file."""
    return "standard input" if str(path) == "-" else str(path)


def suffix_of(path: Path) -> str:
    """The file's kind, in lower case: ``.csv`` for ``a.csv.gz``, or for a zip of one CSV file."""
    name = path.name
    if path.suffix.lower() == ".zip" and path.is_file():
        with suppress(*UNREADABLE, IndexError), zipfile.ZipFile(path) as archive:
            name = _members(archive)[0]
    return Path(re.sub(r"\.(gz|bz2|xz|zip)$", "", name.lower())).suffix


def read_bytes(path: Path) -> bytes:
    """The content of a file, which may be compressed. ``-`` is standard input."""
    name = name_of(path)
    try:
        with ExitStack() as stack:
            file = _unpacked(_opened(path, stack), name, stack)
            _refuse_unsupported(_start(file), name)
            _measure(file, name)
            file.seek(0)
            return file.read()
    except UNREADABLE as error:
        reason = getattr(error, "strerror", None) or error
        raise PairlabError(f"Cannot read {name}: {reason}") from None
    except MemoryError:
        raise PairlabError(f"{name} does not fit in memory") from None


def _opened(path: Path, stack: ExitStack) -> IO[bytes]:
    """The file, or a copy of a pipe, which could be read only once."""
    if str(path) == "-":
        pipe: IO[bytes] = sys.stdin.buffer
    else:
        within("bytes in a table", path.stat().st_size, path)
        pipe = stack.enter_context(path.open("rb"))
        if path.is_file():
            return pipe
    copy = stack.enter_context(SpooledTemporaryFile(16 * CHUNK))  # noqa: SIM115
    while chunk := pipe.read(CHUNK):
        copy.write(chunk)
        within("bytes in a table", copy.tell(), name_of(path))
    return copy


def _start(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(512)
    file.seek(0)
    return start


def _unpacked(file: IO[bytes], name: str, stack: ExitStack) -> IO[bytes]:
    start = _start(file)
    for signature, unpack in COMPRESSED.items():
        if re.match(signature, start):
            return stack.enter_context(unpack(file))
    if not start.startswith(ZIP):
        return file
    _refuse_unsupported(start, name)
    try:
        archive = stack.enter_context(zipfile.ZipFile(file))
    except zipfile.BadZipFile:
        raise PairlabError(f"{name} is not a whole xlsx file or zip archive") from None
    members = _members(archive)
    if any(re.fullmatch(r"xl/workbook\d*\.xml", member) for member in members):
        return file
    if len(members) != 1:
        raise PairlabError(
            f"{name} is a zip archive of {listing(members, 4) or 'nothing'}. That format is not "
            "supported: a zip archive must hold one table"
        )
    return stack.enter_context(archive.open(members[0]))


def _members(archive: zipfile.ZipFile) -> list[str]:
    """The files in an archive, less those that macOS adds."""
    skipped = re.compile(r"/$|^__MACOSX/|\.DS_Store$")
    return [name for name in archive.namelist() if not skipped.search(name)]


def _refuse_unsupported(start: bytes, name: str) -> None:
    for signature, kind in UNSUPPORTED.items():
        if re.match(signature, start, re.DOTALL):
            raise PairlabError(
                f"{name} is {kind}. That format is not supported: "
                "save the data as CSV, JSON Lines, Parquet or xlsx"
            )


def _measure(file: IO[bytes], name: str) -> None:
    """Check the limits in a pass that keeps nothing, because a small file may unpack hugely."""
    is_text = not _start(file).startswith((ZIP, PARQUET))
    size = lines = unbroken = 0
    while chunk := file.read(CHUNK):
        size += len(chunk)
        within("bytes in a table", size, name)
        if is_text:
            ends = chunk.count(b"\n") or chunk.count(b"\r")
            lines += ends
            unbroken = 0 if ends else unbroken + len(chunk)
            within("rows in a table", lines - 1, name)
            within("bytes without a line end", unbroken, name)
