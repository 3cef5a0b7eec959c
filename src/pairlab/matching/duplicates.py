"""``dedupe``: every row of one table, with its group of duplicates and a confidence."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.common.progress import progress
from pairlab.data.two_tables import NO_ANSWERS, Answers, pair_fields
from pairlab.io import (
    AS_FOUND,
    FieldKind,
    Reading,
    Records,
    as_text,
    read_matches,
    read_records_and_rows,
)
from pairlab.matching.candidates import labels_of
from pairlab.matching.comparisons import described
from pairlab.matching.contradictions import Contradictions, contradictions
from pairlab.matching.estimates import LEAST_CONFIDENCE
from pairlab.matching.grouping import STRICT, Grouping
from pairlab.matching.groups import components
from pairlab.matching.linear import MOST_PAIRS, VETO, Regression
from pairlab.matching.shortlists import Shortlist
from pairlab.matching.signals import CONFLICT, PAIRS, FieldSignals, closeness_of
from pairlab.matching.tables import read_answers
from pairlab.matching.variants import other_things

ADDED = ["group", "confidence"]


@dataclass(frozen=True, eq=False)
class Duplicates:
    """``table`` is the result. ``merges`` and ``splits`` list the ids of the groups in each."""

    table: pd.DataFrame
    shortlist: Shortlist
    merges: list[list[Any]]
    splits: list[list[Any]]


def find_duplicates(
    table: Any,
    matches: Any = None,
    previous: Any = None,
    answers: Any = None,
    id: str | None = None,
    reading: Reading = AS_FOUND,
    seed: int = 0,
) -> Duplicates:
    """:func:`pairlab.dedupe`, with all that it found. See :func:`read_answers` for ``answers``."""
    records, rows, places = read_records_and_rows(table, id, reading.charset)
    if _is_result(rows):  # An earlier one, to which rows may have been added.
        records, rows = _without(records, ADDED), rows.drop(columns=ADDED)
    if records.fields(FieldKind.IMAGE) == list(records.kinds):
        raise PairlabError(
            f"{records.name} has no text and no number, so `dedupe` has nothing to compare"
        )
    given = read_answers(answers, records, records)
    if matches is not None:
        given = given.before(read_matches(matches, records, records, reading))
    before = None if previous is None else _earlier_groups(previous, records, reading)

    groups, confidence, shortlist = group_records(records, given, seed)
    names, merges, splits = _names(groups, before or [None] * len(records))
    result = pd.DataFrame({"group": names, "confidence": confidence}, index=places)
    if len(rows) > len(records):  # A row that is no record is in no group.
        result = result.astype({"group": object}).reindex(range(len(rows)))
    sizes = np.bincount(groups)
    log.info(
        f"{count(int(sizes[sizes > 1].sum()), 'row')} of {len(records):,} have a duplicate, in "
        f"{count(int((sizes > 1).sum()), 'group')}. The confidences are estimates"
    )
    if before:
        for change, found in (("merge", merges), ("split", splits)):
            shown = listing([" + ".join(map(str, ids)) for ids in found])
            log.info(
                f"{count(len(found), change)} since the earlier result" + f": {shown}" * bool(found)
            )
    rows = rows.rename(columns={name: f"{name}_original" for name in ADDED})
    rows = rows.assign(**{name: result[name].to_numpy() for name in ADDED})
    return Duplicates(rows, shortlist, merges, splits)


def _is_result(rows: pd.DataFrame) -> bool:
    """Whether ``group`` and ``confidence`` are from ``dedupe``, and not the user's own columns."""
    if not set(ADDED) <= set(rows):
        return False
    groups, confidences = ([*filter(None, map(as_text, rows[name]))] for name in ADDED)
    return all(re.search(r"\d", name) for name in groups) and all(
        re.fullmatch(r"0([.,]\d+)?|1([.,]0+)?", cell) for cell in confidences
    )


def group_records(
    records: Records,
    given: Answers = NO_ANSWERS,
    seed: int = 0,
) -> tuple[np.ndarray, np.ndarray, Shortlist]:
    """Each record's group and confidence, and the pairs that were judged."""
    size, fields = len(records), pair_fields(records, records)
    given = replace(given, pairs=np.sort(given.pairs, axis=1))
    _refuse_contradictions(records, given)
    signals = FieldSignals(records, records, fields)
    log.info(f"Comparing {described(fields, signals.comparisons)}")

    # Equal rows are judged as one, but for those that a person has spoken of.
    first = signals.first_equal(0)
    first[given.pairs] = given.pairs
    ceilings = signals.ceilings(signals.usual_fields())
    is_copy = first != np.arange(size)
    near = np.sort(signals.neighbours_within(np.flatnonzero(~is_copy)), axis=1)
    keys = np.unique(np.r_[near, given.pairs] @ [size, 1])
    pairs = np.stack(np.divmod(keys, size), 1)
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    labels = labels_of(pairs, given.pairs, given.labels)
    groups, chance, features = np.arange(size), np.zeros(0), np.zeros((1, 0))
    if len(pairs):
        grouping, differences = _compared(signals, pairs, labels, ceilings)
        groups, chance = _without_look_alikes(grouping, differences, seed)
        features = grouping.features
        wrong = other_things(signals, pairs, np.flatnonzero(chance > LEAST_CONFIDENCE), labels)
        if wrong.size:
            log.info("Most close rows have different names. Only spellings of one name are joined")
            chance[wrong] = 0
            groups = grouping.groups_of(chance)
    together = groups[pairs[:, 0]] == groups[pairs[:, 1]]

    inside, outside = np.zeros((2, size))
    np.maximum.at(inside, pairs[together], chance[together, None])
    np.maximum.at(outside, pairs[~together], chance[~together, None])
    copies = np.flatnonzero(is_copy & (ceilings > LEAST_CONFIDENCE))
    groups[copies] = groups[first[copies]]
    inside[copies] = ceilings[copies]
    np.maximum.at(inside, first[copies], ceilings[copies])
    confidence = np.where(np.bincount(groups)[groups] > 1, inside, 1 - outside)
    shortlist = Shortlist(
        sources=records,
        targets=records,
        fields=fields,
        pairs=pairs,
        confidence=chance,
        accepted=together,
        threshold=LEAST_CONFIDENCE,
        answers=labels,
        random=labels_of(pairs, given.pairs, given.random) == 1,
        signals=lambda rows: features[:-1, rows].T.astype(np.float32),
    )
    return groups, confidence, shortlist


def _compared(
    signals: FieldSignals, pairs: np.ndarray, labels: np.ndarray, ceilings: np.ndarray
) -> tuple[Grouping, Contradictions]:
    """Only the regression's features are kept, which take half the memory of the signals."""
    names, sample = signals.signals, pairs[:: 1 + len(pairs) // MOST_PAIRS]
    known = contradictions(names, signals.values(np.r_[pairs[:1], pairs[labels == 1][:PAIRS]]))
    vetoes = [
        at
        for at, name in enumerate(known.names)
        if name == CONFLICT and known.found[at, 1:].sum() <= 0.05 * (labels == 1).sum()
    ]
    regression = Regression.over(names, signals.values(sample), vetoes)
    differences = np.empty((2, len(known.names), len(pairs)), np.float16)
    features = np.empty((len(regression.weights), len(pairs)), np.float16)
    closeness = np.empty(len(pairs))
    with progress("Comparing", len(pairs), unit="pair") as bar:
        for start in range(0, len(pairs), PAIRS):
            rows = slice(start, start + PAIRS)
            values = signals.values(pairs[rows])
            features[:, rows] = regression.features(names, values)
            differences[:, :, rows] = contradictions(names, values)[1:]
            closeness[rows] = closeness_of(names, values, signals.rests_on_numbers)
            bar.update(values.shape[1])
    grouping = Grouping(
        size=len(ceilings),
        pairs=pairs,
        labels=labels,
        regression=regression,
        features=features,
        closeness=closeness,
        ceilings=ceilings[pairs].min(1),
    )
    return grouping, Contradictions(known.names, *differences)


def _without_look_alikes(
    grouping: Grouping, differences: Contradictions, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The groups and the chances. If the groups are households or series, it starts again."""
    for _ in range(3):
        groups, chance = grouping.learn(seed)
        at = differences.among(np.flatnonzero(chance > LEAST_CONFIDENCE))
        if (
            at is None
            or (differences.found[at, grouping.labels == 1] == 1).sum()
            > 0.2 * (grouping.labels == 1).sum()
        ):
            break
        log.info(
            f"Rows that differ in {quote(differences.names[at].field or 'a number')} stay apart"
        )
        grouping.features[-1, differences.found[at] == 1] = VETO
        grouping = replace(grouping, least_level=min(grouping.level + 0.1, STRICT))
    return groups, chance


def _refuse_contradictions(records: Records, given: Answers) -> None:
    joined = components(given.pairs[given.labels == 1], len(records))[given.pairs]
    for i, j in given.pairs[(given.labels == 0) & (joined[:, 0] == joined[:, 1])][:1]:
        raise PairlabError(
            f"{quote(records.ids[i])} and {quote(records.ids[j])} are labelled 0, but the pairs "
            "labelled 1 put them in one group. Correct one of those labels"
        )


def _without(records: Records, names: list[str]) -> Records:
    kinds = {name: kind for name, kind in records.kinds.items() if name not in names}
    return replace(records, cells={name: records.cells[name] for name in kinds}, kinds=kinds)


def _earlier_groups(previous: Any, records: Records, reading: Reading) -> list[Any]:
    """Each record's group in an earlier result, or ``None``; and after those, its other groups.

    A record is found by its id. Where rows are only numbered, it is found by its content.
    """
    by_id = records.id_column is not None and records.id_column not in records.cells
    earlier, rows, places = read_records_and_rows(previous, None, reading.charset, like=records)
    if "group" not in rows:
        raise PairlabError(
            f"--previous takes a result of `dedupe`, and {earlier.name} has no column 'group'"
        )
    names: list[Any] = [as_text(c).removesuffix(".0") or None for c in rows["group"].iloc[places]]
    if all(name.isdecimal() and str(int(name)) == name for name in filter(None, names)):
        names = [name and int(name) for name in names]

    def keys(table: Records) -> Any:
        return table.ids if by_id else zip(*table.cells.values(), strict=True)

    known = dict(zip(keys(earlier), names, strict=True))
    return [known.get(key) for key in keys(records)] + list(set(names))


def _names(groups: np.ndarray, before: list[Any]) -> tuple[list[Any], list[Any], list[Any]]:
    """Each record's group id, the merges and the splits.

    An earlier id goes to the group with most of its records. No id is ever used for another group.
    """
    found = groups.tolist()
    shared = Counter(pair for pair in zip(found, before, strict=False) if pair[1] is not None)
    names: dict[int, Any] = {}
    came_from: dict[int, list[Any]] = {}
    went_to: dict[Any, list[int]] = {}
    taken = set()
    for (new, old), _ in shared.most_common():
        came_from.setdefault(new, []).append(old)
        went_to.setdefault(old, []).append(new)
        if new not in names and old not in taken:
            names[new] = old
            taken.add(old)
    earlier = {name for name in before if name is not None}
    last = max((int(name) for name in map(str, earlier) if name.isdecimal()), default=0)
    kind = str if any(isinstance(name, str) for name in earlier) else int
    for new in found:
        if new not in names:
            names[new] = kind(last := last + 1)
    merges = [olds for olds in came_from.values() if len(olds) > 1]
    splits = [[names[new] for new in news] for news in went_to.values() if len(news) > 1]
    return [names[new] for new in found], merges, splits
