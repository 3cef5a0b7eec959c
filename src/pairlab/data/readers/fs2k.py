"""FS2K: 2,104 photos of faces, each with an artist's sketch (Fan et al., 2022)."""

import json
from pathlib import Path

from PIL import Image

from pairlab.common.files import read_text
from pairlab.data.modalities import TwoModalities
from pairlab.data.readers.faces import Face, from_faces
from pairlab.data.readers.sources import SOURCES

SOURCE = SOURCES["fs2k"]
SMALL = 200  # Pixels. A copy whose photos are all narrower than this has been reduced.


def read(features: str = "hog") -> TwoModalities:
    """Sketches query photos, on the official split. Validation is a part of its training pairs."""
    with SOURCE.open() as (train, test, photos, sketches):
        files = _images(photos) | _images(sketches)
        faces = []
        for split, path in (("train", train), ("test", test)):
            for entry in json.loads(read_text(path)):
                photo = entry["image_name"]
                sketch = photo.replace("photo", "sketch").replace("image", "sketch")
                for modality, name in (("sketch", sketch), ("photo", photo)):
                    if name not in files:
                        raise ValueError(f"{path.name} needs {modality}/{name}, which is missing")
                    faces.append(Face(files[name], photo, modality, split))
        side = max((_shorter_side(face.path) for face in faces[1::2]), default=SMALL)
    tested = sum(face.split == "test" for face in faces) // 2
    note = (
        f"Sketches query photos, on the official {tested:,} test pairs, which are the same for "
        "every seed. People are not labelled, so each pair counts as a person, though a few people "
        "have several pairs, which may be on both sides of the split. Faces are not aligned."
    )
    if side < SMALL:
        note += f" **The images are reduced copies**, with a shorter side of {side} pixels."
    return from_faces(faces, features, "sketch", False, val_share=0.2, note=note)


def _images(folder: Path) -> dict[str, Path]:
    """The images by the names that the lists use. Those have no suffix, and the suffixes vary."""
    paths = (path for path in sorted(folder.glob("*/*")) if path.suffix.lower() in (".jpg", ".png"))
    return {f"{path.parent.name}/{path.stem}": path for path in paths}


def _shorter_side(path: Path) -> int:
    with Image.open(path) as image:
        return min(image.size)
