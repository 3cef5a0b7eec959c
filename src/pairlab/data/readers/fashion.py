"""FashionMNIST: 28 × 28 grey images of ten kinds of clothing."""

from collections.abc import Sequence

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.data.labels import Items, LabelledData
from pairlab.data.readers import mnist
from pairlab.data.readers.sources import SOURCES

SOURCE = SOURCES["fashion_mnist"]


def read(classes: Sequence[int | str] | None = None) -> LabelledData:
    """The images of these classes, given by number or name, or of all ten; pixels in [0, 1].

    The last sixth of the training images is the validation split.
    """
    from torchvision.datasets import FashionMNIST

    names = FashionMNIST.classes
    numbers: dict[int | str, int] = {key: i for i, name in enumerate(names) for key in (i, name)}
    wanted = names if classes is None else classes
    if isinstance(wanted, int | str):
        wanted = [wanted]
    if unknown := [key for key in wanted if key not in numbers]:
        raise PairlabError(f"FashionMNIST has no class {unknown[0]!r}; use 0 to 9, or {names}")
    chosen = sorted({numbers[key] for key in wanted})
    with SOURCE.open() as paths:
        parts = []
        for images, labels in (mnist.parse(*paths[:2]), mnist.parse(*paths[2:])):
            keep = np.isin(labels, chosen)
            parts.append((images[keep] / np.float32(255), labels[keep]))
    (x, y), test = parts
    cut = len(y) - len(y) // 6
    return LabelledData(
        train=Items(x[:cut], y[:cut]),
        val=Items(x[cut:], y[cut:]),
        test=Items(*test),
        note=f"Classes: {', '.join(names[number] for number in chosen)}. "
        f"{cut:,} training, {len(y) - cut:,} validation and {len(test[1]):,} test images.",
    )
