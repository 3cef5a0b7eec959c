"""The lines that put new terms into an OBO file."""

import re

from pairlab.io.additions import Extended
from pairlab.io.obo import HEADING

ESCAPES = {ord("\n"): r"\n", ord("\t"): r"\t", ord("\r"): "", ord("\\"): r"\\"}
IN_QUOTES = ESCAPES | {ord('"'): r"\""}
IN_NAMES = ESCAPES | {ord(mark): "\\" + mark for mark in "!{}"}
IN_IDS = IN_NAMES | {ord(" "): r"\W"}


def new_obo_lines(extended: Extended, lines: list[str]) -> dict[int, list[str]]:
    """By the line that they follow. New stanzas come after the last term, before any Typedef."""
    starts = dict(zip(extended.taxonomy.terms.keys, extended.taxonomy.lines, strict=True))
    last = max(n for n, line in enumerate(lines, 1) if re.match(r"(?i)\W*\[\s*term\s*\]", line))
    found: dict[int, list[str]] = {}
    for addition in sorted(extended.additions.values(), key=lambda addition: addition.is_new):
        term, stanza = addition.term, []
        if addition.is_new:
            stanza = ["", "[Term]", f"id: {term.key.translate(IN_IDS)}"]
            stanza.append(f"name: {term.name.translate(IN_NAMES)}")
            nearest = next(up.key for up in extended.path(term.key)[::-1] if up.key in starts)
            above = lines[starts[nearest] : _end(lines, starts[nearest])]
            stanza += [line.strip() for line in above if line.startswith("namespace:")]
            if term.description:
                stanza.append(f"def: {_quoted(term.description)} []")
            stanza += [f"synonym: {_quoted(text)} RELATED []" for text in term.synonyms]
        for parent in addition.parents:
            name = " ".join(extended.terms[parent].name.split()).rstrip("\\")
            stanza.append(f"is_a: {parent.translate(IN_IDS)} ! {name}")
        after = _end(lines, last if addition.is_new else starts[term.key])
        found.setdefault(after, []).extend(stanza)
    return found


def _quoted(text: str) -> str:
    """pronto cannot read a backslash before the closing quote, even an escaped one."""
    return '"' + text.translate(IN_QUOTES) + (' "' if text.endswith("\\") else '"')


def _end(lines: list[str], start: int) -> int:
    """The number of the last filled line of the stanza whose heading is on line ``start``."""
    end = start
    for number in range(start + 1, len(lines) + 1):
        if HEADING.fullmatch(line := lines[number - 1].strip()):
            break
        end = number if line and not line.startswith("!") else end
    return end
