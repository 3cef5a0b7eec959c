"""A pair's label, which is 1 if it is related and 0 if not, and a row's split."""

import re
import shlex
from collections import Counter
from collections.abc import Container, Sequence
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io.cells import as_text
from pairlab.io.columns import Column, Roles, argument
from pairlab.io.headings import is_like, mentions, words
from pairlab.io.numbers import as_number, word_of
from pairlab.io.reading import Reading
from pairlab.io.table import Table

LABELS = dict.fromkeys(
    ["0", "false", "no", "n", "non-match", "no match", "nonmatch", "unrelated"], 0
)
LABELS |= dict.fromkeys(["1", "true", "yes", "y", "match", "related"], 1)
# Words that show a column to be verdicts, though only --positive can say what all of it means.
REJECTION = re.compile(
    r"0|-1|f|false|no?|nein|non|(?:no[nt]?|mis|un)[ _-]?(?:a )?(?:match|related|dup|same|link).*"
    r"|reject(?:ed)?|different|distinct|wrong|incorrect|negative|fp|[✗✘❌]"
)
REWRITE = "turn it into a column 'label' of 1 and 0"
SPLITS = {"train": 0, "training": 0, "test": 2, "testing": 2}
SPLITS |= dict.fromkeys(["val", "valid", "validation", "dev"], 1)


def label_and_split(table: Table, reading: Reading, taken: Container[int | None]) -> Roles:
    """Those two roles, for columns that are not ``taken``."""
    roles = {}
    label = None if reading.label is None else str(reading.label).strip()
    if label is None:
        if (found := table.column("label")) is not None and found not in taken:
            roles["label"] = [found]
    elif label and (label.lower() != "none" or table.has(label)):
        roles["label"] = [table.chosen(label)]
    split = table.column("split")
    if split is not None and split not in taken and [split] != roles.get("label"):
        roles["split"] = [split]
    return roles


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


def verdict_advice(table: Table, column: Column, is_suspect: bool) -> str | None:
    """How to use a column that may say which pairs are related. None for any other column.

    One that ``is_suspect`` is judged by its cells, as if its heading spoke of verdicts.
    """
    if column.is_id_or_index or mentions(column.name, "depth"):
        return None
    spellings = Counter(map(as_text, table.cells(column.index)))
    values = {word_of(text.removesuffix("%")) for text in spellings if text}
    numbers = [number for number in map(as_number, values) if number is not None]
    are_numbers, are_few = len(numbers) == len(values), 1 < len(spellings) <= 5
    is_named = is_suspect or (mentions(column.name, "verdict") and not is_like(column.name, "name"))
    option = "fill in its empty cells, and " * ("" in spellings)
    option += f"pass --label {argument([column.name])}"
    if not values or all(LABELS.get(word_of(text)) for text in spellings):
        return None
    if are_numbers and mentions(column.name, "distance"):
        return REWRITE
    if are_numbers and 0 <= min(numbers) <= max(numbers) <= 1:
        if "" in spellings:
            return option if is_named or "0" in values else None
        return option if min(numbers) < 0.5 and (is_named or len(values) > 1) else None
    is_count = len(values) > 3 and column.counts
    rejects = len(values) <= 5 and any(map(REJECTION.fullmatch, values)) and not is_count
    if rejects and values <= LABELS.keys():
        return option
    if are_numbers and is_named and not all(n.is_integer() and abs(n) <= 5 for n in numbers):
        return REWRITE if len(values) > 1 else None  # Scores, of which --positive would pick one.
    if rejects or words(column.name)[-1:] == ("label",) or (is_named and are_few):
        return f"{option} --positive={_likely_positive(spellings)}"
    return REWRITE if is_named and are_numbers and len(values) > 1 else None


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
    chances = {t: n for t in spellings if (n := as_number(t)) is not None and 0 <= n <= 1}
    if reading.positive is not None:
        positive = _positive(reading.positive, set(plain.values()))
        if absent := positive.difference(plain.values()):
            raise PairlabError(
                f"--positive is {listing(sorted(absent))}, but in {table.name} the column {name} "
                f"holds {listing(list(spellings))}"
            )
        labels = {text: int(word in positive) for text, word in plain.items()}
        if others := [text for text in spellings if not labels[text]]:
            rows = count(sum(spellings[text] for text in others), "pair")
            log.info(f"{table.name}: {rows} labelled {listing(others)} count as unrelated")
    elif not (unknown := [text for text in spellings if plain[text] not in LABELS]):
        labels = {text: LABELS[word] for text, word in plain.items()}
    elif reading.label and len(chances) == len(plain) and not mentions(name, "distance"):
        log.warning(f"{table.name}: pairs count as related where {name} is at least 0.5")
        labels = {text: int(chance >= 0.5) for text, chance in chances.items()}
    else:
        raise PairlabError(
            f"{at(texts.index(unknown[0]))}: {name} is {quote(unknown[0])}; it must be 0 or 1. "
            f"The column holds {listing([text for text, _ in spellings.most_common()], 6)}. Say "
            "which labels mean related with --positive, as in "
            f"--positive={_likely_positive(spellings)}. If all pairs are related, pass --label none"
        )
    return np.array([labels[text] for text in texts])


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


def _likely_positive(spellings: Counter[str]) -> str:
    """An example for ``--positive``, as it would be typed."""
    values = [text for text, _ in spellings.most_common() if text]
    usual = [text for text in values if LABELS.get(word_of(text)) or text.lower() == "entailment"]
    others = [text for text in values if not REJECTION.fullmatch(word_of(text))]
    return shlex.quote([*usual, *others, *values][0][:60])
