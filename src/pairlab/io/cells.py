"""What the formats give, which is numbered rows of cells, and a cell as a name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log, quote

# What Excel, Google Sheets and LibreOffice write for a failed formula, in several languages.
SPREADSHEET_ERROR = re.compile(
    r"#(N/A|N/D|N/B|NV|Н/Д|GETTING_DATA)|Err:5\d\d"
    r"|#[¡¿]?(REF|VALUE|DIV/0|NAME|NUM|NULL|SPILL|CALC|ERROR|FIELD|BLOCKED|BUSY|CONNECT|UNKNOWN"
    r"|BEZUG|WERT|ZAHL|VALEUR|NOM|NOMBRE|NUL|VALOR|VALORE|NOME|RIF|WAARDE|VERW|NAAM|ЗНАЧ|ССЫЛКА)[!?]"
)
MISSING = frozenset(["", "-", "--", "?", "n/a", "#n/a", "na", "nan", "none", "null", "\\n"])
"""How exports write that there is no value, in lower case. A name is never taken for one."""
IMAGE = re.compile(
    r"\.(jpe?g|jfif|png|gif|bmp|tiff?|webp|p[bgpn]m|heic|avif|jp2|svg)(\?\S*)?$|^data:image/",
    re.IGNORECASE,
)

Rows = Iterator[tuple[int, Sequence[Any]]]
"""Each row's cells, with its line or row number."""


class Grid(NamedTuple):
    """A file's rows. ``names`` is set where the format itself names the columns."""

    rows: Rows
    unit: str = "line"
    names: list[str] | None = None
    delimiter: str = ""
    has_quotes: bool = True
    """Whether quotes enclose cells, and are not mere text."""
    sheet: str = ""
    """The name of a sheet's XML within its workbook."""


class Spoiled(NamedTuple):
    """A spreadsheet cell with no usable value. It is an error only in a column that is read."""

    why: str
    shown: str = ""
    """What the sheet shows, for a reader that can use a date or do without the cell."""


class Names(NamedTuple):
    """Items, and for messages the place that each one came from."""

    names: list[str]
    at: Callable[[int], str]


def key(name: str) -> str:
    """What makes two names one item: how an accent or a space is stored does not matter."""
    return name if name.isascii() else unicodedata.normalize("NFC", name).replace("\xa0", " ")


def find_id(name: str, index: dict[str, int]) -> int | None:
    """The row of the id that a cell refers to. One empty cell makes pandas write 7 as 7.0."""
    row = index.get(key(name))
    return index.get(re.sub(r"^(-?\d+)\.0$", r"\1", name)) if row is None else row


def as_text(cell: Any) -> str:
    """A cell as text, without the space around it. A missing value is empty."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or (isinstance(cell, float | np.floating) and cell != cell):
        return ""
    if type(cell).__name__ in ("NAType", "NaTType"):  # pandas is too slow to import here.
        return ""
    if isinstance(cell, bytes):  # Binary ids, such as hashes, must stay distinct.
        text = cell.decode(errors="replace")
        is_text = text.isprintable() and "\ufffd" not in text and text == text.strip()
        return text if is_text else cell.hex()
    return str(cell)


def is_list(cell: Any) -> bool:
    """Whether a cell of JSON, Parquet or a DataFrame holds several values."""
    return isinstance(cell, list | tuple | np.ndarray) and not isinstance(cell, Spoiled)


def is_unicode(text: str) -> bool:
    """JSON can spell half of a character, which no file can then hold."""
    return text.isascii() or text.encode(errors="replace").decode() == text


def split(text: str, separator: str) -> list[str]:
    """The names that one cell lists."""
    return [part.strip() for part in text.split(separator) if part.strip()]


def are_images(names: Sequence[str]) -> bool:
    """Whether most of the first names end as an image's path or address does."""
    first = names[:200]
    return 2 * sum(bool(IMAGE.search(name[:1000])) for name in first) > len(first)


def refuse_images(names: Names) -> None:
    """Stop where paths of images would go to a text encoder."""
    if are_images(names.names):
        row = next(row for row, name in enumerate(names.names) if IMAGE.search(name[:1000]))
        raise PairlabError(
            f"{names.at(row)}: {quote(names.names[row])} is the path of an image, and only its "
            "file name would be read. Give the images' vectors with --vectors, or match two "
            "tables with `pairlab fit A B --matches FILE`, which reads images"
        )


def mention_twins(names: Iterable[str], kind: str, where: str) -> None:
    """Note two names that count as different, though they are probably one typed in two ways."""
    seen: dict[str, str] = {}
    short = (name for name in dict.fromkeys(names) if len(name) <= 60)  # A note shows them whole.
    for name in map(key, short):
        plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if seen.setdefault(plain, name) != name:
            log.warning(
                f"{where}: {quote(seen[plain])} and {quote(name)} count as two {kind}. "
                "If they are one, spell them alike"
            )
            return


def with_zeros(names: Iterable[str], ids: Iterable[str]) -> list[str]:
    """The ``ids`` that these are, where a spreadsheet that opened a CSV file made 7 of 007."""
    padded = defaultdict(list)
    for id_ in set(ids):
        if id_.isdigit():
            padded[id_.lstrip("0") or "0"].append(id_)
    return [padded[name][0] if len(padded[name]) == 1 else name for name in names]
