"""``place --into``: the taxonomy with its accepted and approved new terms."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pairlab.common.arguments import check_not_an_input
from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io import (
    NewTerm,
    Reading,
    Taxonomy,
    key,
    read_taxonomy,
    read_terms,
    write_taxonomy,
)
from pairlab.placing.place import propose
from pairlab.placing.placer import Placer


def place_into(
    placer: Placer,
    new: Any,
    into: Any,
    out: str | os.PathLike[str] | None,
    precision: float,
    vectors: Any,
    separator: str | None,
    reading: Reading,
) -> Any:
    """See :meth:`pairlab.Model.place`."""
    check_not_an_input(out, new)
    terms = read_terms(new, reading.charset)
    by_id = placer.keys != placer.names or not placer.items.encoder
    taxonomy, reading = _read_as_fitted(placer, into, separator, reading, by_id)
    by_id &= taxonomy.terms.names == taxonomy.terms.keys  # Else the file names its terms itself.
    there = {key(name).casefold() for name in taxonomy.terms.names}
    found = propose(placer, terms, precision, vectors, reading)
    _check_parents(placer, found.parents[found.accepted], taxonomy)
    added, namesakes = [], []
    for row in np.flatnonzero(found.accepted.any(1)).tolist():
        id_, name = terms.keys[row], terms.names[row]
        # It may be that very term, so only a person may give the taxonomy a second of that name.
        if not found.approved[row].any() and there & {key(name).casefold(), key(id_).casefold()}:
            namesakes.append(name)
            continue
        parents = [placer.keys[parent] for parent in found.parents[row, found.accepted[row]]]
        own_id = id_ if terms.has_ids and id_ != name else ""
        cells = {heading: column[row] for heading, column in terms.others.items()}
        added.append(
            NewTerm(name, parents, own_id, terms.descriptions[row], terms.synonyms[row], cells)
        )
    path = None if out is None else Path(out)
    written = write_taxonomy(into, added, path, separator, reading, by_id=by_id)

    log.info(f"Added {count(written.terms, 'term')} and {count(written.edges, 'edge')}")
    if namesakes:
        log.warning(f"Left out {listing(namesakes, 4)}, which {taxonomy.name} has already")
    if left := int((~found.accepted.any(1)).sum()):
        log.warning(f"Left out {count(left, 'term')} with no accepted parent. See `pairlab review`")
    edges = {(taxonomy.terms.keys[x], taxonomy.terms.keys[y]) for x, y in taxonomy.edges.tolist()}
    wrong = [(placer.keys[x], placer.keys[y]) for x, y, label in placer.answers if not label]
    if kept := [f"{x} → {y}" for x, y in wrong if (x, y) in edges]:
        log.warning(f"Nothing is removed, so {listing(kept, 4)} stays though a reviewer said no")
    return written.data


def _check_parents(placer: Placer, parents: np.ndarray, taxonomy: Taxonomy) -> None:
    """Another export of a taxonomy may use the same ids for other terms."""
    names = dict(zip(taxonomy.terms.keys, taxonomy.terms.names, strict=True))
    for parent in np.unique(parents):
        id_, name = placer.keys[parent], placer.names[parent]
        there = names.get(id_, id_)
        if id_ not in (name, there) and key(there).casefold() != key(name).casefold():
            raise PairlabError(
                f"{quote(id_)} is {quote(there)} in {taxonomy.name}, and {quote(name)} in the "
                "model. Fit the model on that taxonomy"
            )


def _read_as_fitted(
    placer: Placer, into: Any, separator: str | None, reading: Reading, by_id: bool
) -> tuple[Taxonomy, Reading]:
    """A table that has the columns of the training file is read by them, as ``fit`` read that."""
    ends = [*placer.items.columns.get("source", []), *placer.items.columns.get("target", [])]
    if len(ends) == 2:
        fitted = replace(reading, source=ends[0], target=ends[1])
        with suppress(PairlabError):
            return read_taxonomy(into, None, separator, fitted, by_id=by_id), fitted
    return read_taxonomy(into, None, separator, reading, by_id=by_id), reading
