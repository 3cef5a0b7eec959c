"""A record's words, the units that they are cut into, and how rare each unit is."""

import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import regex
from scipy import sparse

LEAST_HOLDERS = 4  # A rarer unit would stand for the record that holds it, and is never saved.
PLACEHOLDER = re.compile(
    r"unknown|unk|undefined|unspecified|missing|blank|empty|tb[acd]|xxx+|redacted|withheld"
    r"|no (?:name|data|value)|not (?:known|available|applicable|given|provided|specified|stated)"
    r"|unbekannt|inconnue?|desconocid[oa]|desconhecid[oa]|sconosciut[oa]|onbekend"
)
_ACCENT = re.compile("[\u0300-\u036f]")  # The vowel signs of other scripts are no accents.
_VULGAR_FRACTION = re.compile("(?=[¼-¾⅐-⅞])")
_NUMBER = re.compile(r"(?<![\w.,/])\.\d+|\d+(?:[.,/]\d+)+")
_PUNCTUATION = regex.compile(
    r"(?:(?<=\d)[./](?=\d)|(?<![^\s(])-(?=\d)|(?<=\p{L})[+#]+(?!\w))(*SKIP)(*FAIL)"
    r"|[^\p{L}\p{M}\p{N}\s]"
)
_UNIT = r"(?:[mk]?g|[mc]?l|[mck]?m|in|ft|oz|lbs?|[kmgt]b|k?w|v|mah|[kmg]?hz)\b"
_SPACED = re.compile(rf"(?<=\d) +(?={_UNIT}|\d/\d)")
_DIGITS = re.compile(r"-?\d+(?:[./]\d+)?")
_QUANTITY = re.compile(_DIGITS.pattern + _UNIT)
_PIECES = re.compile(rf"{_DIGITS.pattern}|\D+")


def tokens(text: str) -> list[str]:
    """Words without case, accents or punctuation. A number keeps its sign, point and unit.

    >>> tokens("Café KX-TS108W v6.0"), tokens("2,50 l, -5°C, ½ in, 1,000")
    (['cafe', 'kxts108w', 'v6'], ['2.5l', '-5c', '1/2in', '1000'])
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKD", _VULGAR_FRACTION.sub(" ", text))
        text = _ACCENT.sub("", text).replace("\u2044", "/").replace("\u2212", "-")
    text = text.casefold()
    if not text.replace(" ", "").isalnum():
        text = _PUNCTUATION.sub("", _NUMBER.sub(_plain_number, text))
    return (_SPACED.sub("", text) if " " in text else text).split()


def _plain_number(found: re.Match[str]) -> str:
    """One spelling for each number. The marks in a date or a telephone number are dropped."""
    text = found[0]
    if re.fullmatch(r"\d{1,2}/\d{1,2}", text):
        return text
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        text = text.replace(",", "")
    if parts := re.fullmatch(r"(\d*)[.,](\d+)", text):
        return f"{parts[1] or 0}.{parts[2]}".rstrip("0").rstrip(".")
    return re.sub(r"\D", "", text)


def _grams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[i : i + n] for n in (3, 4) for i in range(len(padded) - n + 1)]


def _pieces(word: str) -> list[str]:
    return [word, *_PIECES.findall(word)]


def _code(word: str) -> list[str]:
    return [word] if _DIGITS.search(word) else []


def _code_grams(word: str) -> list[str]:
    return _grams(word) if len(word) >= 4 and _code(word) and "." not in word else []


def _numbers(word: str) -> list[str]:
    return _DIGITS.findall(word) + [word] * bool(_QUANTITY.fullmatch(word))


class Unit(NamedTuple):
    """``cut`` gives a word's units. ``counted`` units give totals too, besides shares."""

    family: str
    cut: Callable[[str], list[str]]
    counted: bool


UNITS = {
    "characters": Unit("spelling", _grams, False),
    "words": Unit("spelling", _pieces, True),
    "codes": Unit("codes", _code, True),
    "code characters": Unit("codes", _code_grams, False),
    "digits": Unit("codes", _numbers, True),
}


def holds(rows: Iterable[list[str]], columns: dict[str, int]) -> sparse.csr_array:
    """A 1 for each unit that a row holds. New units are added to ``columns``."""
    indices: list[int] = []
    ends = [0]
    for row in rows:
        indices.extend({columns.setdefault(unit, len(columns)) for unit in row})
        ends.append(len(indices))
    parts = np.ones(len(indices), np.float32), np.array(indices, np.int32), np.array(ends, np.int32)
    return sparse.csr_array(parts, shape=(len(ends) - 1, max(len(columns), 1)))


def hashes(units: Iterable[str], kind: str = "") -> np.ndarray:
    """What a saved model holds in place of each unit's text."""
    start = zlib.crc32(kind.encode())
    return np.array([zlib.crc32(unit.encode(), start) for unit in units], np.int64)


def looked_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The row of ``values`` for each of the ``wanted`` keys, or zeros."""
    found = np.zeros((len(wanted), *values.shape[1:]), values.dtype)
    if len(keys):
        order = np.argsort(keys)
        at = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
        found[keys[at] == wanted] = values[at[keys[at] == wanted]]
    return found


@dataclass(frozen=True, eq=False)
class Frequencies:
    """How many of some ``records`` hold each common unit, by its hash.

    A few new records cannot show which words are common, so the training tables' counts do.
    """

    records: int = 0
    keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    holders: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))

    def of(self, units: Iterable[str], kind: str) -> np.ndarray:
        """How many records hold each of these units."""
        return looked_up(self.keys, self.holders, hashes(units, kind))
