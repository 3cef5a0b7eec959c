"""One cell of a table: as a name, as a number, or as a list of numbers."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

LISTS = (list, tuple, np.ndarray)
BRACKETS = {"[": "]", "(": ")", "{": "}"}
# What Excel, Google Sheets and LibreOffice write for a failed formula, in several languages.
SPREADSHEET_ERROR = re.compile(
    r"#(N/A|N/D|N/B|NV|Н/Д|GETTING_DATA)|Err:5\d\d"
    r"|#[¡¿]?(REF|VALUE|DIV/0|NAME|NUM|NULL|SPILL|CALC|ERROR|FIELD|BLOCKED|BUSY|CONNECT|UNKNOWN"
    r"|BEZUG|WERT|ZAHL|VALEUR|NOM|NOMBRE|NUL|VALOR|VALORE|NOME|RIF|WAARDE|VERW|NAAM|ЗНАЧ|ССЫЛКА)[!?]"
)

Rows = Iterator[tuple[int, Sequence[Any]]]
"""Each row's cells, with its line or row number."""


class Grid(NamedTuple):
    """A file's rows. ``names`` is set where the format itself names the columns."""

    rows: Rows
    unit: str = "line"
    names: list[str] | None = None
    delimiter: str = ""


class Spoiled(NamedTuple):
    """A spreadsheet cell with no usable value. It is an error only in a column that is read."""

    why: str
    shown: str = ""
    """A date as text, for a reader that can use one."""


def key(name: str) -> str:
    """What makes two names one item: how an accent or a space is stored does not matter."""
    return name if name.isascii() else unicodedata.normalize("NFC", name).replace("\xa0", " ")


def as_text(cell: Any) -> str:
    """A cell as text, without the space around it. A missing value is empty."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or (isinstance(cell, float | np.floating) and cell != cell):
        return ""
    if type(cell).__name__ in ("NAType", "NaTType"):  # pandas is too slow to import here.
        return ""
    return cell.decode(errors="replace").strip() if isinstance(cell, bytes) else str(cell)


def as_number(cell: Any) -> float | None:
    """A number with a decimal point or a decimal comma, or None for anything else."""
    try:
        return float(cell.replace(",", ".").replace("−", "-") if isinstance(cell, str) else cell)
    except (ValueError, TypeError, OverflowError):
        return None


def as_list(cell: Any) -> Sequence[Any] | None:
    """A list, also as Python, NumPy or Postgres print one, or None for anything else."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, LISTS) and not isinstance(cell, Spoiled) else None  # type: ignore[return-value]
    text = cell.strip()
    if len(text) < 3 or BRACKETS.get(text[0]) != text[-1]:
        return None
    if text[0] == "(" and ", " not in text:  # Accountants write -1.5 as (1.5).
        return None
    inner = re.sub(r"np\.float\d+\(([^()]*)\)", r"\1", text[1:-1])
    values = inner.split(",") if "," in inner else inner.split()
    return values if values and as_number(values[0]) is not None else None


def is_number(cell: Any) -> bool:
    """Whether a cell holds a number in any spelling, or a list."""
    return as_list(cell) is not None or as_number(cell) is not None
