"""Image encoders: pixels, HOG, or a pretrained timm network. Vectors are cached on disk."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from pairlab.common.errors import PairlabError
from pairlab.common.files import digest, sha256
from pairlab.common.validation import at_least
from pairlab.encoders.base import Encoder
from pairlab.encoders.cache import cached_vectors, features_folder
from pairlab.encoders.device import chosen_device
from pairlab.encoders.model_files import commit_is_missing
from pairlab.encoders.outside import weights_digest
from pairlab.encoders.picture import open_picture

SIZES = {"pixels": (40, 50), "hog": (96, 128)}
"""The width and height to which the encoders without a network resize an image."""


class ImageEncoder:
    """Image files to vectors: ``pixels``, ``hog``, or the pooled last layer of a timm model.

    ``model`` is timm's name, a hub name or a folder, and ``commit`` pins a model from the hub.
    Vectors are cached by a file's content.
    """

    def __init__(
        self,
        model: str = "timm/resnet18.a1_in1k",
        colour: bool = True,
        batch_size: int = 16,
        commit: str | None = None,
    ) -> None:
        is_folder = model not in SIZES and Path(model).expanduser().is_dir()
        self.model = str(Path(model).expanduser().resolve()) if is_folder else model
        self.colour, self.batch_size = colour, at_least(1, batch_size=batch_size)
        self.commit = commit

    @property
    def has_network(self) -> bool:
        """Whether there are weights, which fine-tuning needs."""
        return self.model not in SIZES

    @cached_property
    def revision(self) -> str:
        """A hash of how images are prepared, and of the network's weights."""
        if self.model in SIZES:
            return digest([self.model, SIZES[self.model], self.colour])
        network = self.network
        return digest([weights_digest(network), repr(network), self._preparation, self.colour])

    def __call__(self, paths: Sequence[str | os.PathLike[str]]) -> np.ndarray:
        if len(paths) == 0:
            return self._encode([Image.new("RGB", (8, 8))])[:0]
        contents = [_content(Path(path)) for path in paths]
        files = dict(zip(contents, map(Path, paths), strict=True))

        def compute(new: list[str]) -> np.ndarray:
            size = self.batch_size
            batches = (new[start : start + size] for start in range(0, len(new), size))
            return np.concatenate(
                [self._encode(open_picture(files[key]) for key in batch) for batch in batches]
            )

        return cached_vectors(features_folder(self.model, self.revision), contents, compute)

    def _encode(self, images: Iterable[Image.Image]) -> np.ndarray:
        """One batch. Each image is shrunk before the next is opened, since photos are large."""
        if self.model in SIZES:
            if not self.colour:
                images = (image.convert("L") for image in images)
            arrays = (np.asarray(image.resize(SIZES[self.model])) for image in images)
            features = _pixels if self.model == "pixels" else _hog
            return np.stack([features(array) for array in arrays]).astype(np.float32)
        import torch

        batch, device = torch.stack([self.prepare(image) for image in images]), chosen_device()
        # cuDNN would round to TF32 by default, and a GPU shares the CPU's cache of vectors.
        with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            return self.network.to(device)(batch.to(device)).cpu().numpy()

    def prepare(self, image: Image.Image) -> Any:
        """An image as the tensor that the network takes."""
        mode = "L" if self._preparation["input_size"][0] == 1 else "RGB"
        return self._transform((image if self.colour else image.convert("L")).convert(mode))

    @cached_property
    def _transform(self) -> Any:
        import timm

        return timm.data.create_transform(**self._preparation)

    @cached_property
    def _preparation(self) -> dict[str, Any]:
        """The model's own size and normalisation, but of the whole image: nothing is cropped."""
        import timm

        whole = {"crop_pct": 1.0, "crop_mode": "squash"}
        return timm.data.resolve_model_data_config(self.network) | whole

    @cached_property
    def network(self) -> Any:
        """The timm model, without its classifier."""
        import timm
        import torch

        name = self.model.removeprefix("timm/")
        if Path(self.model).is_absolute():
            name = f"local-dir:{self.model}"
        elif "/" in name and ":" not in name:
            name = f"hf-hub:{name}"
        options: dict[str, Any] = {"pretrained": True, "num_classes": 0}
        try:
            if self.commit and ":" in name:
                name += f"@{self.commit}"
            elif self.commit:
                repository = timm.models.get_pretrained_cfg(name).hf_hub_id
                options["pretrained_cfg_overlay"] = {"hf_hub_id": f"{repository}@{self.commit}"}
            with torch.random.fork_rng(devices=[]):  # Building a network draws random numbers.
                network = timm.create_model(name, **options).eval()
        except Exception as error:  # The hub client raises many kinds.
            if self.commit:
                raise commit_is_missing(self.model, self.commit) from error
            reason = str(error).strip().partition("\n")[0]
            raise PairlabError(
                f"Cannot load the image features '{self.model}': {reason}\n"
                "Give pixels, hog, or a timm model such as timm/resnet18.a1_in1k."
            ) from error
        if not Path(self.model).is_absolute():
            self.commit = self.commit or _downloaded_commit(network.pretrained_cfg)
        return network


def probe(encoder: Encoder) -> list[float]:
    """Some of the features of a fixed picture, by which an encoder can be recognised.

    A text encoder is tried on known items, but a model's images need not be on this machine.
    """
    rows, columns = np.indices((96, 96))
    channels = [rows * columns // 8, 5 * rows + 3 * columns, 2 * (rows ^ columns)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "probe.png")
        Image.fromarray((np.dstack(channels) % 256).astype(np.uint8)).save(path)
        (vector,) = encoder([str(path)])
    picked = vector[np.linspace(0, len(vector) - 1, 48).astype(int)]
    return [float(f"{value:.4g}") for value in picked]


def image_vectors(paths: Sequence[Path], features: str) -> np.ndarray:
    """``(n, dim)`` features of faces in two modalities, as the ``faces`` experiment uses them."""
    # Grey, because colour would tell the modalities apart and nothing else. One at a time,
    # because a network rounds differently in a batch, and the published tables were made so.
    return ImageEncoder(features, colour=False, batch_size=1)(paths)


def names_image_model(name: str) -> bool:
    """Whether ``name`` can only mean an image encoder."""
    return name in SIZES or name.startswith("timm/")


def _downloaded_commit(config: dict[str, Any]) -> str | None:
    """The commit from which timm has just read the weights, unless they are not the hub's."""
    from huggingface_hub import try_to_load_from_cache

    repository = config.get("hf_hub_id")
    if not repository or "@" in repository:  # With an @, the name holds the revision.
        return None
    files = [config.get("hf_hub_filename"), "model.safetensors", "pytorch_model.bin"]
    paths = (try_to_load_from_cache(repository, file) for file in files if file)
    return next((Path(path).parent.name for path in paths if isinstance(path, str)), None)


def _content(path: Path) -> str:
    try:
        return sha256(path)
    except OSError as error:
        raise PairlabError(f"Cannot read the image {path}: {error.strerror}") from error


def _pixels(array: np.ndarray) -> np.ndarray:
    return array.ravel() / 255


def _hog(array: np.ndarray) -> np.ndarray:
    from skimage.feature import hog

    channels = -1 if array.ndim == 3 else None
    return hog(array, pixels_per_cell=(8, 8), cells_per_block=(2, 2), channel_axis=channels)
