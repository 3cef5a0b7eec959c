"""UCI Multiple Features: handwritten digits, each described in six views."""

from pathlib import Path

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import read_text
from pairlab.data.modalities import TwoModalities
from pairlab.data.readers.download import Download
from pairlab.data.readers.sources import Source

URL = (
    "https://raw.githubusercontent.com/mvlearn/mvlearn/003dccea563926fca5d957f5bbf39c1494acfe94"
    "/mvlearn/datasets/UCImultifeature"
)
VIEWS = {
    "fac": "fc9f88143a423f7cf9df6ce9a2afcdde23c1d4e3202e436e17447c09945da1ca",
    "fou": "b517f89501eff177b4daf897d8f7e8eb6a5b0e5671f740e57cc1d768f6b969b3",
    "kar": "685544902516d302e92f84736cec34cb7268169b1f0dbba706dbd46dc76426df",
    "mor": "44c5c8cc7a06b3540947729c55f95dabd8bfc4eb422ccfecad625e769c2a99e8",
    "pix": "4aabd68ecf903736cabcaa1c8e4b32e62384c827ced972e540ac2580d1bd26bd",
    "zer": "9d89df4f793790fc318e0a598eaa06cea0fd5f22734731e1c3e53fda0c108ea9",
}
SOURCE = Source(
    "mfeat",
    terms="CC BY 4.0",
    files=tuple(f"mfeat-{view}.csv" for view in VIEWS),
    downloads=tuple(Download(f"{URL}/mfeat-{view}.csv", sha) for view, sha in VIEWS.items()),
)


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
