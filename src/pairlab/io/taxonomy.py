"""Any directed input as a :class:`Taxonomy`."""

import os
import re
from collections.abc import Container
from itertools import islice
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log, quote
from pairlab.io.cells import as_text, key, split
from pairlab.io.file import File, load
from pairlab.io.obo import obo_taxonomy
from pairlab.io.pairs import Pairs, pair_table, pairs_of
from pairlab.io.parent_table import parent_roles, parent_taxonomy
from pairlab.io.paths import entries, is_path_list, lists_its_parents, path_taxonomy
from pairlab.io.reading import AS_FOUND, Reading
from pairlab.io.table import Table
from pairlab.io.term_table import described, read_terms
from pairlab.io.terms import Taxonomy, TaxonomyKind, Terms

RDF_SUFFIXES = (".owl", ".rdf", ".rdfs", ".skos", ".ttl", ".n3", ".nt", ".jsonld", ".xml", ".ofn")
RDF_START = re.compile(r"<\?xml|<rdf:RDF|(?i:@?prefix\s+\S*:\s*<|@base\s+<)|<\S+> <\S+> .+\.$")
OBO_LINE = re.compile(r"\[Term\]\s*$|format-version:\s*1\.\d")


def read_taxonomy(
    data: Any,
    items: Any = None,
    separator: str | None = None,
    reading: Reading = AS_FOUND,
    *,
    by_id: bool = False,
) -> Taxonomy:
    """A file in any format of :class:`TaxonomyKind`, a DataFrame, or a list of pairs or of paths.

    ``items`` is a table that describes the terms, and ``separator`` splits a cell that lists
    several parents. ``by_id`` says that the terms will be looked up among vectors.
    """
    if separator == "":
        raise PairlabError("--separator is empty")
    if isinstance(data, str | os.PathLike):
        data = load(data, reading.charset)
    if taxonomy := _without_columns(data, reading):
        if separator:
            log.warning(f"{taxonomy.name}: ignored --separator, which is for tables")
    else:
        table, by_id = pair_table(data, reading), by_id or items is not None
        taxonomy = _with_columns(table, separator, reading) or _from_pairs(
            pairs_of(table, reading, by_id=by_id), separator
        )
    if items is None:
        return taxonomy
    if isinstance(items, str):
        items = load(items, reading.charset)
    return described(taxonomy, read_terms(items, reading.charset))


def read_hierarchy(
    data: Any, separator: str | None, reading: Reading, outside: Container[str]
) -> Taxonomy | None:
    """As :func:`read_taxonomy` for loaded ``data``, but ``None`` for a table of pairs.

    A table of terms may name parents that it does not list, if they are in ``outside``.
    """
    if taxonomy := _without_columns(data, reading):
        return taxonomy
    return _with_columns(pair_table(data, reading), separator, reading, outside)


def _without_columns(data: Any, reading: Reading) -> Taxonomy | None:
    """An ontology or a path list. ``None`` for anything else."""
    if isinstance(data, list | tuple) and all(isinstance(row, str) for row in data):
        rows = [(number - 1, text) for number, text in entries(data)]
        if any(">" in text for _, text in rows):
            return path_taxonomy(rows, "the list", lambda row: f"the list, row {row}")
    if not isinstance(data, File) or not data.is_text:
        return None
    top = [line[:100_000] for line in islice(data.lines(), 2000)]
    if data.suffix == ".obo" or any(map(OBO_LINE.match, top)):
        return obo_taxonomy(data)
    if _is_rdf(data, top):
        from pairlab.io.rdf import rdf_taxonomy  # rdflib is slow to import.

        return rdf_taxonomy(data.text(), data.name)
    if not (reading.source or reading.target) and not _is_json(top) and is_path_list(top):
        rows = list(entries(data.lines()))
        return path_taxonomy(rows, data.name, lambda line: f"{data.name}, line {line}")
    return None


def _is_json(top: list[str]) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*"', "".join(top[:10])) is not None


def _is_rdf(file: File, top: list[str]) -> bool:
    if file.suffix in RDF_SUFFIXES:
        return True
    if _is_json(top):
        start = "".join(top)
        return '"@' in start and re.search(r"/skos/core#|/rdf-schema#", start) is not None
    first = next((text for _, text in entries(top)), "")
    return RDF_START.match(first) is not None


def _with_columns(
    table: Table, separator: str | None, reading: Reading, outside: Container[str] = ()
) -> Taxonomy | None:
    """A table of terms and their parents, or of paths. ``None`` for a table of pairs."""
    if roles := parent_roles(table, reading):
        return parent_taxonomy(table, roles, separator, outside)
    if (column := _column_of_paths(table)) is not None:
        paths = table.names(column).names
        return path_taxonomy(list(zip(table.lines, paths, strict=True)), table.name, table.at)
    return None


def _column_of_paths(table: Table) -> int | None:
    """The only column of a sheet or a DataFrame, if it holds paths."""
    named = [column for column, heading in enumerate(table.header) if heading]
    if len(named) != 1 or table.delimiter:
        return None
    return named[0] if any(">" in as_text(row[named[0]]) for row in table.peek(2000)) else None


def _from_pairs(pairs: Pairs, separator: str | None) -> Taxonomy:
    """Terms are sorted, so that the order of the rows changes nothing."""
    sources, targets = pairs.sources.names, pairs.targets.names
    rows: list[int] = []
    cells: list[str] = []
    for row, (source, target) in enumerate(zip(sources, targets, strict=True)):
        parents = split(target, separator) if separator else [target]
        if not parents:
            raise PairlabError(f"{pairs.at(row)}: {quote(target)} names no parent")
        for parent in parents:
            rows.append(row)
            cells += source, parent
    _mention_other_readings(pairs, separator)

    first: dict[str, int] = {}
    for place, cell in enumerate(cells):
        first.setdefault(key(cell), place)
    numbers = {name: number for number, name in enumerate(sorted(first))}
    places = [first[name] for name in numbers]
    return Taxonomy(
        pairs.name,
        TaxonomyKind.PAIRS,
        Terms.named([cells[p] for p in places], lambda term: pairs.at(rows[places[term] // 2])),
        np.array([numbers[key(cell)] for cell in cells], np.int64).reshape(-1, 2),
        lambda edge: pairs.at(rows[edge]),
        labels=None if pairs.labels is None else pairs.labels[rows],
        splits=None if pairs.splits is None else pairs.splits[rows],
        columns=pairs.columns,
    )


def _mention_other_readings(pairs: Pairs, separator: str | None) -> None:
    """Two kinds of taxonomy pass for pairs, and would be learned as nonsense."""
    targets = pairs.targets.names
    if len(set(targets)) == len(targets) and lists_its_parents(targets):
        log.warning(
            f"{pairs.name}: read as pairs, though the targets are paths. To learn the paths' own "
            "hierarchy, give them one a line, as 'A > B' or 'id - A > B'"
        )
    if separator:
        return
    known = {*pairs.sources.names, *targets}
    for mark in "|;":
        for row, target in enumerate(targets):
            if mark in target and len(known.intersection(split(target, mark))) > 1:
                log.warning(
                    f"{pairs.at(row)}: read {quote(target)} as one name. If it lists several "
                    f"parents, pass --separator '{mark}'"
                )
                return
