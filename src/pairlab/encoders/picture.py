"""Opening an image file as a viewer shows it."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from pairlab.common.errors import PairlabError


def open_picture(path: Path) -> Image.Image:
    """The first frame in 8-bit RGB: upright, and on white where it is transparent."""
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file)
            if image.mode.startswith("I;16") or image.mode in ("I", "F"):
                image = _eight_bits(image)
            if image.has_transparency_data:
                white = Image.new("RGBA", image.size, "white")
                image = Image.alpha_composite(white, image.convert("RGBA"))
            return image.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise PairlabError(f"Cannot read the image {path}: {error}") from error


def _eight_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255 instead of scaling."""
    white = 1.0 if image.mode == "F" else 65535
    return Image.fromarray((np.asarray(image) / white * 255).clip(0, 255).round().astype(np.uint8))
