"""How things are put to the user."""

import difflib
import logging
from collections.abc import Iterable, Sequence

log = logging.getLogger("pairlab")
"""Progress is ``INFO``. Whatever was assumed about a file, or left out of it, is ``WARNING``."""


def count(number: int, noun: str, plural: str = "") -> str:
    """``1 pair``, ``1,200 pairs``."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def quote(value: object) -> str:
    """A cell in quotes, on one short line."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(values: Sequence[object], most: int = 8) -> str:
    """The first few values, in quotes."""
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quote, values[:most])) + rest


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """`` Did you mean 'x'?``, or nothing."""
    if len(wrong) > 200:  # The comparison takes quadratic time, and this is no typing error.
        return ""
    close = difflib.get_close_matches(wrong, list(known), 1)
    return f" Did you mean {quote(close[0])}?" if close else ""


def aligned(rows: Sequence[Sequence[str]], left: Iterable[int] = (0,)) -> str:
    """Rows as text columns: those in ``left`` are flush left, the others flush right."""
    widths, left = [max(map(len, column)) for column in zip(*rows, strict=True)], set(left)
    pad = [str.ljust if column in left else str.rjust for column in range(len(widths))]
    lines = (zip(pad, row, widths, strict=True) for row in rows)
    return "\n".join("  ".join(f(cell, w) for f, cell, w in line).rstrip() for line in lines)
