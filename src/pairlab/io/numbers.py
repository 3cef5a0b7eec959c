"""How a cell reads as a number.

The decimal mark is a point or a comma. ``1,234`` has two readings, so the numbers around it decide.
Features must be plain numbers. A record's field may also be an amount, such as ``1.299,00 €``.
"""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlab.common.messages import count, log, quote
from pairlab.io.cells import MISSING, is_list, key

BRACKETS = {"[": "]", "(": ")", "{": "}"}
CURRENCY = (
    r"(?:(?:[a-z]{1,3} ?)?[$£¥€₠-₿฿￥＄￡]|usd|eur|gbp|chf|jpy|cny|cad|aud|nzd|inr|sek|nok|dkk|pln"
    r"|czk|huf|brl|mxn|zar|hkd|sgd|krw|rub|euros?|kr\.?|rs\.?|fr\.|zł|kč|元|円|руб\.?|грн\.?)"
)
AMOUNT = re.compile(  # Accountants write -1.50 as (1.50).
    rf"(?P<sign>[-−+]?|\((?=.*\)))\s*{CURRENCY}?\s*(?P<inner_sign>[-−]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’]|\s(?=\d{3}\b))*)(?:(?<=[.,])[-–]+)?(?P<power>e[-+]\d+)?"
    rf"\s*(?:{CURRENCY}|%)?(?:(?<=[.,]\d\d)\))?"
)
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])(?:\d\d\1)*\d{3}(\1\d{3})*")  # India has 1,23,456.
MOSTLY = 0.9  # The share of its filled cells that makes a column one of numbers.


def as_number(cell: Any) -> float | None:
    """A plain number with either decimal mark, or None for anything else."""
    try:
        return float(cell.replace(",", ".").replace("−", "-") if isinstance(cell, str) else cell)
    except (ValueError, TypeError, OverflowError):
        return None


def as_list(cell: Any) -> Sequence[Any] | None:
    """A list, also as Python, NumPy or Postgres print one, or None for anything else."""
    if not isinstance(cell, str):
        return cell if is_list(cell) else None
    text = cell.strip()
    if len(text) < 3 or BRACKETS.get(text[0]) != text[-1]:
        return None
    if text[0] == "(" and ", " not in text:  # Accountants write -1.5 as (1.5).
        return None
    inner = re.sub(r"np\.float\d+\(([^()]*)\)", r"\1", text[1:-1])
    values = inner.split(",") if "," in inner else inner.split()
    return values if values and as_number(values[0]) is not None else None


def is_number(cell: Any) -> bool:
    """Whether a cell holds a plain number, or a list."""
    return as_list(cell) is not None or as_number(cell) is not None


def word_of(text: str) -> str:
    """One spelling of a label: ``Yes`` is ``yes``, and ``+1``, ``1,00`` or ``1E+00`` is ``1``."""
    number = as_number(text)
    return key(text).lower() if number is None else repr(number + 0.0).removesuffix(".0")


def decimal_mark(digits: str) -> str | None:
    """The decimal mark, if this number alone settles it.

    >>> [decimal_mark(text) for text in ("0,5", "1.234,5", "1,234,567", "1,234", "12")]
    [',', ',', '.', None, None]
    """
    marks = re.findall(r"[.,]", digits)
    if not THOUSANDS.fullmatch(digits):
        return marks[-1] if marks else None
    return {".": ",", ",": "."}[marks[0]] if len(marks) > 1 else None


def amounts(cells: Sequence[str]) -> np.ndarray:
    """Each cell's number, or NaN.

    >>> amounts(["1.299,00 €", "7,5", "n/a"]).tolist()
    [1299.0, 7.5, nan]
    """
    return _amounts(cells, ".")[0]


def are_amounts(cells: Sequence[str]) -> bool:
    """Whether a column holds quantities. Long or zero-padded whole numbers are codes instead.

    >>> are_amounts(["$44.00", "", "1,299"]), are_amounts(["00501", "10001"])
    (True, False)
    """
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    filled = filled[:: 1 + len(filled) // 20_000]
    codes = sum(bool(re.fullmatch(r"0\d+|\+?\d[\d ]{6,}", cell)) for cell in filled)
    return codes < len(filled) / 2 and bool(np.isfinite(amounts(filled)).mean() >= MOSTLY)


def plain_amounts(
    columns: dict[str, list[str]], delimiter: str, where: str
) -> dict[str, list[str]]:
    """The columns with each number in one spelling, so that equal values are equal texts.

    Where a column leaves its decimal mark open, the others of a CSV file decide. If they do not
    either, a comma is one only where semicolons part the cells.
    """
    distinct = {name: list(dict.fromkeys(cells)) for name, cells in columns.items()}
    marks = [decimal_mark(_digits(c)) for cells in distinct.values() for c in cells[:1000]]
    plain = {}
    for name, cells in distinct.items():
        usual = "," if delimiter == ";" and any("," in cell for cell in cells) else "."
        if delimiter and any(marks):
            usual = max(".,", key=marks.count)
        values, guessed = _amounts(cells, _other_than_thousands(cells[:1000], delimiter) or usual)
        texts = {
            c: f"{v + 0.0:.15g}" for c, v in zip(cells, values.tolist(), strict=True) if v == v
        }
        # Bare digits stay, for the sake of a postcode such as 0832.
        plain[name] = [c if c.isdigit() else texts.get(c, c) for c in columns[name]]
        if words := [cell for cell in columns[name] if cell and cell not in texts]:
            what = count(len(words), "cell holds no number and counts", "cells hold none and count")
            log.warning(
                f"{where}: {quote(name)} holds numbers; {what} as empty, such as {quote(words[0])}"
            )
        if guessed:
            log.warning(f"{where}: {quote(name)}: read {quote(guessed)} as {texts.get(guessed)}")
    return plain


def _other_than_thousands(cells: list[str], delimiter: str) -> str | None:
    """Among whole prices such as ``429 €``, the mark in ``1.299 €`` is none for decimals."""
    marked = [cell for cell in cells if THOUSANDS.fullmatch(_digits(cell))]
    if not marked or not any(_digits(cell).isdigit() for cell in cells):
        return None
    mark = "." if "." in _digits(marked[0]) else ","
    is_price = re.search(CURRENCY, marked[0].lower()) or (delimiter, mark) == (";", ".")
    return ".,".replace(mark, "") if is_price else None


def _amounts(cells: Sequence[str], usual: str) -> tuple[np.ndarray, str | None]:
    """The numbers, and a cell that only the ``usual`` mark could settle."""
    marks = {cell: decimal_mark(digits) for cell in set(cells) if (digits := _digits(cell))}
    if settled := list(filter(None, marks.values())):
        usual = max(".,", key=settled.count)
    values = {cell: _value(cell, mark or usual) for cell, mark in marks.items()}
    guessed = None if settled else next((c for c in cells if c in marks and "," in c), None)
    return np.array([values.get(cell, np.nan) for cell in cells], float), guessed


def _digits(cell: str) -> str:
    match = AMOUNT.fullmatch(cell.lower())
    return re.sub(r"[\s'’]", "", match["digits"]) if match else ""


def _value(cell: str, mark: str) -> float:
    match: Any = AMOUNT.fullmatch(cell.lower())
    whole, _, fraction = re.sub(r"[\s'’]", "", match["digits"]).partition(mark)
    if THOUSANDS.fullmatch(whole):
        whole = re.sub(r"[.,]", "", whole)
    try:
        value = float(f"{whole}.{fraction}{match['power'] or ''}")
    except ValueError:  # Such as the date 1.2.2020.
        return math.nan
    if not math.isfinite(value):
        return math.nan
    return -value if match["sign"] in ("-", "−", "(") or match["inner_sign"] else value
