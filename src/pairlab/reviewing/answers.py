"""A person's answers, read from review files, and what they say of the model."""

import os
import re
from collections.abc import Iterable
from typing import Any

import pandas as pd
from scipy.stats import binomtest

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io import Reading, Table, as_text, key
from pairlab.reviewing.choosing import AT_RANDOM
from pairlab.reviewing.workbook import SIDES

NEEDED = ("source", "target", "label")
OPTIONAL = ("accepted", "chosen", "source_name", "description", "synonyms")
LABELS = dict.fromkeys(["yes", "y", "1", "1.0", "true"], 1)
LABELS |= dict.fromkeys(["no", "n", "0", "0.0", "false"], 0)
GUARD = re.compile(r"^'(?=[=+@-])")  # A CSV review that was saved as a workbook keeps it.
WORTHWHILE = 0.1  # The share of doubtful decisions overturned at which another round pays.


def read_answers(reviewed: Any, charset: str | None = None, ordered: bool = True) -> pd.DataFrame:
    """The answered rows of a review file or DataFrame, or of a list of them, each pair once.

    The columns are the file's, as text, but ``label`` is 1 or 0. ``random`` says whether the pair
    was drawn at random, ``round`` numbers its file, and ``place`` names its row. Unless pairs are
    ``ordered``, a pair and its reverse are the same.
    """
    is_one = isinstance(reviewed, str | os.PathLike | pd.DataFrame)
    files = [reviewed] if is_one else list(reviewed or ())
    found = [_read(file, charset).assign(round=number) for number, file in enumerate(files)]
    answers = pd.concat(found or [_frame([]).assign(round=0)], ignore_index=True)
    first: dict[tuple[str, ...], Any] = {}
    for row in answers.itertuples():
        ends = key(row.source), key(row.target)
        earlier = first.setdefault(ends if ordered else tuple(sorted(ends)), row)
        if earlier.label != row.label:
            raise contradiction(earlier, row)
    return answers.loc[[row.Index for row in first.values()]].reset_index(drop=True)


def contradiction(first: Any, second: Any) -> PairlabError:
    """The error for two rows of answers that cannot both be right."""
    said = (
        f"{row.place} says {'yes' if row.label else 'no'} to {quote(row.source)} and "
        f"{quote(row.target)}"
        for row in (first, second)
    )
    return PairlabError(f"Two answers contradict each other: {', and '.join(said)}. Clear one")


def _read(file: Any, charset: str | None) -> pd.DataFrame:
    table = Table(file, NEEDED, Reading(charset=charset))
    columns = {name: table.column(name) for name in (*NEEDED, *OPTIONAL)}
    if missing := [name for name in NEEDED if columns[name] is None]:
        raise PairlabError(
            f"{table.name} has no column {listing(missing)}. A review needs the columns source, "
            "target and label, as `pairlab review` writes them"
        )
    columns |= {name: at for at, name in enumerate(table.header) if name.endswith(SIDES)}
    cells = {name: table.cells(at) for name, at in columns.items() if at is not None}
    rows, place = [], table.places()
    for number, label in enumerate(map(as_text, cells["label"])):
        if label in ("", "?"):
            continue
        if label.lower() not in LABELS:
            raise PairlabError(
                f"{place(number)}: the label is {quote(label)}; it must be yes, no or empty"
            )
        row: dict[str, Any] = {name: as_text(column[number]) for name, column in cells.items()}
        for name in ("source", "target"):
            row[name] = table.text(cells[name][number], number, table.chosen(name))
        row = {name: GUARD.sub("", text) for name, text in row.items()}
        is_random = row.get("chosen") == AT_RANDOM
        rows.append(
            row | {"label": LABELS[label.lower()], "random": is_random, "place": place(number)}
        )
    if not rows:
        log.warning(f"{table.name} has no answer: every label is empty")
    return _frame(rows, [name for name in columns if name.endswith(SIDES)])


def _frame(rows: list[dict[str, Any]], fields: Iterable[str] = ()) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=[*NEEDED, *OPTIONAL, *fields, "random", "place"])
    texts = dict.fromkeys(OPTIONAL, "")
    return frame.astype(dict.fromkeys(OPTIONAL, object) | {"label": int, "random": bool}).fillna(
        texts
    )


def summary(answers: pd.DataFrame) -> list[str]:
    """What the last round of ``answers`` changed, and whether another is worth it."""
    if answers.empty:
        return []
    last = answers[answers["round"] == answers["round"].max()]
    lines = [f"The result keeps {count(len(answers), 'reviewed answer')}."]
    decided = last["accepted"].str.lower().map(LABELS)
    if decided.isna().all():  # The file does not say what the model had decided.
        return lines
    dropped, added = (int(((decided == was) & (last["label"] != was)).sum()) for was in (1, 0))
    lines[0] += (
        f" The last round's {len(last):,} took back {count(dropped, 'accepted pair')}, and added "
        f"{added:,} that had not been accepted."
    )
    if len(drawn := last[last["random"]]):
        right = int(drawn["label"].sum())
        low, high = binomtest(right, len(drawn)).proportion_ci(method="wilson")
        lines.append(
            f"Of {count(len(drawn), 'accepted pair')} drawn at random, {right:,} were right. So "
            f"the precision before that round was {right / len(drawn):.2f} "
            f"(95% interval {low:.2f} to {high:.2f})."
        )
    overturned = (dropped + added) / len(last)
    advice = "is worth it" if overturned >= WORTHWHILE else "would probably change little"
    lines.append(f"Another round {advice}: this one overturned {overturned:.0%} of its decisions.")
    return lines
