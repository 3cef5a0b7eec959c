"""A path → its bytes, unpacked and within the limits, and its text."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any

from pairlab.common.errors import PairlabError
from pairlab.common.files import atomic
from pairlab.common.messages import listing, log, quote
from pairlab.io.limits import LIMITS, within

CHUNK = 1 << 22
ZIP, PARQUET = b"PK\x03\x04", b"PAR1"
PACKERS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
SIGNATURES = {".gz": rb"\x1f\x8b", ".bz2": rb"BZh\d(1AY&SY|\x17rE8P)", ".xz": rb"\xfd7zXZ"}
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
NO_MEMBER = re.compile(r"/$|^__MACOSX/|\.DS_Store$")  # Folders, and what macOS adds.
# RuntimeError is how zipfile reports a password or an unknown compression.
UNREADABLE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
UNICODE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")  # Told by a byte-order mark.
XML_DECLARATION = re.compile(rb"""<\?xml[^>]*encoding=["'](?!utf)([\w.-]+)""", re.IGNORECASE)
# What Excel saves CSV in around the world. With a longer list, short files are misread.
CODE_PAGES = [f"cp{number}" for number in (1252, 1250, 1251, *range(1253, 1258), 874, 932, 949)]
CODE_PAGES += ["gb18030", "big5"]
NEARLY = 0.7  # A few accents fit many code pages. Windows-1252 wins if it is nearly as likely.
NOT_ASCII = re.compile(r"[^,;\t\n]{0,12}?[^\x00-\x7f][^,;\t\n]{0,11}")
GARBLED = re.compile(  # By a wrong code page: a symbol, a capital or a Chinese sign within a word.
    r"[¦¶¤¨¬¯¸¹±\u2200-\u9fff][a-z]{3}|[a-zß-ÿ][À-ÖØ-ÞŸŠŽŒ][a-zÀ-Þ]"
)
MARK = "\ufeff"
ADVICE = "Save it as UTF-8, or name its encoding with --charset (cp1252, cp1251, utf-16-le, ...)"


@dataclass(frozen=True, eq=False)
class File:
    """A file's unpacked bytes. Unlike a pipe, it can be read any number of times."""

    path: Path
    name: str
    suffix: str
    data: bytes = field(repr=False)
    charset: str | None = None

    @property
    def is_text(self) -> bool:
        """Whether it is neither a workbook nor Parquet."""
        return not self.data.startswith((ZIP, PARQUET))

    def text(self) -> str:
        """All of it, with ``\\n`` for every line end."""
        return self._open(newline=None).read().removeprefix(MARK)

    def lines(self) -> Iterator[str]:
        """Each line. Joining files leaves a byte-order mark before some, which is dropped."""
        return (line.removeprefix(MARK).rstrip("\n") for line in self._open(newline=None))

    def table_lines(self) -> Iterator[str]:
        """Each line with its end. One of too many cells would fill the memory."""
        for number, line in enumerate(self._open(newline=""), 1):
            if len(line) > LIMITS["characters in a line"]:
                within("characters in a line", len(line), f"{self.name}, line {number}")
            yield line.removeprefix(MARK)

    def _open(self, newline: str | None) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, newline=newline)

    @cached_property
    def encoding(self) -> str:
        """The one that the user names, or that the file states, or else the likeliest."""
        if not self.is_text:
            raise PairlabError(f"{self.name} is an xlsx or Parquet file, not plain text")
        encoding = self.charset or _stated(self.data) or _detected(self.data, self.name)
        content = _decoded(self.data, self.name, encoding)
        if (at := content.find("\0")) >= 0:
            raise PairlabError(
                f"{self.name}, line {_line_of(content, at)}: holds a NUL byte. The file is in a "
                f"binary format that is not supported, or in another encoding. {ADVICE}"
            )
        return encoding


def load(source: "str | os.PathLike[str] | File", charset: str | None = None) -> File:
    """Read a file, which may be compressed, within the limits. ``-`` is standard input."""
    if isinstance(source, File):
        return source
    path = Path(source)
    name = "standard input" if str(path) == "-" else str(path)
    try:
        if is_parquet_folder(path):
            return File(path, name, ".parquet", _joined_parts(path))
        unpack, member = _unpacker(_stored(path, name), name)
        _check(unpack(), name)
        return File(path, name, suffix_of(member or path.name), unpack().read(), charset)
    except UNREADABLE as error:
        reason = getattr(error, "strerror", None) or error
        raise PairlabError(f"Cannot read {name}: {reason}") from None
    except MemoryError:
        raise PairlabError(f"{name} does not fit in memory") from None


def save(content: bytes, path: Path, suffix: str) -> None:
    """Write a file of the kind ``suffix`` atomically, and compressed if its name says so."""
    packer = PACKERS.get(path.suffix.lower())
    with atomic(path) as scratch:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(path.stem.removesuffix(suffix) + suffix, content)
        else:
            scratch.write_bytes(packer.compress(content) if packer else content)


def suffix_of(name: str) -> str:
    """A file's kind, in lower case: ``.csv`` for ``a.CSV.gz``."""
    return Path(re.sub(r"\.(gz|bz2|xz|zip)$", "", name.lower())).suffix


def is_parquet_folder(path: Path) -> bool:
    """Whether a path is a folder of Parquet parts, as Spark and Dask write a table."""
    return path.is_dir() and (path.suffix == ".parquet" or any(path.rglob("*.parquet")))


def _joined_parts(folder: Path) -> bytes:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        table = parquet.ParquetDataset(folder)
        groups = [group for part in table.fragments for group in part.row_groups]
        within("rows in a table", sum(group.num_rows for group in groups), folder)
        within("bytes in a table", sum(group.total_byte_size for group in groups), folder)
        parquet.write_table(table.read(), joined := io.BytesIO())
    except pa.ArrowException as error:
        raise PairlabError(f"The parts in {folder} are not one Parquet table: {error}") from None
    return joined.getvalue()


def _stored(path: Path, name: str) -> bytes:
    """The bytes of a file or a pipe, which may never end."""
    is_stdin, copy = str(path) == "-", io.BytesIO()
    within("bytes in a table", 0 if is_stdin else path.stat().st_size, name)
    with nullcontext(sys.stdin.buffer) if is_stdin else path.open("rb") as file:
        while copy.write(file.read(CHUNK)):
            within("bytes in a table", copy.tell(), name)
    return copy.getvalue()


def _unpacker(data: bytes, name: str) -> tuple[Callable[[], IO[bytes]], str]:
    """What opens the content, and the name that it has in a zip archive."""
    for suffix, signature in SIGNATURES.items():
        if re.match(signature, data):
            return lambda: PACKERS[suffix].open(io.BytesIO(data)), ""  # noqa: B023
    if data.startswith(ZIP):
        try:
            archive = zipfile.ZipFile(io.BytesIO(data))
        except zipfile.BadZipFile:
            raise PairlabError(f"{name} is not a whole xlsx file or zip archive") from None
        members = [member for member in archive.namelist() if not NO_MEMBER.search(member)]
        if len(members) == 1:
            return lambda: archive.open(members[0]), members[0]
        if not any(re.fullmatch(r"xl/workbook\d*\.xml|mimetype", member) for member in members):
            raise PairlabError(
                f"{name} is a zip archive of {listing(members, 4) or 'nothing'}. That format is "
                "not supported: a zip archive must hold one table"
            )
    return lambda: io.BytesIO(data), ""


def _check(file: IO[bytes], name: str) -> None:
    """The format and the limits, in a pass that keeps nothing: a small file may unpack hugely."""
    chunk = file.read(CHUNK)
    for signature, kind in UNSUPPORTED.items():
        if re.match(signature, chunk, re.DOTALL):
            raise PairlabError(
                f"{name} is {kind}. That format is not supported: "
                "save the data as CSV, JSON Lines, Parquet or xlsx"
            )
    is_text, lines, unbroken = not chunk.startswith((ZIP, PARQUET)), 0, 0
    while chunk:
        within("bytes in a table", file.tell(), name)
        if is_text:
            ends = chunk.count(b"\n") or chunk.count(b"\r")
            lines += ends
            unbroken = 0 if ends else unbroken + len(chunk)
            within("rows in a table", lines - 1, name)
            within("bytes without a line end", unbroken, name)
        chunk = file.read(CHUNK)


def _stated(data: bytes) -> str | None:
    if declared := XML_DECLARATION.match(data):
        return declared[1].decode()
    return next((name for name in UNICODE if data.startswith(MARK.encode(name))), None)


def _detected(data: bytes, name: str) -> str:
    """UTF-8, even if damaged, so that the line is named. Or else a code page, with a note."""
    if data.isascii() or b"\0" in data:
        return "utf-8"
    text = data.decode(errors="replace")
    faults = text.count("\ufffd") - data.count("\ufffd".encode())
    if 2 * faults <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    import chardet

    start = max(0, text.index("\ufffd") - 2000)
    guesses = chardet.detect_all(data[start:], True, include_encodings=CODE_PAGES)
    likely = [
        codecs.lookup(guess["encoding"]).name
        for guess in guesses
        if guess["encoding"] and guess["confidence"] >= NEARLY * guesses[0]["confidence"]
    ]
    encoding = "cp1252" if "cp1252" in likely else next(iter(likely), "")
    content = _decoded(data, name, encoding) if encoding else ""
    words = [found[0] for found in islice(NOT_ASCII.finditer(content), 1000)]
    if 5 * len(list(filter(GARBLED.search, words))) >= len(words):
        raise PairlabError(f"Cannot tell the encoding of {name}. {ADVICE}")
    # Nearly any bytes pass for a code page, so the user is shown how they came out.
    log.warning(
        f"{name}: read as {encoding.replace('cp125', 'Windows-125')}, as in {quote(words[0])} "
        f"(line {_line_of(content, content.index(words[0]))}). If that is wrong, pass --charset"
    )
    return encoding


def _decoded(data: bytes, name: str, charset: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), charset).read()
    except LookupError:
        raise PairlabError(
            f"{name} is said to be in {quote(charset)}, which is no encoding. {ADVICE}"
        ) from None
    except UnicodeError as error:
        before = data[: getattr(error, "start", 0)].decode(charset, "replace")
        line = _line_of(before, len(before))
        raise PairlabError(f"{name}, line {line}: the text is not {charset}. {ADVICE}") from None


def _line_of(content: str, at: int) -> int:
    return 1 + (content.count("\n", 0, at) or content.count("\r", 0, at))
