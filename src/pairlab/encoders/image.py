"""Image features: pixels, HOG, or a pretrained network. Vectors are cached on disk."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from pairlab.common.errors import PairlabError
from pairlab.common.files import cache_dir, sha256
from pairlab.encoders.cache import cached_vectors

Encode = Callable[[Image.Image], np.ndarray]


def image_vectors(paths: Sequence[Path], features: str) -> np.ndarray:
    """``(n, dim)`` features of image files: ``pixels``, ``hog``, or a timm model by name."""
    try:
        keys = [sha256(path) for path in paths]
    except OSError as error:
        raise PairlabError(f"Cannot read the image {error.filename}: {error.strerror}") from error
    files = dict(zip(keys, paths, strict=True))
    simple = {"pixels": ("pixels-40x50", _pixels), "hog": ("hog-96x128", _hog)}
    revision, encode = simple.get(features) or _network(features)
    return cached_vectors(
        cache_dir() / "features" / revision,
        keys,
        lambda new: np.stack([encode(_open(files[key])) for key in new]),
    )


def _open(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            # Grey, because colour would tell the modalities apart and nothing else.
            return image.convert("L")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise PairlabError(f"Cannot read the image {path}: {error}") from error


def _pixels(image: Image.Image) -> np.ndarray:
    return np.asarray(image.resize((40, 50))).ravel() / 255


def _hog(image: Image.Image) -> np.ndarray:
    from skimage.feature import hog

    return hog(np.asarray(image.resize((96, 128))), pixels_per_cell=(8, 8), cells_per_block=(2, 2))


def _network(name: str) -> tuple[str, Encode]:
    """The pooled last layer. Its cache is named by the weights."""
    import timm
    import torch

    try:
        model = timm.create_model(name.removeprefix("timm/"), pretrained=True, num_classes=0).eval()
    except Exception as error:  # The hub client raises many kinds.
        reason = str(error).strip().partition("\n")[0]
        raise PairlabError(
            f"Cannot load the image features '{name}': {reason}\n"
            "Give pixels, hog, or a timm model such as timm/resnet18.a1_in1k."
        ) from error
    config = timm.data.resolve_model_data_config(model) | {"crop_pct": 1.0, "crop_mode": "squash"}
    prepare = timm.data.create_transform(**config)
    weights = hashlib.sha256()
    for weight in model.state_dict().values():
        weights.update(weight.numpy().tobytes())

    @torch.no_grad()
    def encode(image: Image.Image) -> np.ndarray:
        return model(prepare(image.convert("RGB"))[None])[0].numpy()

    return f"{Path(name).name}-{weights.hexdigest()[:12]}", encode
