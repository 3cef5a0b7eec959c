"""The rows of a review for a taxonomy: new terms with their best parents, or its own edges."""

from typing import Any

import numpy as np
import pandas as pd

from pairlab import placing
from pairlab.io import Reading, key, read_terms
from pairlab.placing import Placer
from pairlab.reviewing.choosing import AT_RANDOM, DOUBTFUL, at_random, most_doubtful, unlike

PARENTS = 3  # The most that are shown of a doubtful term.
UNLIKELY = 0.03  # A further parent with less confidence is not worth a row.
COLUMNS = ["source", "target", "label", "confidence", "source_name", "target_path"]


def review_terms(
    placer: Placer, new: Any, count: int, precision: float, vectors: Any, reading: Reading
) -> pd.DataFrame:
    """Doubtful ``new`` terms, each with its best parents, and accepted ones drawn at random."""
    terms = read_terms(new, reading.charset)
    found = placing.propose(placer, terms, precision, vectors, reading)
    is_open = ~found.approved.any(1) & (found.parents[:, 0] >= 0)
    is_open &= ~pd.Series(map(key, terms.keys)).duplicated().to_numpy()
    drawn = at_random(np.flatnonzero(is_open & found.accepted[:, 0]), count, len(placer.answers))
    is_open[drawn] = False
    first = found.confidence[:, 0]
    pool = most_doubtful(np.flatnonzero(is_open), first, count)
    doubtful = pool[unlike(first[pool], found.entries.vectors[pool], count)]
    is_shown = found.confidence[doubtful, :PARENTS] >= UNLIKELY
    is_shown[:, 0] = True
    rows, slots = (part[: count - len(drawn)] for part in np.nonzero(is_shown))
    query, slot = np.r_[doubtful[rows], drawn], np.r_[slots, np.zeros(len(drawn), int)]
    table = _table(placer, [terms.keys[row] for row in query], found.parents[query, slot])
    words = found.entries.words
    table["confidence"] = found.confidence[query, slot]
    table["source_name"] = [words[row].name if words else terms.names[row] for row in query]
    if words and any(words[row].description for row in query):
        table["description"] = [words[row].description for row in query]
    if words and any(words[row].synonyms for row in query):
        table["synonyms"] = ["|".join(words[row].synonyms) for row in query]
    chosen = [DOUBTFUL] * len(rows) + [AT_RANDOM] * len(drawn)
    return _tidy(table.assign(accepted=found.accepted[query, slot].astype(int), chosen=chosen))


def review_edges(placer: Placer, count: int) -> pd.DataFrame:
    """The most doubtful edges, each with any likelier parent, and edges drawn at random."""
    row_of = {name: row for row, name in enumerate(placer.keys)}
    answered = {(placer.keys[x], placer.keys[y]) for x, y, _ in placer.answers}
    edges = [e for e in placing.audit(placer).itertuples() if (e.source, e.target) not in answered]
    drawn = at_random(np.arange(len(edges)), count, len(answered)).tolist()
    random = {(e.source, e.target): (e.confidence, 1, AT_RANDOM) for e in (edges[i] for i in drawn)}
    doubtful: dict[tuple[str, str], tuple[float, int, str]] = {}
    for edge in edges:
        if (edge.source, edge.target) not in random:
            doubtful[edge.source, edge.target] = edge.confidence, 1, DOUBTFUL
            if edge.suggested:
                doubtful[edge.source, edge.suggested] = edge.suggested_confidence, 0, DOUBTFUL
    rows = dict(list(doubtful.items())[: count - len(random)]) | random
    sources, targets = [x for x, _ in rows], np.array([row_of[y] for _, y in rows], int)
    table = _table(placer, sources, targets)
    table["source_name"] = [placer.names[row_of[source]] for source in sources]
    details = pd.DataFrame(rows.values(), columns=["confidence", "accepted", "chosen"])
    return _tidy(table.assign(**details))


def _table(placer: Placer, sources: list[str], targets: np.ndarray) -> pd.DataFrame:
    table = {
        "source": sources,
        "target": [placer.keys[target] for target in targets],
        "label": "",
        "target_path": [_path(placer, target) for target in targets],
    }
    return pd.DataFrame(table, columns=COLUMNS)


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    """Terms without ids need no second column for their names."""
    is_repeat = (table["source"] == table["source_name"]).all()
    return table.drop(columns="source_name") if is_repeat else table


def _path(placer: Placer, term: int) -> str:
    """From a root down to ``term``, by the shortest way."""
    graph, path = placer.signals.graph.acyclic, [term]
    while len(parents := graph.parents[[path[0]]].indices):
        path.insert(0, parents[graph.depth[parents].argmin()])
    return " > ".join(placer.names[step] for step in path)
