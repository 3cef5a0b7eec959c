"""The CUHK student photos and sketches (Wang and Tang, 2009)."""

from pairlab.data.modalities import TwoModalities
from pairlab.data.readers.faces import Face, from_faces
from pairlab.data.readers.sources import SOURCES

PEOPLE = 188
KINDS = {"sketches": "sketch", "photos": "photo"}
SOURCE = SOURCES["cuhk"]


def read(features: str) -> TwoModalities:
    """188 people with a sketch and a photo each. Every seed draws 100 of them for the test."""
    with SOURCE.open() as folders:
        faces = [
            Face(path, identity(path.name), KINDS[folder.name])
            for folder in folders
            for path in sorted(folder.glob("*.jpg"))
        ]
        if len(faces) != 2 * PEOPLE:
            raise ValueError(f"it has {len(faces)} images, not {2 * PEOPLE}")
    note = (
        "**This set is nearly solved without learning** (see `untrained`), so it says little about "
        "harder ones. Sketches query photos. With 9,900 negative test pairs, `vr_at_1e-3` rests on "
        "9 of them; `rank1` rests on 100 people, a sampling error of ±0.06 at 0.9 (95%)."
    )
    return from_faces(
        faces, features, "sketch", False, val_share=22 / PEOPLE, test_share=100 / PEOPLE, note=note
    )


def identity(name: str) -> str:
    """The person in a file. Sketches F2 and M2 go with photos f and m; f1 and m1 are others.

    >>> identity("F2-005-01-sz1.jpg"), identity("f-005-01.jpg"), identity("f1-005-01.jpg")
    ('f-005', 'f-005', 'f1-005')
    """
    group, number, *_ = name.lower().split("-")
    return f"{group.removesuffix('2')}-{number}"
