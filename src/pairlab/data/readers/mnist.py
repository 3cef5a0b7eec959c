"""MNIST: 28 × 28 grey images of handwritten digits (LeCun, Cortes and Burges)."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np

from pairlab.common.files import open_binary
from pairlab.data.classes import Multiclass
from pairlab.data.readers.sources import SOURCES

SOURCE = SOURCES["mnist"]


def read(train_size: int = 60_000) -> Multiclass:
    """Images ``(1, 28, 28)`` with pixels in [0, 1]. Each seed draws ``train_size`` to train on."""
    with SOURCE.open() as paths:
        (train_x, train_y), (test_x, test_y) = parse(*paths[:2]), parse(*paths[2:])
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


@lru_cache(maxsize=2)
def parse(images: Path, labels: Path) -> tuple[np.ndarray, np.ndarray]:
    """Rows of pixels from 0 to 255, and their classes. FashionMNIST's files are read so too."""
    pixels, classes = _idx(images, 3), _idx(labels, 1)
    if len(pixels) != len(classes):
        raise ValueError(f"{images.name} and {labels.name} differ in length")
    return pixels.reshape(len(pixels), -1), classes.astype(np.int64)


def _idx(path: Path, ndim: int) -> np.ndarray:
    """An IDX file of bytes: a magic number and the shape, big-endian, and then the values."""
    with open_binary(path) as file:
        header, values = file.read(4 + 4 * ndim), np.frombuffer(file.read(), np.uint8)
    magic, *shape = (int.from_bytes(header[4 * i : 4 * i + 4], "big") for i in range(1 + ndim))
    if magic != 0x800 + ndim or len(values) != math.prod(shape):
        raise ValueError(f"{path.name} is not a whole IDX file")
    return values.reshape(shape)
