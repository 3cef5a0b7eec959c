"""From suggestions to decisions: choose pairs for a person, and take the answers back."""

from pairlab.reviewing.answers import read_answers, summary
from pairlab.reviewing.records import choose_pairs, review_records
from pairlab.reviewing.taxonomy import with_answers
from pairlab.reviewing.terms import review_edges, review_terms
from pairlab.reviewing.tracing import traced
from pairlab.reviewing.workbook import check_review_path, write_review

__all__ = [
    "check_review_path",
    "choose_pairs",
    "read_answers",
    "review_edges",
    "review_records",
    "review_terms",
    "summary",
    "traced",
    "with_answers",
    "write_review",
]
