"""A path → its text."""

import io
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log, quote
from pairlab.io.packed import PARQUET, ZIP, name_of, read_bytes, suffix_of

# With a longer list, short Windows-1252 files are misread.
CHARSETS = ["utf_8", "utf_16", "utf_32", "cp1252"]
UNTIDY = 0.2  # charset_normalizer's own threshold.
MARK = "\ufeff"
ADVICE = "Save it as UTF-8, or name its encoding with --charset (cp1252, cp1251, utf-16-le, ...)"


def load(source: "str | os.PathLike[str] | File", charset: str | None = None) -> "File":
    """Read a file, which may be compressed, within the limits. ``-`` is standard input."""
    if isinstance(source, File):
        return source
    path = Path(source)
    return File(path, name_of(path), suffix_of(path), read_bytes(path), charset)


@dataclass(frozen=True, eq=False)
class File:
    """A file's unpacked bytes. Unlike a pipe, it can be read any number of times."""

    path: Path
    name: str
    suffix: str
    data: bytes = field(repr=False)
    charset: str | None = None

    def text(self) -> str:
        """All of it, with ``\\n`` for every line end."""
        return self._open(newline=None).read().removeprefix(MARK)

    def lines(self, keep_ends: bool = False) -> Iterator[str]:
        """Each line. Joining files leaves a byte-order mark before some, which is dropped."""
        lines = (line.removeprefix(MARK) for line in self._open(newline=""))
        return lines if keep_ends else (line.rstrip("\r\n") for line in lines)

    def _open(self, newline: str | None) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.data), self._encoding, newline=newline)

    @cached_property
    def _encoding(self) -> str:
        if self.data.startswith((ZIP, PARQUET)):
            raise PairlabError(f"{self.name} is an xlsx or Parquet file, not plain text")
        if self.charset:
            content, encoding = _decoded(self.data, self.name, self.charset), self.charset
        else:
            content, encoding = _detected(self.data, self.name)
        if (at := content.find("\0")) >= 0:
            raise PairlabError(
                f"{self.name}, line {_line_of(content, at)}: holds a NUL byte. The file is in a "
                f"binary format that is not supported, or in another encoding. {ADVICE}"
            )
        return encoding


def _detected(data: bytes, name: str) -> tuple[str, str]:
    """The text and its encoding."""
    import charset_normalizer

    # By default the library drops UTF-8 that looks untidy, such as "dog,€", for Windows-1252.
    # So it is asked for every encoding that fits, and tidiness is demanded of that one alone.
    matches = charset_normalizer.from_bytes(data, cp_isolation=CHARSETS, threshold=math.inf)
    match = min(matches, key=lambda found: CHARSETS.index(found.encoding), default=None)
    if match is None or (match.encoding == "cp1252" and match.chaos >= UNTIDY):
        raise PairlabError(f"Cannot tell the encoding of {name}. {ADVICE}")
    if match.encoding == "cp1252":
        _show_a_word(str(match), name)
    return str(match), match.encoding


def _decoded(data: bytes, name: str, charset: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), charset).read()
    except LookupError:
        raise PairlabError(
            f"--charset is {quote(charset)}, which is no encoding. Examples: utf-8, cp1251"
        ) from None
    except UnicodeError as error:
        before = data[: getattr(error, "start", 0)].decode(charset, "replace")
        line = _line_of(before, len(before))
        raise PairlabError(f"{name}, line {line}: the text is not {charset}. {ADVICE}") from None


def _show_a_word(content: str, name: str) -> None:
    """Nearly any bytes pass for Windows-1252, so the user is shown how they came out."""
    if found := re.search(r"[^\x00-\x7f]", content):
        around = content[max(0, found.start() - 12) : found.start() + 12]
        word = next(part for part in re.split(r"[,;\t\r\n]", around) if not part.isascii())
        log.warning(
            f"{name}: read as Windows-1252, as in {quote(word)} "
            f"(line {_line_of(content, found.start())}). If that is wrong, pass --charset"
        )


def _line_of(content: str, at: int) -> int:
    return 1 + (content.count("\n", 0, at) or content.count("\r", 0, at))
