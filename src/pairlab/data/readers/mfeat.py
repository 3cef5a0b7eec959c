"""UCI Multiple Features: handwritten digits, each described in six views."""

from pathlib import Path

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import read_text
from pairlab.data.modalities import TwoModalities
from pairlab.data.readers.sources import SOURCES

VIEWS = ("fac", "fou", "kar", "mor", "pix", "zer")
SOURCE = SOURCES["mfeat"]


def read(x: str, y: str) -> TwoModalities:
    """Two of the views. A pair matches when it shows the same digit."""
    for view in (x, y):
        if view not in VIEWS:
            raise PairlabError(f"mfeat has no view '{view}'; choose from {', '.join(VIEWS)}")
    with SOURCE.open() as paths:
        files = dict(zip(VIEWS, paths, strict=True))
        first, second, pixels = (_table(files[view]) for view in (x, y, "pix"))
        if not all(np.array_equal(table[:, -1], pixels[:, -1]) for table in (first, second)):
            raise ValueError(f"the views {x}, {y} and pix differ in their rows")
    # A repeated image could land in both training and test.
    keep = np.sort(np.unique(pixels, axis=0, return_index=True)[1])
    labels = pixels[keep, -1].astype(int)
    return TwoModalities(
        x=first[keep, :-1],
        y=second[keep, :-1],
        x_labels=labels,
        y_labels=labels,
        paired=True,
        hold_out="rows",
        test_share=0.3,
        note=f"x is the view `{x}` and y is `{y}`, for {len(keep):,} distinct digits.",
    )


def _table(path: Path) -> np.ndarray:
    # The header is numbers too, and the label comes last.
    return np.loadtxt(read_text(path).splitlines(), delimiter=",", skiprows=1, ndmin=2)
