"""The four IDX files in which MNIST and FashionMNIST come."""

import shutil
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import open_binary
from pairlab.data.readers.download import Download

FILES = tuple(
    f"{part}-{kind}-ubyte" for part in ("train", "t10k") for kind in ("images-idx3", "labels-idx1")
)


@dataclass(frozen=True)
class Upstream(Download):
    """A download that is held to the checksum in torchvision's class ``dataset``.

    A copy that is already here is not: the same images are often gzipped to other bytes.
    """

    dataset: str = "MNIST"

    def fetch(self, folder: Path) -> None:
        from torchvision import datasets
        from torchvision.datasets.utils import check_md5

        super().fetch(folder)
        checksums = dict(getattr(datasets, self.dataset).resources)
        if not check_md5(folder / self.name, checksums[self.name]):
            raise PairlabError(f"{self.name} does not have torchvision's checksum")


@lru_cache(maxsize=2)
def parse(images: Path, labels: Path) -> tuple[np.ndarray, np.ndarray]:
    """Rows of pixels from 0 to 255, and their classes."""
    from torchvision.datasets.mnist import read_image_file, read_label_file

    arrays = []
    with tempfile.TemporaryDirectory() as folder:
        for path, read in ((images, read_image_file), (labels, read_label_file)):
            plain = Path(folder) / path.name  # torchvision parses unpacked files only.
            with open_binary(path) as source, plain.open("wb") as file:
                shutil.copyfileobj(source, file)
            try:
                arrays.append(read(str(plain)).numpy())
            except (AssertionError, RuntimeError, TypeError) as error:
                raise ValueError(f"{path.name} is not a whole IDX file") from error
    if len(arrays[0]) != len(arrays[1]):
        raise ValueError(f"{images.name} and {labels.name} differ in length")
    return arrays[0].reshape(len(arrays[0]), -1), arrays[1]
