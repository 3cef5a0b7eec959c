"""SemEval-2016 Task 13's three English taxonomies, split as in BoxTaxo and QuanTaxo."""

import json

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import read_text
from pairlab.data.readers.sources import SOURCES
from pairlab.data.taxonomy import TaxonomyData, with_new_terms

SOURCE = SOURCES["texeval"]
SUBJECTS = ("environment", "science", "food")
VALIDATION = 0.15  # The share of the training leaves that stands in for a validation part.


def read(subject: str) -> TaxonomyData:
    """The published test terms, to be placed among all the published training terms."""
    if subject not in SUBJECTS:
        raise PairlabError(f"data.subject is '{subject}'; choose from {', '.join(SUBJECTS)}")
    with SOURCE.open() as paths:
        files = {name: read_text(path) for name, path in zip(SOURCE.files, paths, strict=True)}
        definitions = json.loads(files["dic.json"])
        rows = [line.split("\t") for line in files[f"{subject}_train.taxo"].splitlines()]
        queries, answers = (files[f"{subject}_eval.{end}"].splitlines() for end in ("terms", "gt"))
        names = sorted({name for row in rows for name in row} | set(queries))
        ids = {name: number for number, name in enumerate(names)}
        known = np.unique([(ids[child], ids[parent]) for parent, child in rows], axis=0)
        test = np.array([(ids[q], ids[a]) for q, a in zip(queries, answers, strict=True)])
        descriptions = [" ".join(definitions[name][0].split()) for name in names]
    leaves = np.random.default_rng(0).permutation(np.setdiff1d(known[:, 0], known[:, 1]))
    in_val = np.isin(known[:, 0], leaves[: round(VALIDATION * len(leaves))])
    return with_new_terms(
        names, descriptions, known[~in_val], known[in_val], test, val_is_known=True
    )
