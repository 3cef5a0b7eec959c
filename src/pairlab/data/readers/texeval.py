"""SemEval-2016 Task 13's three English taxonomies, split as in BoxTaxo and QuanTaxo."""

import json

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import read_text
from pairlab.data.readers.download import Download
from pairlab.data.readers.sources import Source
from pairlab.data.taxonomy import TaxonomyData, with_new_terms

GITHUB = "https://raw.githubusercontent.com"
BOXTAXO = f"{GITHUB}/songjiang0909/BoxTaxo/b4aec5a9b500ca6fb6a3526e3984e08b9b911fbd/data"
QUANTAXO = f"{GITHUB}/sahilmishra0012/QuanTaxo/321b80ab3193f35a7f2a161ff606e7d03e68ae2a/data"
DOWNLOADS = {
    f"{BOXTAXO}/environment/dic.json": (
        "529ea6d4ea177d0444c74946bce7e108756579078b173e4d76e8a6e3ea7f4f35"
    ),
    f"{BOXTAXO}/environment/environment_eval.gt": (
        "2295e0bcf8c10513434f08ac2eb8c688d82783fa31cb4152e42a92bb2191fc56"
    ),
    f"{BOXTAXO}/environment/environment_eval.terms": (
        "3c01d77ed6875921179d4f9dfe3b380281a69443dd0f9780099febb73727783e"
    ),
    f"{BOXTAXO}/environment/environment_train.taxo": (
        "cd36dc2abb4d91ed29d5e98ce3ba42b5c463816d77ab85a07b9c82986ad48562"
    ),
    f"{QUANTAXO}/food/food_eval.gt": (
        "61d000e2aef6d615e844d5edb39f67bb81182bc6009521a72a5621b8e49fbca2"
    ),
    f"{QUANTAXO}/food/food_eval.terms": (
        "3cdddad059137b5af7b60f41fb4d9eb84a822dda550a56a7527987bf23964cbc"
    ),
    f"{QUANTAXO}/food/food_train.taxo": (
        "5cf604ba0a11b2b02cb14934d63afb3f8e3f8e888e79159f56f9fa2b37c893ba"
    ),
    f"{BOXTAXO}/science/science_eval.gt": (
        "c3c3ca37ebd7385ffa6c9b939c9d5616ae1146b0a52a2d5bca751d4446abd94a"
    ),
    f"{BOXTAXO}/science/science_eval.terms": (
        "6d47817a9732cc3eff50602149362b49f00c0aa3db40be8ea742ac8caa5d0926"
    ),
    f"{BOXTAXO}/science/science_train.taxo": (
        "8d9036e7bb4260a84092b4a85a0c3da145d503d6f8c4d15ecef9bba5ea3559bd"
    ),
}
SOURCE = Source(
    "texeval",
    terms="none stated",
    files=tuple(url.rpartition("/")[2] for url in DOWNLOADS),
    downloads=tuple(Download(url, sha256) for url, sha256 in DOWNLOADS.items()),
)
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
