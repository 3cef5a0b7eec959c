"""Any set of faces in two modalities, from a manifest."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing
from pairlab.data.modalities import Parts, TwoModalities
from pairlab.data.splits import TEST, TRAIN, UNUSED, VAL
from pairlab.encoders.image import image_vectors
from pairlab.io import Reading, Table

SPLITS = {"train": TRAIN, "val": VAL, "test": TEST}


class Face(NamedTuple):
    """One row of a manifest."""

    path: Path
    identity: str
    modality: str
    split: str = ""
    fold: str = ""


def read(
    manifest: str, features: str = "hog", query: str | None = None, distractors: bool = False
) -> TwoModalities:
    """A table with the columns path, identity and modality, and optionally split and fold.

    Paths start at the manifest's folder. Images of the modality ``query``, by default the first
    row's, are searched for among the others. An identity with one modality only is an error,
    unless ``distractors`` keeps it as a source of negatives.
    """
    table = Table(Path(manifest).expanduser(), Face._fields, Reading(header=True))
    needed = [*Face._fields[:3], *filter(table.has, Face._fields[3:])]
    columns = [table.texts(table.chosen(name), required=True) for name in needed]
    faces = []
    for line, row in zip(table.lines, zip(*columns, strict=True), strict=True):
        cells = dict(zip(needed, row, strict=True))
        face = Face(table.folder / cells.pop("path"), **cells)
        if (face.split or face.fold) and face.split not in SPLITS:
            raise PairlabError(
                f"{table.at(line)}: the split '{face.split}' must be train, val or test"
            )
        faces.append(face)
    return from_faces(faces, features, query, distractors, val_share=0.2)


def from_faces(
    faces: Sequence[Face], features: str, query: str | None, distractors: bool, **options: Any
) -> TwoModalities:
    """The faces' features and folds. ``options`` go to the data set."""
    modalities = list(dict.fromkeys(face.modality for face in faces))
    if len(modalities) != 2:
        raise PairlabError(f"Faces need two modalities, and these have {modalities or 'none'}")
    if query not in (None, *modalities):
        raise PairlabError(f"query is '{query}'; it must be one of {listing(modalities)}")
    first: dict[Path, Face] = {}
    for face in faces:
        if first.setdefault(face.path, face)[:3] != face[:3]:
            raise PairlabError(f"{face.path} is listed with two identities or modalities")
    x = [face for face in first.values() if face.modality == (query or modalities[0])]
    y = [face for face in first.values() if face.modality != x[0].modality]
    for own, other in ((x, y), (y, x)):
        lonely = sorted({face.identity for face in own} - {face.identity for face in other})
        if lonely and not distractors:
            raise PairlabError(
                f"These identities have no {other[0].modality} image: {listing(lonely, 5)}. "
                "Add one, remove them, or set data.distractors=true"
            )
    names = dict.fromkeys(face.fold for face in faces if face.split)
    folds = tuple(_fold([f for f in faces if f.fold == name], x, y) for name in names)
    vectors = image_vectors([face.path for face in x + y], features)
    return TwoModalities(
        x=vectors[: len(x)],
        y=vectors[len(x) :],
        x_labels=np.array([face.identity for face in x]),
        y_labels=np.array([face.identity for face in y]),
        shared_space=True,
        hold_out="labels",
        folds=folds,
        **options,
    )


def _fold(faces: list[Face], x: list[Face], y: list[Face]) -> Parts:
    where = f" of fold {faces[0].fold}" if faces[0].fold else ""
    splits: dict[str, str] = {}
    for face in faces:
        if (split := splits.setdefault(face.identity, face.split)) != face.split:
            raise PairlabError(
                f"The identity '{face.identity}' is in both {split} and {face.split}{where}"
            )
    for split in ("train", "test"):
        if split not in splits.values():
            raise PairlabError(f"The split {split}{where} has no image")
    parts = {face.path: SPLITS[face.split] for face in faces}
    x_parts, y_parts = (np.array([parts.get(f.path, UNUSED) for f in side]) for side in (x, y))
    return x_parts, y_parts
