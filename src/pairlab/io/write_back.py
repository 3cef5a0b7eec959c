"""Write a taxonomy again with new terms, in the form that it came in."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log, quote
from pairlab.io.additions import Extended, NewTerm
from pairlab.io.cells import key
from pairlab.io.edits import edited_frame, edited_table, has_formulas, raw_lines, with_lines
from pairlab.io.file import File, load, save, suffix_of
from pairlab.io.new_rows import new_rows, path_lines
from pairlab.io.new_stanzas import new_obo_lines
from pairlab.io.output import write_table
from pairlab.io.paths import entries
from pairlab.io.reading import AS_FOUND, Reading, quiet
from pairlab.io.taxonomy import read_taxonomy, taxonomy_table
from pairlab.io.terms import Taxonomy, TaxonomyKind


class Written(NamedTuple):
    """Each given term's key, the numbers of new terms and edges, and a DataFrame's copy."""

    keys: list[str]
    terms: int
    edges: int
    data: Any = None


def write_taxonomy(
    data: Any,
    terms: Sequence[NewTerm],
    out: Path | None = None,
    separator: str | None = None,
    reading: Reading = AS_FOUND,
    *,
    by_id: bool = False,
) -> Written:
    """Add the terms and edges that a taxonomy lacks. A file's result goes to ``out``.

    The other arguments are those of :func:`read_taxonomy`, which must find exactly the old and the
    new edges in the result. Otherwise nothing is written.
    """
    if isinstance(data, str | os.PathLike):
        _check_out(data := load(data, reading.charset), out)
    elif out and not hasattr(data, "itertuples"):
        raise PairlabError("--out needs a taxonomy from a file or a DataFrame. A list is returned")
    with quiet(log):
        taxonomy = read_taxonomy(data, None, separator, reading, by_id=by_id)
    if taxonomy.kind is TaxonomyKind.RDF:
        from pairlab.io.new_triples import NewTriples  # rdflib is slow to import.

        triples = NewTriples(data, taxonomy)
        extended = Extended(taxonomy, by_id, triples.taken)
        keys = extended.add_all([triples.with_iri(term, terms) for term in terms])
        result: Any = triples.added(extended) if extended.additions else data.data
    else:
        extended = Extended(taxonomy, by_id)
        keys = extended.add_all(terms)
        result = _edited(data, extended, separator, reading)
    again = result
    if isinstance(data, File):
        again = replace(data, data=result, charset=data.encoding if data.is_text else None)
    with quiet(log):
        _check(extended, lambda: read_taxonomy(again, None, separator, reading, by_id=by_id))
    if isinstance(data, File) and out:
        save(result, out, data.suffix)
    elif out:
        write_table(result, out)
    added = extended.additions.values()
    if by_id and added:
        log.warning("Before the next fit, add the new terms to --items or --vectors too")
    counts = sum(a.is_new for a in added), sum(len(a.parents) for a in added)
    return Written(keys, *counts, None if isinstance(data, File) else result)


def _check_out(file: File, out: Path | None) -> None:
    if out is None or out.is_dir():
        raise PairlabError(f"--out must name the file for the extended copy of {file.name}")
    if out.exists() and file.path.exists() and out.samefile(file.path):
        raise PairlabError(f"--out is {out}, the taxonomy itself, which is never changed")
    if file.suffix and suffix_of(out.name) not in (file.suffix, ""):
        raise PairlabError(
            f"--out is {out}. It gets the form of {file.name}, so end it in {file.suffix}"
        )


def _edited(data: Any, extended: Extended, separator: str | None, reading: Reading) -> Any:
    """A file's new content, or a DataFrame's or a list's copy."""
    taxonomy, is_file = extended.taxonomy, isinstance(data, File)
    if taxonomy.kind is TaxonomyKind.OBO:
        lines = raw_lines(data)
        return with_lines(data, lines, new_obo_lines(extended, lines))
    if taxonomy.kind is TaxonomyKind.PATHS and not taxonomy.columns:
        new = path_lines(extended, [text for _, text in entries(data.lines() if is_file else data)])
        if not is_file:
            return [line for at, old in enumerate(data) for line in (old, *new.get(at, ()))]
        if data.suffix == ".csv":  # A spreadsheet would part a line at its commas.
            new = {at: [_csv_cell(line) for line in lines] for at, lines in new.items()}
        return with_lines(data, raw_lines(data), new)
    with quiet(log):
        table = taxonomy_table(data, reading)
        table.cells(0)
    at_end = bool(table.sheet) and has_formulas(data)
    rows = new_rows(table, extended, separator or table.separator, at_end)
    if is_file:
        return edited_table(data, table, rows) if extended.additions else data.data
    if table.is_list:
        return [*data, *((row[0], row[1]) for added in rows.rows.values() for row in added)]
    return edited_frame(data, table, rows)


def _csv_cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text


def _check(extended: Extended, read: Callable[[], Taxonomy]) -> None:
    """Refuse a result that would be read as another taxonomy than was meant."""
    name = extended.taxonomy.name
    try:
        found = read()
    except PairlabError as error:
        raise PairlabError(
            f"The new terms do not fit the form of {name}. With them: {error}"
        ) from None
    edges = {(key(child), key(parent)) for child, parent in found.related()}
    meant = {(key(id_), key(up)) for id_, parents in extended.parents.items() for up in parents}
    new = {key(id_) for id_ in extended.additions}
    for child, parent in sorted(meant - edges, key=lambda edge: (edge[0] not in new, edge))[:1]:
        advice = "Its name may hold a mark that means something there"
        if found.kind is TaxonomyKind.CODES:
            advice = "A term has one parent there, and a code must spell it, or its row follow it"
        raise PairlabError(
            f"In the form of {name}, {quote(child)} would not be read as a child of "
            f"{quote(parent)}. {advice}"
        )
    for child, parent in sorted(edges - meant)[:1]:
        raise PairlabError(
            f"With the new terms, {name} would also put {quote(child)} under {quote(parent)}. "
            "Choose other ids"
        )
