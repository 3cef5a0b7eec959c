"""The records that a review showed, found again in tables that may have changed since."""

import re
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote
from pairlab.io import FieldKind, Records
from pairlab.reviewing.workbook import SIDES

SHOWN = 500  # Characters of a cell that are compared. A workbook cuts very long ones.


def traced(answers: pd.DataFrame, sources: Records, targets: Records) -> pd.DataFrame:
    """The ``answers`` with the ids that their records have now.

    Sorting a table without ids renumbers it, and an answer must not pass to a stranger.
    """
    answers = answers.copy()
    for _, rows in answers.groupby("round"):
        rows = rows.dropna(axis=1, how="all")  # The columns of other files.
        for end, side, records in zip(("source", "target"), SIDES, (sources, targets), strict=True):
            if shown := [name.removesuffix(side) for name in rows if name.endswith(side)]:
                fields = [n for n in shown if records.kinds.get(n) != FieldKind.IMAGE]
                answers.loc[rows.index, end] = _ids(rows, end, side, fields, records)
    return answers


def _ids(rows: pd.DataFrame, end: str, side: str, shown: list[str], records: Records) -> list[str]:
    ids = rows[end].tolist()
    if not shown:
        return ids
    fields = [name for name in shown if name in records.cells]
    exact, loose = defaultdict(list), defaultdict(list)
    for row, cells in enumerate(zip(*(records.cells[name] for name in fields), strict=True)):
        exact[_whole(cells)].append(row)
        loose[_lettered(cells)].append(row)
    lost = []
    for at, cells in enumerate(rows[[name + side for name in fields]].to_numpy()):
        found = exact[_whole(cells)] or loose[_lettered(cells)]
        if records.row(ids[at]) in found:
            continue
        if len({records.digests[row] for row in found}) == 1:
            ids[at] = records.ids[found[0]]
        else:
            lost.append(at)
    # A record with an id of its own may have been corrected since.
    if lost and (records.id_column is None or len(lost) > max(1, len(ids) / 2)):
        raise PairlabError(
            f"{rows['place'].iloc[lost[0]]} shows a {end} {quote(ids[lost[0]])} that "
            f"{records.name} does not hold. Give the tables that were reviewed, in the same "
            "order, or clear that label"
        )
    return ids


def _whole(cells: Iterable[str]) -> tuple[str, ...]:
    return tuple(re.sub(r"\W", "", cell)[:SHOWN].casefold() for cell in cells)


def _lettered(cells: Iterable[str]) -> tuple[str, ...]:
    """Without numbers and dates, which a spreadsheet rewrites."""
    return tuple(cell if re.search(r"[^\W\d]{2}", cell) else "" for cell in _whole(cells))
