"""A person's answers as terms and edges of a taxonomy."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote, suggestion
from pairlab.io import Taxonomy, key, with_zeros
from pairlab.reviewing.answers import contradiction


def with_answers(taxonomy: Taxonomy, answers: pd.DataFrame) -> tuple[Taxonomy, np.ndarray]:
    """The taxonomy with the reviewed terms, less the pairs on which an answer overrules it.

    Also returns the answers, as ``(n, 3)`` rows of a source, a target and a label.
    """
    if answers.empty:
        return taxonomy, np.empty((0, 3), int)
    ids = {end: with_zeros(answers[end], taxonomy.terms.keys) for end in ("source", "target")}
    rows = list(answers.assign(**ids).itertuples())
    taxonomy, sources = _with_terms(_with_written_ids(taxonomy, rows), rows)
    index = _index(taxonomy)
    found: dict[tuple[int, int], Any] = {}
    for source, row in zip(sources, rows, strict=True):
        if (target := index.get(key(row.target))) is None:
            near = suggestion(row.target, taxonomy.terms.keys[:20_000])
            raise PairlabError(f"{row.place}: the taxonomy has no term {quote(row.target)}.{near}")
        if source == target and not row.label:
            continue
        if source == target:
            raise PairlabError(f"{row.place}: {quote(row.source)} cannot be its own parent")
        reverse = found.get((target, source))
        if row.label and reverse and reverse.label:
            raise contradiction(reverse, row)
        if found.setdefault((source, target), row).label != row.label:
            raise contradiction(found[source, target], row)

    labels = np.ones(len(taxonomy.edges), int) if taxonomy.labels is None else taxonomy.labels
    said = zip(map(tuple, taxonomy.edges.tolist()), labels, strict=True)
    kept = np.flatnonzero([pair not in found or found[pair].label == label for pair, label in said])
    overruled = replace(
        taxonomy,
        edges=taxonomy.edges[kept],
        at=lambda edge: taxonomy.at(int(kept[edge])),
        labels=None if taxonomy.labels is None else taxonomy.labels[kept],
        splits=None if taxonomy.splits is None else taxonomy.splits[kept],
    )
    answered = [(*pair, row.label) for pair, row in found.items()]
    return overruled, np.array(answered, int).reshape(-1, 3)


def _index(taxonomy: Taxonomy) -> dict[str, int]:
    """The row of each id and alias, and of each name that no other term has."""
    terms, uses = taxonomy.terms, Counter(map(key, taxonomy.terms.names))
    index = {key(name): row for row, name in enumerate(terms.names) if uses[key(name)] == 1}
    index |= {key(alias): row for alias, row in taxonomy.aliases.items()}
    return index | {key(id_): row for row, id_ in enumerate(terms.keys)}


def _with_written_ids(taxonomy: Taxonomy, rows: list[Any]) -> Taxonomy:
    """An approved term may stand in the taxonomy by now, under an id or a path of the file's."""
    index, names = _index(taxonomy), taxonomy.terms.names
    children = {(key(names[child]), parent): child for child, parent in taxonomy.edges.tolist()}
    aliases = dict(taxonomy.aliases)
    for row in rows:
        term = children.get((key(row.source_name or row.source), index.get(key(row.target), -1)))
        if row.label and term is not None and key(row.source) not in index:
            aliases[row.source] = term
    return replace(taxonomy, aliases=aliases)


def _with_terms(taxonomy: Taxonomy, rows: list[Any]) -> tuple[Taxonomy, list[int]]:
    """The taxonomy with each source that it lacks, and the term of each row's source."""
    terms, index, sources = taxonomy.terms, _index(taxonomy), []
    keys, names, new = list(terms.keys), list(terms.names), []
    for row in rows:
        id_, name = row.source, row.source_name or row.source
        term = index.get(key(id_))
        if term is not None and name != id_ and key(names[term]).casefold() != key(name).casefold():
            id_ = name  # The id that came with the new term is another term's here.
        if key(id_) not in index:
            index[key(id_)] = len(keys)
            keys.append(id_)
            names.append(name)
            new.append(row)
        sources.append(index[key(id_)])
    more = replace(
        terms,
        keys=keys,
        names=names,
        descriptions=[*terms.descriptions, *(row.description for row in new)],
        synonyms=[*terms.synonyms, *(tuple(filter(None, r.synonyms.split("|"))) for r in new)],
        at=lambda term: terms.at(term) if term < len(terms) else new[term - len(terms)].place,
    )
    return replace(taxonomy, terms=more), sources
