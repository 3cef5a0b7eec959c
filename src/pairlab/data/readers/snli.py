"""SNLI: image captions, and the hypotheses that crowd workers wrote for them."""

import json
from pathlib import Path

import numpy as np

from pairlab.common.files import open_binary
from pairlab.data.pairs import PairData, Split, Vocabulary, from_splits
from pairlab.data.readers.sources import SOURCES

SOURCE = SOURCES["snli"]


def read() -> PairData:
    """Premise → hypothesis pairs. SNLI labels one direction, so nearly all count as one-way."""
    sentences = Vocabulary()
    with SOURCE.open() as paths:
        parts = [_parse(path) for path in paths]
    splits = []
    for index, rows in enumerate(parts):
        related = sentences.pairs(row for row in rows if row[2] == "entailment")
        # Training corrupts targets, so its labelled negatives need no encoding.
        unrelated = sentences.pairs(r for r in rows if r[2] != "entailment") if index else None
        splits.append(Split(related, np.unique(related[:, 1]), unrelated=unrelated))
    note = ""
    if "sample" in paths[0].name:
        note = f"Trained on a sample of SNLI's training file: {len(parts[0]):,} of 550,152 pairs."
    return from_splits(splits, len(sentences), texts=list(sentences), note=note)


def _parse(path: Path) -> list[tuple[str, str, str]]:
    rows = []
    with open_binary(path) as file:
        for number, line in enumerate(file, start=1):
            try:
                row = json.loads(line)
                rows.append((row["sentence1"].strip(), row["sentence2"].strip(), row["gold_label"]))
            except (ValueError, KeyError) as error:
                raise ValueError(f"{path.name}, line {number}, is no SNLI record") from error
    return [row for row in rows if row[2] != "-"]  # The annotators did not agree.
