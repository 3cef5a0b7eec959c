"""HyperLex: how far one word is a type of another."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import read_text
from pairlab.data.pairs import PairData, Split, Vocabulary, from_splits
from pairlab.data.readers.sources import SOURCES

PARTS = {
    split: [f"splits/{split}/hyperlex_{p}_all_{split}.txt" for p in ("training", "dev", "test")]
    for split in ("random", "lexical")
}
SOURCE = SOURCES["hyperlex"]


class Row(NamedTuple):
    """One rated pair. ``kind`` is ``hyp-N`` where the source is the specific word."""

    source: str
    target: str
    kind: str
    rating: float


def read(split: str) -> PairData:
    """The official ``random`` or ``lexical`` split. Positives are the ``hyp-N`` rows."""
    return assemble(*rows(split))


def rows(split: str) -> tuple[list[Row], list[list[Row]]]:
    """Every row, and the rows of train, dev and test."""
    if split not in PARTS:
        raise PairlabError(f"data.split is '{split}'; it must be 'random' or 'lexical'")
    with SOURCE.open() as paths:
        files = dict(zip(SOURCE.files, paths, strict=True))
        return _parse(paths[0]), [_parse(files[name]) for name in PARTS[split]]


def assemble(everything: list[Row], parts: list[list[Row]]) -> PairData:
    """A data set from three lists of rows, with the words of ``everything`` as candidates."""
    words = Vocabulary()
    words.pairs(row[:2] for row in everything)
    splits, flipped = [], []
    for part in parts:
        graded = words.pairs(row[:2] for row in part)
        related = graded[[row.kind.startswith("hyp-") for row in part]]
        grades = np.array([row.rating for row in part], np.float32)
        splits.append(Split(related, np.unique(graded), graded=graded, grades=grades))
        # Training on flipped r-hyp rows would copy test pairs into train. They only filter.
        flipped.append(graded[[row.kind.startswith("r-hyp-") for row in part], ::-1])
    return from_splits(splits, len(words), flipped, texts=list(words))


def _parse(path: Path) -> list[Row]:
    parsed = []
    for number, line in enumerate(read_text(path).strip().split("\n")[1:], start=2):
        fields = line.split()  # Ragged: seven fields, then each rater's score.
        if len(fields) < 8:
            raise ValueError(f"{path.name}, line {number}, is cut short")
        parsed.append(Row(fields[0], fields[1], fields[3], float(fields[4])))
    if not parsed:
        raise ValueError(f"{path.name} holds no pair")
    return parsed
