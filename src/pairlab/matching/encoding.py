"""The encoders of two tables, and the cheap checks of whether they and the head would help."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log
from pairlab.data.two_tables import TwoTables, encoded_kind, encoder_inputs
from pairlab.encoders import Encoder, ImageEncoder, spec
from pairlab.io import FieldKind, Records, Vectors
from pairlab.matching.candidates import Candidates
from pairlab.scoring.known_items import Items

IMAGE_ENCODERS = (None, "hog", "pixels")  # ``None`` is the default model.
PROBES = ["a red kettle", "Maria Garcia, 12 High Street", "graphs, 1999"]
TRIED = 300  # Known matches on which an encoder is tried.
ENOUGH = 0.97  # If the fields alone get this share of the matches right, nothing more is tried.
GAIN = 0.02  # The share of the matches that an encoder must add.
POOR = 0.7  # Below this share, the head is trained.


class Extras(NamedTuple):
    """What a fit uses beside the fields' signals, and the ``reason``, as a sentence.

    With ``search``, the vectors add candidates too, which takes a product of all pairs.
    """

    encoder: bool
    head: bool
    search: bool
    reason: str = ""


def choose_extras(data: TwoTables, candidates: Candidates | None, matches: np.ndarray) -> Extras:
    """``candidates`` is the shortlist without vectors, or ``None`` if no field can be compared."""
    if candidates is None:
        return Extras(True, len(matches) > 0, True)
    if not len(matches):
        return Extras(
            False, False, False, "No encoder was used, since no known match can test one."
        )
    is_match = candidates.among(candidates.pairs, matches)
    is_first = np.minimum(candidates.places(0), candidates.places(1)) == 0
    held, first = (rows.sum() / len(matches) for rows in (is_match, is_match & is_first))
    found = f"The fields alone put {first:.0%} of the known matches first"
    if first >= ENOUGH:
        return Extras(False, False, False, f"{found}, so no encoder and no head were used.")
    if first < POOR:
        return Extras(True, True, True, f"{found}, so the encoder and a trained head were added.")
    gain = _gain(data, candidates, is_match) if data.shared_space else 0.0
    if gain < GAIN and held >= 0.9:
        reason = f"{found}, and the encoder added little, so it and the head were left out."
        return Extras(False, False, False, reason)
    reason = f"{found}. The encoder adds to that, and was used, without a head."
    return Extras(True, False, held < ENOUGH, reason if data.shared_space else "")


def _gain(data: TwoTables, candidates: Candidates, is_match: np.ndarray) -> float:
    """The share of known matches that beat their closest competitor only with the encoder."""
    pairs, closeness = candidates.pairs, candidates.closeness
    wrong = np.flatnonzero(~is_match)
    wrong = wrong[np.argsort(closeness[wrong], kind="stable")]
    closest = np.full(candidates.sizes[0], -1)
    closest[pairs[wrong, 0]] = wrong
    right = np.flatnonzero(is_match & (closest[pairs[:, 0]] >= 0))
    right = np.random.default_rng(0).permutation(right)[:TRIED]
    if not right.size:
        return 0.0
    wrong = closest[pairs[right, 0]]
    x = _unit_vectors(data, 0, pairs[right, 0])
    y, other = (_unit_vectors(data, 1, pairs[rows, 1]) for rows in (right, wrong))
    lead, more = closeness[right] - closeness[wrong], (x * (y - other)).sum(1)
    return max(np.mean(lead + weight * more > 0) for weight in (0.5, 1, 2)) - np.mean(lead > 0)


def _unit_vectors(data: TwoTables, side: int, rows: np.ndarray) -> np.ndarray:
    if (vectors := (data.x, data.y)[side]) is not None:
        vectors = vectors[rows]
    else:
        inputs = encoder_inputs((data.sources, data.targets)[side])
        vectors = data.encoders[side]([inputs[row] for row in rows])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)


def with_encoders(
    data: TwoTables, encoder: Any = None, target_encoder: Any = None, prompt: str | None = None
) -> TwoTables:
    """The tables with their encoders, none of which is loaded yet."""
    first = _encoder(data.sources, encoder, prompt, "--encoder")
    if target_encoder is not None:
        second = _encoder(data.targets, target_encoder, prompt, "--target-encoder")
    elif encoded_kind(data.targets) == encoded_kind(data.sources):
        second = first
    else:  # --encoder serves the second table only if the first has no use for it.
        second = _encoder(data.targets, None if first else encoder, prompt, "--encoder")
    return replace(data, encoders=(first, second))


def with_best_image_encoder(data: TwoTables, matches: np.ndarray) -> TwoTables:
    """Two tables of images, with the encoder under which most ``matches`` are each other's closest.

    With no matches, it is the one under which most images are their closest image's closest.
    """
    rng, sizes = np.random.default_rng(0), (len(data.sources), len(data.targets))
    rows = (
        list(rng.permutation(matches)[:TRIED].T)
        if len(matches)
        else [rng.permutation(n)[: 3 * TRIED] for n in sizes]
    )
    shares = {}
    for name in IMAGE_ENCODERS:
        tried = replace(data, encoders=(spec.make_encoder(name, images=True),) * 2)
        try:
            x, y = (_unit_vectors(tried, side, rows[side]) for side in (0, 1))
        except PairlabError as error:
            if name:
                raise
            log.warning(f"Left out the default image encoder. {error}")
            continue
        cosines, own = x @ y.T, np.arange(len(x))
        best = cosines.argmax(1)
        shares[tried] = np.mean(
            (cosines.argmax(0)[best] == own) & ((best == own) | (not len(matches)))
        )
    found = ", ".join(f"{spec.label(d.encoders[0])} {share:.0%}" for d, share in shares.items())
    log.info(f"Images that are each other's closest, by encoder: {found}")
    return max(shares, key=shares.__getitem__)


def with_vectors(data: TwoTables) -> TwoTables:
    """The tables, encoded."""
    if data.x is not None:
        return data
    for records, encoder in zip((data.sources, data.targets), data.encoders, strict=True):
        if encoder:
            log.info(f"Encoding {records.name} with {spec.label(encoder)}")
    size = len(data.sources) + len(data.targets)
    encoded = data.encoded(*(spec.for_bulk(encoder, size) for encoder in data.encoders))
    return replace(encoded, encoders=data.encoders)


def _encoder(records: Records, given: Any, prompt: str | None, flag: str) -> Encoder | None:
    kind = encoded_kind(records)
    if kind == FieldKind.NUMBER:
        return None
    is_image = kind == FieldKind.IMAGE
    encoder = spec.make_encoder(given, None if is_image else prompt, images=is_image)
    if isinstance(encoder, ImageEncoder) and not is_image:
        raise PairlabError(
            f"{flag} is {spec.label(encoder)}, which reads images, and {records.name} holds none. "
            "--encoder is for the first table, and --target-encoder for the second"
        )
    return encoder


def probed(records: Records, encoder: Encoder | None) -> Items | None:
    """An encoder as a model keeps it: with its vectors of some texts that are no record's."""
    if encoder is None or encoded_kind(records) == FieldKind.NUMBER:
        return None
    known = Vectors([], np.zeros((0, 1), np.float32), "the model")
    if encoded_kind(records) == FieldKind.TEXT:
        known = Vectors(PROBES, spec.encode(encoder, PROBES), "the model")
    return Items(known, spec.describe(encoder), given_encoder=encoder)
