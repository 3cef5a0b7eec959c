"""Users' files, in and out. The rest of pairlab uses only the names that stand here."""

from pairlab.io.additions import NewTerm
from pairlab.io.cells import Names, as_text, key, with_zeros
from pairlab.io.file import load
from pairlab.io.labelled import Labelled, read_all_labelled, read_labelled
from pairlab.io.limits import LIMITS, within
from pairlab.io.matches import Matches, find_records, read_matches, read_record_pairs
from pairlab.io.names import as_file, read_names
from pairlab.io.numbers import amounts
from pairlab.io.obo import read_obo
from pairlab.io.output import check_output, write_table
from pairlab.io.pairs import Pairs, pair_table, pairs_of, read_pairs
from pairlab.io.reading import AS_FOUND, Columns, Reading, describe_columns
from pairlab.io.records import FieldKind, Records, id_columns, read_records, read_records_and_rows
from pairlab.io.table import Table
from pairlab.io.taxonomy import read_hierarchy, read_taxonomy
from pairlab.io.term_table import read_terms
from pairlab.io.terms import Taxonomy, TaxonomyKind, Terms, prefixes_of, stray_id
from pairlab.io.vectors import Vectors, read_vectors
from pairlab.io.write_back import Written, write_taxonomy

__all__ = [
    "AS_FOUND",
    "LIMITS",
    "Columns",
    "FieldKind",
    "Labelled",
    "Matches",
    "Names",
    "NewTerm",
    "Pairs",
    "Reading",
    "Records",
    "Table",
    "Taxonomy",
    "TaxonomyKind",
    "Terms",
    "Vectors",
    "Written",
    "amounts",
    "as_file",
    "as_text",
    "check_output",
    "describe_columns",
    "find_records",
    "id_columns",
    "key",
    "load",
    "pair_table",
    "pairs_of",
    "prefixes_of",
    "read_all_labelled",
    "read_hierarchy",
    "read_labelled",
    "read_matches",
    "read_names",
    "read_obo",
    "read_pairs",
    "read_record_pairs",
    "read_records",
    "read_records_and_rows",
    "read_taxonomy",
    "read_terms",
    "read_vectors",
    "stray_id",
    "with_zeros",
    "within",
    "write_table",
    "write_taxonomy",
]
