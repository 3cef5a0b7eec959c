"""What a model's files hold, in each format. Nothing in them is run, or decides an import."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from safetensors.torch import load_file
from torch import Tensor

from pairlab import heads
from pairlab.common.errors import PairlabError
from pairlab.encoders.reduction import Reducer
from pairlab.encoders.scaling import Scaler
from pairlab.heads.lookup import head_class
from pairlab.io import Vectors
from pairlab.matching import Matcher
from pairlab.matching.format_2 import Format2Matcher
from pairlab.matching.saving import matcher_of, state_of
from pairlab.model import encoder_folders, folder
from pairlab.model.migrations import FORMAT, migrate
from pairlab.placing import Placer
from pairlab.scoring.calibration import Calibration, Threshold
from pairlab.scoring.known_items import MORE, Items
from pairlab.scoring.quality import Quality
from pairlab.scoring.scorer import Mix, Scorer, Tower

if TYPE_CHECKING:
    from pairlab.model.model import Model

SCALERS: dict[str, Any] = {"scaler": Scaler, "reducer": Reducer}
JUDGES: dict[str, Any] = {kind.kind: kind for kind in (Placer, Format2Matcher)}


def save(model: "Model", path: Path, force: bool) -> None:
    """Write ``model`` to the folder ``path``."""
    judge = model.judge
    if isinstance(judge, Matcher) and not isinstance(judge, Format2Matcher):
        return folder.write(path, _matching_content(model, judge), force)
    scorer = model.scorer
    tensors = _prefixed("scorer", scorer.state_dict())
    tensors["pairs"] = torch.from_numpy(model.pairs)
    items: dict[str, Any] = {"sides": [], "judge": None}
    encoders: dict[str, Path] = {}
    for number, side in enumerate(model.sides):
        tensors[f"vectors.{number}"] = torch.from_numpy(side.known.matrix)
        fields = {"names": side.known.ids, "features": side.known.columns, **side.more}
        if side.frozen:
            tensors[f"frozen_vectors.{number}"] = torch.from_numpy(side.frozen.known.matrix)
            fields["frozen_encoder"] = encoder_folders.packed(side.frozen.encoder, encoders)
        items["sides"].append(fields)
    if judge:
        items["judge"], weights = judge.state()
        tensors |= _prefixed("judge", weights)
    manifest = {
        "format": FORMAT,
        "task": model.task,
        "head": model.head,
        "mix": scorer.mix._asdict(),
        "scalers": [_arguments(tower.scaler) for tower in (scorer.source, scorer.target)],
        "encoders": [encoder_folders.packed(side.encoder, encoders) for side in model.sides],
        "judge": model.judge.kind if model.judge else None,
        "calibration": model.calibration._asdict(),
        "threshold": model.threshold._asdict() if model.threshold else None,
        "quality": asdict(model.quality),
        "training": model.training,
    }
    try:
        json.dumps(model.head)
    except TypeError as error:
        raise PairlabError(f"The head's arguments cannot be saved: {error}") from error
    folder.write(path, folder.Content(manifest, items, tensors, encoders), force)


def _matching_content(model: "Model", matcher: Matcher) -> folder.Content:
    """A matcher is the whole model, which so holds no record and no record's vector."""
    content, tensors = state_of(matcher)
    encoders: dict[str, Path] = {}
    manifest = {
        "format": FORMAT,
        "task": model.task,
        "encoders": [encoder_folders.packed(e and e.encoder, encoders) for e in matcher.encoders],
        "judge": matcher.kind,
        "quality": asdict(model.quality),
        "training": model.training,
    }
    return folder.Content(manifest, {"judge": content}, _prefixed("judge", tensors), encoders)


def load(path: Path, head: type | str | None = None) -> dict[str, Any]:
    """A model's fields. ``head`` is its head's class, which is needed if that is not pairlab's."""
    given = head_class(head) if head else None

    def read(manifest: dict[str, Any]) -> dict[str, Any]:
        if manifest["format"] not in range(1, FORMAT + 1):
            raise PairlabError(
                f"{path} has format {manifest['format']!r}, and this release reads formats up to "
                f"{FORMAT}. Upgrade pairlab"
            )
        items = json.loads(folder.part(path, manifest, "items").read_bytes())
        tensors = load_file(folder.part(path, manifest, "tensors"))
        manifest, items, tensors = migrate(manifest, items, tensors)
        encoders = [encoder_folders.unpacked(encoder, path) for encoder in manifest["encoders"]]
        if manifest["judge"] == Matcher.kind:
            if given:
                raise PairlabError("This model has no head of your own: load it without --head")
            judge = matcher_of(items["judge"], _below("judge", tensors), encoders)
            quality = Quality(**manifest["quality"])
            return {"judge": judge, "quality": quality, "training": manifest["training"]}
        for side in items["sides"]:
            side["frozen_encoder"] = encoder_folders.unpacked(side.get("frozen_encoder"), path)
        return _fields(manifest | {"encoders": encoders}, items, tensors, given)

    with torch.random.fork_rng(devices=[]):  # Loading must not move the caller's random numbers.
        return folder.read(path, read)


def _fields(
    manifest: dict[str, Any], items: dict[str, Any], tensors: dict[str, Tensor], head: type | None
) -> dict[str, Any]:
    sides = []
    for number, (side, encoder) in enumerate(
        zip(items["sides"], manifest["encoders"], strict=True)
    ):
        matrix = tensors[f"vectors.{number}"].numpy()
        known = Vectors(side["names"], matrix, "the model", side["features"])
        more = {name: side[name] for name in MORE if name in side}
        sides.append(Items(known, encoder, **more))
        if side["frozen_encoder"]:
            matrix = tensors[f"frozen_vectors.{number}"].numpy()
            before = Vectors(side["names"], matrix, "the model")
            sides[-1].frozen = Items(before, side["frozen_encoder"], **more)
    sources, targets = sides[0], sides[-1]
    source, target = (
        Tower(side.everything().encoder, SCALERS[node.pop("kind")](**node))
        for side, node in zip((sources, targets), manifest["scalers"], strict=True)
    )
    weights = _below("scorer", tensors)
    scorer = Scorer(source, target, _head(manifest["head"], weights, head), Mix(**manifest["mix"]))
    scorer.load_state_dict(weights)
    scorer, judge = scorer.eval().requires_grad_(False), None
    if kind := manifest["judge"]:
        judge = JUDGES[kind].from_state(items["judge"], _below("judge", tensors), scorer, sides)
    return {
        "task": manifest["task"],
        "scorer": scorer,
        "head": manifest["head"],
        "sources": sources,
        "targets": targets,
        "pairs": tensors["pairs"].numpy(),
        "calibration": Calibration(**manifest["calibration"]),
        "threshold": Threshold(**manifest["threshold"]) if manifest["threshold"] else None,
        "quality": Quality(**manifest["quality"]),
        "training": manifest["training"],
        "judge": judge,
    }


def _head(config: dict[str, Any], weights: dict[str, Tensor], given: type | None) -> heads.Head:
    arguments = dict(config)
    target = arguments.pop("_target_")
    module, _, name = target.rpartition(".")
    if re.fullmatch(r"pairlab\.heads(\.\w+)?", module) and name in heads.__all__:
        ours = getattr(heads, name)
        if given not in (None, ours):
            raise PairlabError(f"The model's head is pairlab's own {name}: load it without --head")
        return ours(**arguments)
    if given is None:
        raise PairlabError(
            f"The model's head is '{target}', which is not one of pairlab's heads. If you trust "
            f"that code, name it: --head {target}, or pairlab.load(path, head={name})"
        )
    try:
        head = given(**arguments)
        head.load_state_dict(_below("head", weights))
    except (TypeError, RuntimeError) as error:
        raise PairlabError(
            f"The class {given.__name__} does not fit the model, which was saved with '{target}': "
            + " ".join(str(error).split())
        ) from error
    return head


def _arguments(scaler: Any) -> dict[str, Any]:
    if isinstance(scaler, Reducer):
        return {"kind": "reducer", **scaler.args}
    return {"kind": "scaler", "dim": len(scaler.mean), "scale": scaler.scale}


def _prefixed(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Copies, since safetensors refuses two names for one tensor."""
    return {f"{prefix}.{name}": tensor.detach().cpu().clone() for name, tensor in tensors.items()}


def _below(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    start = f"{prefix}."
    return {name.removeprefix(start): t for name, t in tensors.items() if name.startswith(start)}
