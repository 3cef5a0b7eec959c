"""``pairlab.dedupe``."""

import os
from functools import partial
from typing import Any

import pandas as pd

from pairlab import matching, reviewing
from pairlab.common.arguments import check_count
from pairlab.common.messages import log
from pairlab.common.wording import called_from
from pairlab.io import Reading


@called_from("python")
def dedupe(
    table: Any,
    *,
    matches: Any = None,
    previous: Any = None,
    reviewed: Any = None,
    review: str | os.PathLike[str] | None = None,
    count: int = 50,
    id: str | None = None,
    seed: int = 0,
    source: str | None = None,
    target: str | None = None,
    label: str | None = None,
    positive: Any = None,
    charset: str | None = None,
) -> pd.DataFrame:
    """The rows of ``table``, a path or a DataFrame, with the columns ``group`` and ``confidence``.

    Rows of one ``group`` are duplicates. ``confidence`` estimates the chance that a row belongs in
    its group, or that a lone row has no duplicate. ``matches`` lists pairs of ids that are the
    same, or with the ``label`` 0 that are not. ``previous`` is an earlier result, whose group ids
    are kept. ``review`` names a file to which ``count`` pairs are written for a person to answer.
    ``reviewed`` is such a review with its answers, or a list of them.
    """
    check_count(count)
    reviewing.check_review_path(review)
    reading = Reading(source, target, label, positive=positive, charset=charset)
    answers = reviewing.read_answers(reviewed, charset, ordered=False)
    traced = partial(reviewing.traced, answers)
    found = matching.find_duplicates(table, matches, previous, traced, id, reading, seed)
    for line in reviewing.summary(answers):
        log.info(line)
    if review is not None:
        reviewing.write_review(reviewing.review_records(found.shortlist, count), review)
    return found.table
