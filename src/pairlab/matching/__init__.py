"""Match the records of two tables, or of one: a shortlist of pairs, and a judge of each.

``read_tables`` and ``with_encoders`` prepare a user's files. ``fit`` gives a ``Matcher``,
``evaluate`` measures one, and ``match`` and ``explain`` use it. ``find_duplicates`` needs no
model.
"""

from pairlab.matching.duplicates import Duplicates, find_duplicates
from pairlab.matching.encoding import Extras, with_best_image_encoder, with_encoders
from pairlab.matching.evaluation import Evaluation, estimated_quality, evaluate, evaluate_file
from pairlab.matching.explanation import MatchExplanation, explain
from pairlab.matching.match import match, rank, score, shortlist
from pairlab.matching.matcher import Matcher
from pairlab.matching.shortlists import Shortlist
from pairlab.matching.tables import checked_parts, read_tables
from pairlab.matching.training import fit

__all__ = [
    "Duplicates",
    "Evaluation",
    "Extras",
    "MatchExplanation",
    "Matcher",
    "Shortlist",
    "checked_parts",
    "estimated_quality",
    "evaluate",
    "evaluate_file",
    "explain",
    "find_duplicates",
    "fit",
    "match",
    "rank",
    "read_tables",
    "score",
    "shortlist",
    "with_best_image_encoder",
    "with_encoders",
]
