"""The syntax of OBO 1.0 to 1.4: stanzas of ``tag: value {modifiers} ! comment`` lines.

This is no library call because ``obonet`` ends a stanza at a blank line, decodes no escape and
names no line, and ``fastobo`` refuses releases of the Gene Ontology.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote

HEADING = re.compile(r"\[\s*(\w+)\s*\]\s*(?:!.*)?")
STRUCTURE = re.compile(r"\[\w+\]|(?:id|name|def|is_a|relationship|is_obsolete):")
# In a name, as in "Yahoo! Japan" or "2-{amino}ethanol", a bare ! or { is often just text.
AFTER_TEXT = re.compile(
    r'(?<!\S)(?:!|\{(?=\s*+(?:\}|[^\s={}]++\s*+=))(?:"(?:[^"\\]|\\.)*+"|[^{}])*+\}\s*+(?:!|$))'
)
IDENTIFIER = re.compile(r"(?:[^!{\\]++|\\.)*+")
# Some writers escape no inner quote, so the closing one is told by what follows it.
QUOTED = re.compile(
    r'"((?:[^"\\]++|\\.|"(?!(?:\s++[A-Z][\w:]*+(?:\s++[\w:-]++)?)?\s*+(?:[\[{!]|$)))*+)"'
)
STRICTLY_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
ESCAPE = re.compile(r"\\(.)")
ESCAPES = {"n": "\n", "t": "\t", "W": " "}


class Clause(NamedTuple):
    """A ``tag: value`` line. A stanza's heading has the tag ``[`` and its kind as the value."""

    line: int
    tag: str
    value: str


def clauses(lines: Iterable[str], name: str) -> Iterator[Clause]:
    """Every heading and clause. Blank lines and comments mean nothing."""
    for number, line in _joined(lines):
        if line[0] == "[" and (heading := HEADING.fullmatch(line)):
            yield Clause(number, "[", heading[1].capitalize())
            continue
        tag, colon, value = line.partition(":")
        if not colon or line[0] == "[":
            raise PairlabError(
                f"{name}, line {number}: {quote(line)} is neither 'tag: value' nor a heading such "
                "as [Term]. Is this a whole OBO file?"
            )
        yield Clause(number, tag.rstrip(), value.lstrip())


def _joined(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines that say something. One that ends in a backslash goes on in the next."""
    start = 0
    parts: list[str] = []
    for number, raw in enumerate(lines, 1):
        line = raw.strip()
        if parts and STRUCTURE.match(line):  # The backslash was only text, as in C:\.
            yield start, "".join(parts) + "\\"
            parts = []
        if not parts and (not line or line[0] == "!"):
            continue
        if not parts:
            start = number
        text = raw.rstrip() if parts else line
        if line.endswith("\\") and (len(line) - len(line.rstrip("\\"))) % 2:
            parts.append(text[:-1])
        elif parts:
            if whole := "".join([*parts, text]).strip():
                yield start, whole
            parts = []
        else:
            yield number, line
    if parts:
        yield start, "".join(parts) + "\\"


def plain(value: str) -> str:
    """An unquoted value, without its modifiers and comment."""
    end = AFTER_TEXT.search(value)
    return unescape(value[: end.start()].rstrip() if end else value)


def identifier(value: str) -> str:
    """An id, without its modifiers and comment."""
    found = IDENTIFIER.match(value)
    return unescape(found[0].strip()) if found else ""


def quoted(value: str) -> str | None:
    """What stands between a value's quotes, still escaped. ``None`` if they are not closed."""
    found = QUOTED.match(value) or STRICTLY_QUOTED.match(value)
    return found[1] if found else None


def unescape(text: str) -> str:
    """``\\n``, ``\\t`` and ``\\W`` are white space. Any other escape is the character itself."""
    return ESCAPE.sub(lambda found: ESCAPES.get(found[1], found[1]), text) if "\\" in text else text
