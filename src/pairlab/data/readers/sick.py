"""SICK: sentence pairs with entailment labelled in both directions."""

import numpy as np

from pairlab.common.files import read_text
from pairlab.data.pairs import PairData, Split, Vocabulary, from_splits
from pairlab.data.readers.sources import SOURCES

SOURCE = SOURCES["sick"]
PARTS = ("TRAIN", "TRIAL", "TEST")


def read() -> PairData:
    """Premise → hypothesis pairs on the SemEval split."""
    sentences = Vocabulary()
    splits, backward = [], []
    with SOURCE.open() as (path,):
        # Not csv: the text holds bare quotes.
        header, *lines = (line.split("\t") for line in read_text(path).strip().split("\n"))
        rows = []
        for number, line in enumerate(lines, start=2):
            if len(line) != len(header) or line[-1].strip() not in PARTS:
                raise ValueError(f"{path.name}, line {number}, is cut short")
            rows.append({k: " ".join(v.split()) for k, v in zip(header, line, strict=True)})
        for name in PARTS:
            part = [row for row in rows if row["SemEval_set"] == name]
            pairs = sentences.pairs((row["sentence_A"], row["sentence_B"]) for row in part)
            entails = np.array([row["entailment_label"] == "ENTAILMENT" for row in part], bool)
            splits.append(Split(pairs[entails], np.unique(pairs[:, 1]), unrelated=pairs[~entails]))
            backward.append(pairs[[row["entailment_BA"] == "B_entails_A" for row in part], ::-1])
    return from_splits(splits, len(sentences), backward, texts=list(sentences))
