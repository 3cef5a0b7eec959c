"""MNIST: 28 × 28 grey images of handwritten digits (LeCun, Cortes and Burges)."""

import numpy as np

from pairlab.data.classes import Multiclass
from pairlab.data.readers import idx
from pairlab.data.readers.sources import Source

MIRROR = "https://ossci-datasets.s3.amazonaws.com/mnist/"
SOURCE = Source(
    "mnist",
    terms="none known to us",
    files=idx.FILES,
    downloads=tuple(idx.Upstream(f"{MIRROR}{name}.gz") for name in idx.FILES),
)


def read(train_size: int = 60_000) -> Multiclass:
    """Images ``(1, 28, 28)`` with pixels in [0, 1]. Each seed draws ``train_size`` to train on."""
    with SOURCE.open() as paths:
        (train_x, train_y), (test_x, test_y) = idx.parse(*paths[:2]), idx.parse(*paths[2:])
        train_x, test_x = (
            x.reshape(len(x), 1, 28, 28) / np.float32(255) for x in (train_x, test_x)
        )
    note = ""
    if train_size < len(train_y):
        note = (
            f"**A subset of MNIST**: each seed draws {train_size:,} of the {len(train_y):,} "
            "training images."
        )
    return Multiclass(
        train_x=train_x,
        train_y=train_y,
        test_x=test_x,
        test_y=test_y,
        train_size=train_size,
        note=note,
    )
