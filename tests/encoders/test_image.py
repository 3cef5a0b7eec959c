"""Images are read as a viewer shows them."""

import numpy as np
import pytest
import torch
from PIL import Image, ImageCms

from pairlab.common.errors import PairlabError
from pairlab.encoders import ImageEncoder
from pairlab.encoders.image import image_vectors
from pairlab.encoders.picture import open_picture

GREY = np.arange(0, 240, 2, dtype=np.uint8).reshape(10, 12)
GREY[0, :3] = 255
DEEP = GREY.astype(np.uint16) * 257
INK = np.dstack([0 * GREY] * 3 + [255 - GREY])  # Black, on a transparent black ground.
HOLES = np.where(GREY == 255, 1, GREY).astype(np.uint8)  # No other pixel is 1.
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
image = Image.fromarray

SAVED = {
    "16 bits.png": (image(DEEP), {}),
    "16 bits.tif": (image(DEEP), {}),
    "16 bits.pgm": (image(DEEP), {}),
    "big-endian.tif": (image(DEEP.astype(">u2")), {}),
    "white is zero.tif": (image(65535 - DEEP), {"tiffinfo": {262: 0}}),
    "32 bits.tif": (image(DEEP.astype(np.int32)), {}),
    "8 bits in 32.tif": (image(GREY.astype(np.int32)), {}),
    "fractions.tif": (image(GREY / np.float32(255)), {}),
    "floats.tif": (image(GREY.astype(np.float32)), {}),
    "alpha.png": (image(INK), {}),
    "alpha.webp": (image(INK), {"lossless": True}),
    "alpha and profile.png": (image(INK), {"icc_profile": SRGB}),
    "grey alpha.png": (image(INK).convert("LA"), {}),
    "transparent grey.png": (image(HOLES), {"transparency": 1}),
    "transparent 16 bits.png": (image(HOLES.astype(np.uint16) * 257), {"transparency": 257}),
    "transparent colour.png": (image(HOLES).convert("RGB"), {"transparency": (1, 1, 1)}),
    "palette.gif": (image(HOLES).convert("P"), {"transparency": 1}),
    "print.tif": (image(GREY).convert("CMYK"), {}),
    "damaged profile.png": (image(GREY).convert("RGB"), {"icc_profile": b"none"}),
}


@pytest.mark.parametrize("name", SAVED)
def test_one_picture_saved_in_many_ways(tmp_path, name):
    picture, options = SAVED[name]
    picture.save(tmp_path / name, **options)
    np.testing.assert_allclose(open_picture(tmp_path / name), np.dstack([GREY] * 3), atol=1)


def test_a_colour_profile_is_applied(tmp_path):
    swapped = SRGB.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    Image.new("RGB", (2, 2), "red").save(tmp_path / "a.png", icc_profile=swapped)
    np.testing.assert_allclose(
        open_picture(tmp_path / "a.png").getpixel((0, 0)), [0, 0, 255], atol=2
    )


@pytest.mark.parametrize("suffix", ["png", "tif", "jpg"])
@pytest.mark.parametrize(
    ("orientation", "stored"), [(3, np.flip), (5, np.transpose), (6, np.rot90)]
)
def test_a_turned_photo_is_set_upright(tmp_path, suffix, orientation, stored):
    exif = Image.Exif()
    exif[274] = orientation
    options = {"quality": 100} if suffix == "jpg" else {}
    image(stored(GREY)).save(tmp_path / f"a.{suffix}", exif=exif, **options)
    np.testing.assert_allclose(open_picture(tmp_path / f"a.{suffix}").convert("L"), GREY, atol=3)


@pytest.mark.parametrize("name", ["gone.png", "empty.png", "text.png", "cut.png", "folder"])
def test_an_unreadable_image_is_named(tmp_path, name):
    image(GREY).save(good := tmp_path / "good.png")
    (tmp_path / "empty.png").touch()
    (tmp_path / "text.png").write_text("<html>")
    (tmp_path / "cut.png").write_bytes(good.read_bytes()[:-30])
    (tmp_path / "folder").mkdir()
    with pytest.raises(PairlabError, match=f"Cannot read the image .*{name}"):
        ImageEncoder("pixels")([good, tmp_path / name])


def test_colour_is_kept_except_for_faces(tmp_path):
    paths = [tmp_path / "red.png", tmp_path / "grey.png"]
    for path, colour in zip(paths, [(255, 0, 0), (76, 76, 76)], strict=True):
        Image.new("RGB", (5, 5), colour).save(path)
    assert ImageEncoder("pixels")(paths)[0, :3].tolist() == [1, 0, 0]
    assert (image_vectors(paths, "pixels") == np.float32(76 / 255)).all()


def test_a_network_gives_timms_vectors(tmp_path, image_model):
    import timm

    network = timm.create_model(f"local-dir:{image_model}", pretrained=True, num_classes=0).eval()
    config = network.pretrained_cfg
    pixels = torch.randint(256, (3, *config["input_size"][1:], 3), dtype=torch.uint8)
    paths = [tmp_path / f"{i}.png" for i in range(3)]
    for array, path in zip(pixels.numpy(), paths, strict=True):
        image(array).save(path)
    batch = (pixels / 255 - torch.tensor(config["mean"])) / torch.tensor(config["std"])
    expected = network(batch.movedim(-1, 1)).detach()
    np.testing.assert_allclose(ImageEncoder(str(image_model))(paths), expected, atol=1e-5)
