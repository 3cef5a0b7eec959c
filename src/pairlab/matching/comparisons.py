"""The comparison that suits a field, chosen from its content, and the signals of each."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import OSA, JaroWinkler

from pairlab.common.messages import quote
from pairlab.data.two_tables import Field
from pairlab.io import FieldKind, Records, amounts
from pairlab.matching.words import PLACEHOLDER, tokens

MOSTLY = 0.8  # The share of a field's cells that must have a form.
SAMPLE = 2000
MOST_WORDS = 3.5  # On average, in a field of names.
MOST_TITLE_WORDS = 15
EARTH = 6_371_000.0  # Its radius in metres.
EMAIL = re.compile(r"\S+@\S+")
DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d"
    r"|(1[6-9]|20)\d\d[01]\d[0-3]\d|\d\d?[- ][a-z]{3,9}\.?[- ]\d{4}|[a-z]{3,9}\.? \d\d?,? \d{4})"
    r"([t ]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
POINT = re.compile(r"\(?(-?\d\d?\.\d{3,})\s*[,; ]\s*(-?\d{1,3}\.\d{3,})\)?")
ADDRESS = re.compile("add?r|street", re.IGNORECASE)
LATITUDE = re.compile(r"(^|[\W_])lat(itude)?($|[\W_])", re.IGNORECASE)
LONGITUDE = re.compile(r"(^|[\W_])(lon|lng|long|longitude)($|[\W_])", re.IGNORECASE)


class Comparison(StrEnum):
    """How a field is compared."""

    TEXT = "text"
    TITLE = "title"
    NAME = "name"
    CODE = "code"
    EMAIL = "e-mail address"
    DATE = "date"
    INTEGER = "whole number"
    NUMBER = "number"
    LATITUDE = "latitude"
    LONGITUDE = "longitude"
    POINT = "coordinates"


TEXTS = Comparison.TITLE, Comparison.TEXT
PLACES = Comparison.LATITUDE, Comparison.LONGITUDE, Comparison.POINT
UNSPELLED = (Comparison.NUMBER, *PLACES)  # Their digits are no words of the record.


def choose(sources: Records, targets: Records, fields: Sequence[Field]) -> list[Comparison]:
    """The comparison of each field.

    One short text at most is the title, which says what a record is: the best filled. Records that
    a name or an e-mail address tells apart have none.
    """
    columns = [(sources.cells[a], targets.cells[b]) for a, b, _ in fields]
    found = [_choose(field, *both) for field, both in zip(fields, columns, strict=True)]
    titles = [at for at, comparison in enumerate(found) if comparison == Comparison.TITLE]
    titles.sort(key=lambda at: sum(cells.count("") for cells in columns[at]))
    is_named = any(
        comparison in (Comparison.NAME, Comparison.EMAIL) and _tells_apart(both[0])
        for comparison, both in zip(found, columns, strict=True)
    )
    for at in titles[0 if is_named else 1 :]:
        found[at] = Comparison.TEXT
    return found


def _tells_apart(column: list[str]) -> bool:
    """Whether most of some records, spread over the sorted column, have a cell of their own."""
    cells = sorted(column)[:: 1 + len(column) // SAMPLE]
    return len(set(cells)) > len(cells) / 2


def described(fields: Sequence[Field], comparisons: Sequence[Comparison]) -> str:
    """The fields and their comparisons, for a message."""
    names = [a if a == b else f"{a}={b}" for a, b, _ in fields]
    shown = [f"{quote(name)} ({how})" for name, how in zip(names, comparisons, strict=True)]
    return ", ".join(shown[:20]) + ", ..." * (len(shown) > 20)


def _choose(field: Field, *columns: list[str]) -> Comparison:
    samples = [_sample(column) for column in columns]
    if field.kind == FieldKind.NUMBER:
        values = np.concatenate([amounts(sample) for sample in samples])
        values = values[~np.isnan(values)]
        if (values % 1 == 0).all():
            return Comparison.INTEGER
        if LATITUDE.search(field.source) and np.abs(values).max() <= 90:
            return Comparison.LATITUDE
        if LONGITUDE.search(field.source) and np.abs(values).max() <= 360:
            return Comparison.LONGITUDE
        return Comparison.NUMBER

    def mostly(test: Callable[[str], Any]) -> bool:
        return all(sum(map(bool, map(test, cells))) >= MOSTLY * len(cells) for cells in samples)

    forms = {Comparison.EMAIL: EMAIL, Comparison.DATE: DATE, Comparison.POINT: POINT}
    for comparison, form in forms.items():
        if mostly(form.fullmatch):
            return comparison
    if mostly(lambda cell: len(cell) <= 24 and sum(map(str.isdigit, cell)) >= len(cell) / 4):
        return Comparison.CODE
    words = max(np.mean([len(cell.split()) for cell in cells] or [0]) for cells in samples)
    if words <= MOST_WORDS and mostly(lambda cell: not re.search(r"\d", cell)):
        return Comparison.NAME
    is_short = words <= MOST_TITLE_WORDS and not ADDRESS.search(field.source)
    return Comparison.TITLE if is_short else Comparison.TEXT


def _sample(column: list[str]) -> list[str]:
    """Distinct cells from all over the column, whatever the order of its rows."""
    cells = sorted(set(column) - {""})
    return cells[:: 1 + len(cells) // SAMPLE]


class Column:
    """The cells of one field, of one table or of two in turn. Each distinct cell is read once."""

    def __init__(self, comparison: Comparison, tables: Sequence[list[str]]) -> None:
        self.comparison = comparison
        self.texts: list[str] = []
        """Each distinct cell's words."""
        rows, numbers = [], []
        for cells in tables:  # Each table writes its numbers and its dates in its own way.
            codes, distinct = pd.factorize(np.array(cells, object))
            rows.append(codes + len(self.texts))
            texts, values = _read(comparison, distinct.tolist())
            self.texts += texts
            numbers.append(values)
        self.rows = np.concatenate(rows)
        """Each record's place in ``texts``."""
        self.numbers = np.concatenate(numbers)[self.rows] if numbers[0].size else None
        """For each record: its number, its day, or its latitude and longitude. NaN is none."""

    @cached_property
    def filled(self) -> np.ndarray:
        """Which records say something in this field."""
        if self.comparison in UNSPELLED and self.numbers is not None:
            return ~np.isnan(self.numbers[:, 0])
        return np.array(list(map(bool, self.texts)))[self.rows]

    def compare(self, i: np.ndarray, j: np.ndarray) -> Iterator[tuple[str, str, np.ndarray]]:
        """Each signal's family, measure and values, for the records ``i`` against ``j``."""
        if self._forms:
            yield "spelling", "similarity", self._similarity(i, j)
        if self.numbers is not None and self.comparison not in PLACES:
            x, y = self.numbers[i, 0], self.numbers[j, 0]
            yield "numbers", "difference", np.log1p(np.abs(x - y))
            if self.comparison != Comparison.DATE:
                ratio = np.arcsinh(x) - np.arcsinh(y)  # A logarithm that takes 0 too.
                yield "numbers", "ratio", ratio
                yield "numbers", "distance", np.abs(ratio)

    @cached_property
    def _forms(self) -> list[np.ndarray]:
        """The spellings of each distinct cell. The one in which two cells are closest counts."""
        if self.comparison in (*TEXTS, *UNSPELLED):
            return []
        forms = [[text.replace(" ", "") for text in self.texts]]
        if self.comparison == Comparison.NAME:
            forms.append(["".join(sorted(text.split())) for text in self.texts])
        elif self.comparison == Comparison.EMAIL:
            forms.append([text.partition(" ")[0] for text in self.texts])
        return [np.array(form, object) for n, form in enumerate(forms) if not n or form != forms[0]]

    def _similarity(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """1 for equal cells, less for each typing error, and NaN if one is empty."""
        found = np.full(len(i), np.nan, np.float32)
        both = self.filled[i] & self.filled[j]
        first, second = self.rows[i[both]], self.rows[j[both]]
        scorers = [OSA, JaroWinkler] if self.comparison == Comparison.NAME else [OSA]

        def alike(form: np.ndarray) -> np.ndarray:
            x, y = form[first].tolist(), form[second].tolist()
            return np.mean(
                [process.cpdist(x, y, scorer=s.normalized_similarity) for s in scorers], 0
            )

        if both.any():
            found[both] = np.max([alike(form) for form in self._forms], axis=0)
        return found


def metres(points: np.ndarray) -> np.ndarray:
    """Latitudes and longitudes ``(n, 2)`` as points in space, whose distances are in metres."""
    latitude, longitude = np.radians(points).T
    ring = np.cos(latitude)
    return EARTH * np.c_[ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]


def _read(comparison: Comparison, cells: list[str]) -> tuple[list[str], np.ndarray]:
    """Each cell's words, and its numbers. Equal values give equal words, however written."""
    if comparison == Comparison.POINT:
        found = (POINT.fullmatch(cell) for cell in cells)
        return [""] * len(cells), np.array(
            [m.groups() if m else [np.nan] * 2 for m in found], float
        )
    if comparison == Comparison.INTEGER or comparison in UNSPELLED:
        values = amounts(cells)
        return ["" if np.isnan(v) else f"{v:.15g}" for v in values.tolist()], values[:, None]
    if comparison == Comparison.EMAIL:
        cells = [re.sub(r"(\+[^@]*)?@", " ", cell) for cell in cells]
    texts = [" ".join(tokens(cell)) for cell in cells]
    texts = ["" if PLACEHOLDER.fullmatch(text) else text for text in texts]
    if comparison == Comparison.CODE:
        texts = [text.replace(" ", "") for text in texts]
    if comparison != Comparison.DATE:
        return texts, np.zeros(0)
    dates = _dates(cells)
    written = dates.strftime("%Y%m%d").where(dates.notna(), texts).tolist()
    return written, ((dates - pd.Timestamp(0, unit="s")) / pd.Timedelta(days=1)).to_numpy()[:, None]


def _dates(cells: list[str]) -> pd.DatetimeIndex:
    """The day stands before the month, unless more cells show that it cannot."""
    parts = [re.match(r"(\d\d?)[-/.](\d\d?)[-/.]", cell) for cell in cells]
    day_first = sum((int(m[1]) > 12) - (int(m[2]) > 12) for m in parts if m) >= 0
    dated = pd.Series([cell if DATE.fullmatch(cell) else "" for cell in cells])
    year_first = dated.str.match(r"\d{4}")
    dates = pd.to_datetime(dated.where(year_first, ""), errors="coerce", format="ISO8601", utc=True)
    others = pd.to_datetime(
        dated.where(~year_first, ""), errors="coerce", format="mixed", dayfirst=day_first, utc=True
    )
    return pd.DatetimeIndex(dates.where(year_first, others)).tz_localize(None)
