"""Abt-Buy, Amazon-Google and DBLP-ACM (Köpcke et al., 2010), as split by Mudgal et al. (2018)."""

from pathlib import Path

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.data.readers.sources import SOURCES
from pairlab.data.two_tables import TwoTables, pair_fields
from pairlab.io import Matches, read_record_pairs, read_records

SPLITS = ("published", "records", "matches_only")
NAMES = ("abt_buy", "amazon_google", "dblp_acm")
SOURCE = SOURCES["magellan"]


def read(name: str, split: str = "published") -> TwoTables:
    """One set. ``split="records"`` splits its pairs again, in the same shares, by source.

    ``matches_only`` does so too, and drops the pairs labelled 0, as most users' files would.
    """
    if name not in NAMES:
        raise PairlabError(f"There is no Magellan set '{name}'; choose from {', '.join(NAMES)}")
    if split not in SPLITS:
        raise PairlabError(f"split is '{split}'; choose from {', '.join(SPLITS)}")
    with SOURCE.open() as paths:
        first, second, *files, everything = (path for path in paths if path.parent.name == name)
        sources, targets = read_records(first), read_records(second)
        pairs = [read_record_pairs(path, sources, targets) for path in files]
        labels = np.concatenate([_labels(path) for path in files])
        truth = read_record_pairs(everything, sources, targets)
    parts = np.repeat([0, 1, 2], [len(part) for part in pairs])
    known = Matches(name, np.concatenate(pairs), labels, parts)
    return TwoTables(
        sources=sources,
        targets=targets,
        fields=pair_fields(sources, targets),
        known=known[labels == 1] if split == "matches_only" else known,
        hold_out="pairs" if split == "published" else "records",
        val_share=0.2,
        truth=truth,
        paths=(str(first), str(second)),
    )


def _labels(path: Path) -> np.ndarray:
    return np.loadtxt(path, int, delimiter=",", skiprows=1, usecols=2, ndmin=1)
