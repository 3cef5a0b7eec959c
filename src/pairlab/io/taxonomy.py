"""Any directed input as a :class:`Taxonomy`."""

import os
import re
from collections.abc import Container
from dataclasses import replace
from itertools import islice, product
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log, quote
from pairlab.io.cells import key, split
from pairlab.io.columns import columns_of, determines
from pairlab.io.file import File, load
from pairlab.io.headings import mentions, usual_ends
from pairlab.io.levels import level_roles, level_taxonomy
from pairlab.io.obo import obo_taxonomy
from pairlab.io.outlines import read_outline
from pairlab.io.pairs import Pairs, pair_table, pairs_of
from pairlab.io.parent_table import code_roles, code_taxonomy, parent_roles, parent_taxonomy
from pairlab.io.paths import (
    entries,
    is_path_list,
    parent_path_roles,
    path_roles,
    path_table_taxonomy,
    path_taxonomy,
)
from pairlab.io.reading import AS_FOUND, Columns, Reading
from pairlab.io.table import Table
from pairlab.io.term_table import described, read_terms, term_roles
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
        table = taxonomy_table(data, reading)
        taxonomy = _from_table(table, separator, reading, by_id or items is not None)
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
    return _with_columns(taxonomy_table(data, reading), separator, reading, False, outside)


def taxonomy_table(data: Any, reading: Reading) -> Table:
    """The table of loaded ``data``, which may also be an outline in plain lines."""
    is_plain = isinstance(data, File) and data.is_text and not (reading.source or reading.target)
    if is_plain and (grid := read_outline(data, _top(data))):
        return Table(data, (), grid=grid)
    return pair_table(data, reading)


def _top(file: File) -> list[str]:
    return [line[:100_000] for line in islice(file.lines(), 2000)]


def _without_columns(data: Any, reading: Reading) -> Taxonomy | None:
    """An ontology or a path list. ``None`` for anything else."""
    if isinstance(data, list | tuple) and all(isinstance(row, str) for row in data):
        rows = [(number - 1, text) for number, text in entries(data)]
        if any(">" in text for _, text in rows):
            return path_taxonomy(rows, "the list", lambda row: f"the list, row {row}")
    if not isinstance(data, File) or not data.is_text:
        return None
    top = _top(data)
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


def _from_table(table: Table, separator: str | None, reading: Reading, by_id: bool) -> Taxonomy:
    """A table of any shape. Its ``columns`` tell which."""
    if taxonomy := _with_columns(table, separator, reading, by_id):
        return taxonomy
    if not (reading.source or reading.target) and _lists_terms(table, by_id or table.is_list):
        raise PairlabError(
            f"{table.name} lists terms, but neither a column nor their codes give their parents. "
            "Add a column 'parent'. If its rows are pairs, pass --source and --target"
        )
    taxonomy = _from_pairs(pairs_of(table, reading, by_id=by_id), separator)
    return taxonomy if by_id else _with_names(taxonomy, table)


def _with_columns(
    table: Table, separator: str | None, reading: Reading, by_id: bool, outside: Container[str] = ()
) -> Taxonomy | None:
    """``None`` for a table of pairs."""
    is_labelled = reading.label not in (None, "none") or reading.positive is not None
    if is_labelled or table.is_list or (table.has("source") and table.has("target")):
        return None
    columns = columns_of(table, whole=True)
    if roles := parent_roles(table, columns, reading, by_id):
        if by_path := parent_path_roles(table, roles):
            return path_table_taxonomy(table, by_path)
        return parent_taxonomy(table, roles, separator or table.separator, outside)
    if reading.source or reading.target or table.has("split"):
        return None
    if roles := path_roles(table, columns):
        return path_table_taxonomy(table, roles)
    if found := code_roles(table, columns):
        return code_taxonomy(table, *found)
    if not table.has("label") and (roles := level_roles(table, columns)):
        return level_taxonomy(table, roles)
    return None


def _lists_terms(table: Table, by_id: bool) -> bool:
    """Whether each row only gives an id or a code its own name."""
    own, columns = term_roles(table.header), [c for c in columns_of(table) if c.name]
    codes = [[c.index] for c in columns[:1] if c.is_keys and c.distinct and not by_id]
    id_ = own.get("id") or (codes and len(columns) == 2 and columns[1].is_names and codes[0])
    if not id_ or usual_ends(table.header) or len(columns) not in (2, max(2, len(own))):
        return False
    names = table.texts(next(c.index for c in columns if [c.index] != id_))
    return 2 * len(set(names)) > len(names) and set(names).isdisjoint(table.texts(id_[0]))


def _with_names(taxonomy: Taxonomy, table: Table) -> Taxonomy:
    """Pairs of codes take their names from the columns of words beside them."""
    used = [table.chosen(name) for names in taxonomy.columns.values() for name in names]
    columns = columns_of(table, whole=True)
    free = [c for c in columns if c.name and c.index not in used and not c.is_remark]
    free = [column for column in free if column.is_text and not column.is_keys]
    free.sort(key=lambda column: not mentions(column.name, "name"))
    names: dict[str, str] = {}
    roles: Columns = {}
    for at, role, other in zip(used, ("name", "parent name"), ("target", "source"), strict=False):
        end = columns[at]
        for column in free if free and end.is_keys else ():
            is_varied = 3 * len(set(column.texts)) > len(set(end.texts))
            if is_varied and determines(end, column) and not mentions(column.name, other):
                rows = zip(table.texts(at), table.texts(column.index), strict=True)
                names = {key(code): name for code, name in rows if name} | names
                roles[role] = [column.name]
                free.remove(column)
                break
    if not names:
        return taxonomy
    found = [names.get(key(id_), id_) for id_ in taxonomy.terms.keys]
    terms = replace(taxonomy.terms, names=found, has_ids=True)
    return replace(taxonomy, terms=terms, columns=taxonomy.columns | roles)


def _from_pairs(pairs: Pairs, separator: str | None) -> Taxonomy:
    """Terms are sorted, so that the order of the rows changes nothing."""
    sources, targets = pairs.sources.names, pairs.targets.names
    rows: list[int] = []
    cells: list[str] = []
    has_lists = mentions(pairs.columns["source"][0], "several")
    for row, (source, target) in enumerate(zip(sources, targets, strict=True)):
        children = split(source, separator) if separator and has_lists else [source]
        parents = split(target, separator) if separator else [target]
        if not parents:
            raise PairlabError(f"{pairs.at(row)}: {quote(target)} names no parent")
        for edge in product(children, parents):
            rows.append(row)
            cells += edge
    if not separator:
        _check_lists(pairs, sources if has_lists else targets, refuse=has_lists)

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


def _check_lists(pairs: Pairs, cells: list[str], refuse: bool) -> None:
    """A cell that lists several terms passes for one name."""
    known = {*pairs.sources.names, *pairs.targets.names}
    for mark, (row, cell) in product("|;", enumerate(cells)):
        if mark in cell and len(known.intersection(split(cell, mark))) > (0 if refuse else 1):
            advice = f"If it lists several, pass --separator '{mark}'"
            if refuse:
                raise PairlabError(f"{pairs.at(row)}: {quote(cell)} may be one name. {advice}")
            log.warning(f"{pairs.at(row)}: read {quote(cell)} as one name. {advice}")
            return
