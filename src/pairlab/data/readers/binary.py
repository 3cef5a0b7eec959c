"""Two-class problems for homogeneous networks: generated, or cut from FashionMNIST."""

from collections.abc import Sequence

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.data.classes import Binary
from pairlab.data.readers import fashion

POOL = 2000  # Examples in each split, from which a run's seed draws.


def separable(gap: float = 0.1, flipped: float = 0.0) -> Binary:
    """Gaussian points of about unit length, at least ``gap`` from a plane through the origin.

    They have 16 coordinates, laid out as 4 × 4 images so that a CNN can read them too. A share
    ``flipped`` of the labels is wrong, which makes the data inseparable for a linear model.
    """
    if not (gap >= 0 and 0 <= flipped <= 1):
        raise PairlabError(f"gap is {gap} and flipped {flipped}; need gap ≥ 0, 0 ≤ flipped ≤ 1")
    rng = np.random.default_rng(0)
    normal, x = rng.normal(size=16), rng.normal(size=(2 * POOL, 16)) / 4
    y = np.sign(x @ normal)
    x = (x + gap * y[:, None] * normal / np.linalg.norm(normal)).reshape(-1, 1, 4, 4)
    y = np.where(rng.random(len(y)) < flipped, -y, y)
    return Binary(
        train_x=x[:POOL], train_y=y[:POOL], test_x=x[POOL:], test_y=y[POOL:], note="Generated data."
    )


def fashion_classes(classes: Sequence[int] = (7, 9)) -> Binary:
    """Images ``(1, 14, 14)`` of two FashionMNIST classes."""
    if len(set(classes)) != 2:
        raise PairlabError(f"Labels must be ±1 or two classes; data.classes is {list(classes)}")
    (train_x, train_y), (test_x, test_y) = _fashion(classes)
    note = f"A subset of FashionMNIST, classes {classes[0]} and {classes[1]}, at 14 × 14 pixels."
    return Binary(train_x=train_x, train_y=train_y, test_x=test_x, test_y=test_y, note=note)


def fashion_matches(classes: Sequence[int] = (0, 1, 7, 9)) -> Binary:
    """Pairs ``(2, 1, 14, 14)`` of FashionMNIST images. Half share a class, and those are +1."""
    if len(set(classes)) < 2:
        raise PairlabError(f"Pairs need at least two classes; data.classes is {list(classes)}")
    rng, y, pairs = np.random.default_rng(0), np.resize([1, -1], POOL), []
    for images, labels in _fashion(classes):
        first = rng.integers(len(images), size=POOL)
        fits = (labels[first, None] == labels) == (y[:, None] > 0)
        fits[np.arange(POOL), first] = False
        second = (fits * rng.random(fits.shape)).argmax(1)
        pairs.append(images[np.stack([first, second], 1)])
    note = f"Pairs from a subset of FashionMNIST, classes {list(classes)}, at 14 × 14 pixels."
    return Binary(train_x=pairs[0], train_y=y, test_x=pairs[1], test_y=y, note=note)


def _fashion(classes: Sequence[int]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Training and test images in [0, 1], less the mean training image, with their labels."""
    data, splits = fashion.read(classes), []
    for items in (data.train, data.test):
        images = items.features[:POOL].reshape(-1, 1, 14, 2, 14, 2).mean((3, 5), dtype=np.float64)
        splits.append((images, items.labels[:POOL]))
    return [(images - splits[0][0].mean(0), labels) for images, labels in splits]
