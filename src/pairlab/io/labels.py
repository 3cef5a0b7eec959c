"""A pair's label, which is 1 if it is related and 0 if not, and a row's split."""

import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io.cells import as_text
from pairlab.io.columns import Column, Roles
from pairlab.io.headings import words
from pairlab.io.numbers import as_number, word_of
from pairlab.io.reading import Reading
from pairlab.io.table import Table

LABELS = {"0": 0, "1": 1, "false": 0, "true": 1, "no": 0, "yes": 1}
SPLITS = {"train": 0, "training": 0, "test": 2, "testing": 2}
SPLITS |= dict.fromkeys(["val", "valid", "validation", "dev"], 1)


def read_splits(table: Table, roles: Roles) -> np.ndarray | None:
    """0, 1 or 2 for train, val or test, if a column has that role."""
    if "split" not in roles:
        return None
    texts, at = table.names(*roles["split"])
    for row, text in enumerate(texts):
        if text.lower() not in SPLITS:
            name = quote(table.header[roles["split"][0]])
            raise PairlabError(f"{at(row)}: {name} is {quote(text)}; it must be train, val or test")
    return np.array([SPLITS[text.lower()] for text in texts])


def looks_like_labels(table: Table, column: Column) -> bool:
    """Whether a column may say which pairs are related."""
    values = set(map(word_of, set(map(as_text, table.cells(column.index))))) - {""}
    is_binary = len(values) > 1 and values <= {*LABELS, "-1"}
    return is_binary or words(column.name)[-1:] == ("label",)


def read_labels(table: Table, column: int, reading: Reading) -> np.ndarray | None:
    """The labels in a column. None if it is only called ``label``."""
    name = quote(table.header[column])
    spellings = Counter(map(as_text, table.cells(column)))
    if not reading.label and reading.positive is None and _are_names(spellings):
        log.warning(
            f"{table.name}: ignored the column {name}, which holds text such as "
            f"{quote(max(spellings, key=bool))}. If those are labels, pass --positive"
        )
        return None
    texts, at = table.names(column)
    plain = {text: word_of(text) for text in spellings}
    if reading.positive is None:
        for row, text in enumerate(texts):
            if plain[text] not in LABELS:
                raise _unknown(f"{at(row)}: {name} is {quote(text)}", spellings)
        return np.array([LABELS[plain[text]] for text in texts])

    positive = _positive(reading.positive, set(plain.values()))
    if absent := positive.difference(plain.values()):
        raise PairlabError(
            f"--positive is {listing(sorted(absent))}, but in {table.name} the column {name} "
            f"holds {listing(list(spellings))}"
        )
    if others := [text for text in spellings if plain[text] not in positive]:
        rows = count(sum(spellings[text] for text in others), "pair")
        log.info(f"{table.name}: {rows} labelled {listing(others)} count as unrelated")
    return np.array([int(plain[text] in positive) for text in texts])


def _are_names(spellings: Counter[str]) -> bool:
    """Words that do not divide the pairs into classes: one for all, or nearly one for each."""
    filled = [text for text in spellings if text]
    if not filled or any(word_of(t) in LABELS or as_number(t) is not None for t in filled[:100]):
        return False
    rows = spellings.total()
    return len(spellings) == 1 or len(filled) > max(3, rows / 2)


def _positive(option: Any, present: set[str]) -> set[str]:
    if isinstance(option, str) and word_of(option.strip()) not in present:
        option = option.split(",")
    values = option if isinstance(option, Sequence) and not isinstance(option, str) else [option]
    return {word_of(as_text(value)) for value in values}


def _unknown(fault: str, spellings: Counter[str]) -> PairlabError:
    values = [text for text, _ in spellings.most_common()]
    usual = (text for text in values if LABELS.get(word_of(text)) or text.lower() == "entailment")
    example = next(usual, values[0])[:60]
    return PairlabError(
        f"{fault}; it must be 0 or 1. The column holds {listing(values, 6)}. Say which labels "
        f"mean related with --positive, as in --positive={shlex.quote(example)}. "
        "If all pairs are related, pass --label none"
    )
