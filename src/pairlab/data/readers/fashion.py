"""FashionMNIST: 28 × 28 grey images of ten kinds of clothing."""

import shutil
import tempfile
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import open_binary
from pairlab.data.labels import Items, LabelledData
from pairlab.data.readers.download import Download
from pairlab.data.readers.sources import Source

MIRROR = "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/"
FILES = tuple(
    f"{part}-{kind}-ubyte" for part in ("train", "t10k") for kind in ("images-idx3", "labels-idx1")
)


class _Upstream(Download):
    """Only a download is held to torchvision's checksums: Debian's copy has other bytes."""

    def fetch(self, folder: Path) -> None:
        from torchvision.datasets import FashionMNIST
        from torchvision.datasets.utils import check_md5

        super().fetch(folder)
        name = self.url.rpartition("/")[2]
        if not check_md5(folder / name, dict(FashionMNIST.resources)[name]):
            raise PairlabError(f"{name} does not have torchvision's checksum")


SOURCE = Source(
    "fashion_mnist",
    terms="MIT",
    files=FILES,
    downloads=tuple(_Upstream(f"{MIRROR}{name}.gz") for name in FILES),
    system=("/usr/share/datasets/fashion-mnist",),
)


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
        for images, labels in (_parse(*paths[:2]), _parse(*paths[2:])):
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


@lru_cache(maxsize=2)
def _parse(images: Path, labels: Path) -> tuple[np.ndarray, np.ndarray]:
    from torchvision.datasets.mnist import read_image_file, read_label_file

    arrays = []
    with tempfile.TemporaryDirectory() as folder:
        for path, parse in ((images, read_image_file), (labels, read_label_file)):
            plain = Path(folder) / path.name  # torchvision parses unpacked files only.
            with open_binary(path) as source, plain.open("wb") as file:
                shutil.copyfileobj(source, file)
            try:
                arrays.append(parse(str(plain)).numpy())
            except (AssertionError, RuntimeError, TypeError) as error:
                raise ValueError(f"{path.name} is not a whole IDX file") from error
    if len(arrays[0]) != len(arrays[1]):
        raise ValueError(f"{images.name} and {labels.name} differ in length")
    return arrays[0].reshape(len(arrays[0]), -1), arrays[1]
