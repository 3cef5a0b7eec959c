"""Opening an image file as a viewer shows it."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION

from pairlab.common.errors import PairlabError


def open_picture(path: Path) -> Image.Image:
    """The first frame in 8-bit sRGB: upright, and on white where it is transparent."""
    try:
        # Given a path, Pillow maps an uncompressed TIFF into memory, and scrambles a turned one.
        with path.open("rb") as stream, Image.open(stream) as file:
            image = ImageOps.exif_transpose(file)
            if image.mode.startswith("I;16") or image.mode in ("I", "F"):
                image = _eight_bits(image, getattr(file, "tag_v2", {}))
            elif profile := image.info.get("icc_profile"):
                image = _srgb(image, profile)
            if image.has_transparency_data:
                white = Image.new("RGBA", image.size, "white")
                image = Image.alpha_composite(white, image.convert("RGBA"))
            return image.convert("RGB")
    except Image.UnidentifiedImageError as error:
        raise PairlabError(
            f"Cannot read the image {path}: it is damaged, or in a format that Pillow does not "
            "read. Save it as PNG or JPEG"
        ) from error
    except Exception as error:  # Pillow's decoders raise many kinds.
        raise PairlabError(f"Cannot read the image {path}: {error}") from error


def _eight_bits(image: Image.Image, tiff_tags: dict) -> Image.Image:
    """A grey image of more than 8 bits, scaled. Pillow's own conversion clips at 255 instead."""
    values = np.asarray(image)
    if image.mode == "F" or (image.mode == "I" and tiff_tags):
        black, white = _range(values)
    else:
        black, white = 0, 2 ** tiff_tags.get(BITSPERSAMPLE, (16,))[0] - 1
    if tiff_tags.get(PHOTOMETRIC_INTERPRETATION) == 0:  # Pillow inverts only the 8-bit ones.
        black, white = white, black
    grey = np.nan_to_num((values.astype(float) - black) / (white - black)).clip(0, 1)
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 1
    return Image.fromarray((255 * grey).round().astype(np.uint8))


def _range(values: np.ndarray) -> tuple[float, float]:
    """Black and white for floats and signed or 32-bit integers, whose files do not say."""
    finite = values[np.isfinite(values)]
    low, high = float(finite.min(initial=0)), float(finite.max(initial=0))
    # Filtering leaves values a little outside the usual range.
    for white in (1, 255, 65535):
        if -0.25 * white <= low and high <= 1.25 * white:
            return 0, white
    return low, high


def _srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """The colours that an embedded profile means, such as a phone's Display P3."""
    if image.mode not in ("RGB", "RGBA", "CMYK") or "transparency" in image.info:
        return image
    mode = "RGBA" if image.mode == "RGBA" else "RGB"
    try:
        target = ImageCms.createProfile("sRGB")
        converted = ImageCms.profileToProfile(image, io.BytesIO(profile), target, outputMode=mode)
    except ImageCms.PyCMSError:
        return image  # Viewers ignore a damaged profile too.
    assert converted is not None
    return converted
