"""A user's pairs or ontology as a :class:`PairData`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote
from pairlab.data.hierarchy import split_hierarchy
from pairlab.data.pairs import PairData, Split, from_splits
from pairlab.data.relation import Relation
from pairlab.data.splits import (
    LEAVES,
    SPLITS,
    TRAIN,
    held_out_sizes,
    latest_occurrences,
    split_pairs,
)
from pairlab.io.limits import within
from pairlab.io.names import Names
from pairlab.io.obo import read_obo
from pairlab.io.pairs import Pairs
from pairlab.io.table import key

FEWEST = 3  # One related pair for each split.


def from_table(table: Pairs, seed: int) -> tuple[PairData, Names, bool]:
    """The split pairs, their items, and whether held-out sources are unseen in training."""
    names, pairs = _numbered(table)
    size = len(names.names)
    labels = np.ones(len(pairs), int) if table.labels is None else table.labels
    kept = _clean(table, pairs, labels, size)
    pairs, related = pairs[kept], labels[kept] == 1
    log.info(f"Read {count(len(pairs), 'pair')} of {count(size, 'item')} from {table.name}")
    if related.sum() < FEWEST:
        found = count(int(related.sum()), "related pair")
        raise PairlabError(f"{table.name} has {found}; it needs {FEWEST}, and hundreds to learn")
    given = None if table.splits is None else table.splits[kept]
    splits, unseen = split_pairs(pairs, related, given, seed)
    everything = np.arange(size)
    hidden = pairs[related & (splits != TRAIN), 0] if unseen else []
    parts = []
    for number, name in enumerate(SPLITS):
        here = splits == number
        if not (here & related).any():
            raise PairlabError(f"{table.name}: no related pair is left for the {name} split")
        pool = everything if number else np.setdiff1d(everything, hidden)
        parts.append(Split(pairs[here & related], pool, unrelated=pairs[here & ~related]))
    return from_splits(parts, size, texts=names.names), names, unseen


def from_obo(path: Path, seed: int, by_id: bool) -> tuple[PairData, Names, bool, dict[str, int]]:
    """As :func:`from_table`, for ``is_a`` edges; and the row of each term's id."""
    if not path.is_file():
        raise PairlabError(f"Cannot read {path}: No such file")
    within("bytes in a table", path.stat().st_size, path)
    ontology = read_obo(path)
    terms, edges = ontology.terms, ontology.edges
    log.info(f"Read {count(len(edges), 'is_a pair')} of {count(len(terms), 'term')} from {path}")
    if len(edges) < FEWEST:
        raise PairlabError(f"{path} has {count(len(edges), 'is_a pair')}; it needs {FEWEST}")
    uses = Counter(map(key, terms.values()))
    texts = [text if uses[key(text)] == 1 else f"{text} ({id_})" for id_, text in terms.items()]
    ids = list(terms)
    names = Names(ids if by_id else texts, lambda row: f"{path}, term {ids[row]}")
    leaves = len({child for child, _ in edges} - {parent for _, parent in edges})
    units = leaves if leaves >= LEAVES else len(edges)
    val, test = held_out_sizes(units)
    split = "unseen" if leaves >= LEAVES else "edges"
    data = split_hierarchy(terms, edges, split, (val / units, test / units), seed)
    aliases = {} if by_id else {id_: row for row, id_ in enumerate(ids)}
    return replace(data, texts=names.names), names, split == "unseen", aliases


def _numbered(table: Pairs) -> tuple[Names, np.ndarray]:
    """Items in sorted order, so that the order of the rows changes nothing, and ``(n, 2)`` ids."""
    cells = [
        name for row in zip(table.sources.names, table.targets.names, strict=True) for name in row
    ]
    keys = list(map(key, cells))
    first = dict(zip(reversed(keys), reversed(range(len(keys))), strict=True))
    ids = {name: number for number, name in enumerate(sorted(first))}
    places = [first[name] for name in ids]
    names = Names([cells[place] for place in places], lambda row: table.at(places[row] // 2))
    return names, np.fromiter(map(ids.__getitem__, keys), np.int64, len(keys)).reshape(-1, 2)


def _clean(table: Pairs, pairs: np.ndarray, labels: np.ndarray, size: int) -> np.ndarray:
    """The rows to keep, sorted by pair. Of a repeated pair, the latest split keeps it."""

    def report(rows: np.ndarray, what: str) -> None:
        if len(rows):
            log.warning(f"{what} (first: {table.at(int(rows.min()))})")

    def shown(row: int) -> str:
        return f"{quote(table.sources.names[row])} → {quote(table.targets.names[row])}"

    own = pairs[:, 0] == pairs[:, 1]
    report(np.flatnonzero(own), f"Dropped {count(int(own.sum()), 'self-pair')}")
    splits = np.zeros(len(pairs), int) if table.splits is None else table.splits
    standing = latest_occurrences(pairs, splits)
    is_repeat = standing != np.arange(len(pairs))
    repeats = np.flatnonzero(is_repeat & ~own)
    if (clash := repeats[labels[repeats] != labels[standing[repeats]]]).size:
        a, b = sorted((int(clash[0]), int(standing[clash[0]])))
        raise PairlabError(
            f"{table.at(b)}: {shown(b)} has the label {labels[b]}, and {labels[a]} at {table.at(a)}"
        )
    report(repeats, f"Dropped {count(len(repeats), 'duplicate pair')}")
    leaks = repeats[splits[repeats] != splits[standing[repeats]]]
    report(leaks, f"Of those, {len(leaks):,} stood in two splits, and stay in the later one")
    kept = np.flatnonzero(~is_repeat & ~own)
    kept = kept[np.lexsort((pairs[kept, 1], pairs[kept, 0]))]
    related = kept[labels[kept] == 1]
    mutual = related[Relation.of(pairs[related], size).contains(*pairs[related].T[::-1])]
    both = count(len(mutual) // 2, "pair")
    report(mutual, f"Kept {both} given in both directions, as having no direction")
    return kept
