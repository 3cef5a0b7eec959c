"""Match the records of two tables: a shortlist of pairs, a judge of each, and a threshold.

``read_tables`` and ``encode`` prepare a user's files. ``fit`` gives a ``Matcher``, ``evaluate``
measures one, and ``match`` and ``explain`` use it.
"""

from pairlab.matching.evaluation import Evaluation, evaluate, evaluate_file
from pairlab.matching.explanation import MatchExplanation, explain
from pairlab.matching.match import match
from pairlab.matching.matcher import Matcher
from pairlab.matching.tables import checked_parts, encode, read_tables
from pairlab.matching.training import fit

__all__ = [
    "Evaluation",
    "MatchExplanation",
    "Matcher",
    "checked_parts",
    "encode",
    "evaluate",
    "evaluate_file",
    "explain",
    "fit",
    "match",
    "read_tables",
]
