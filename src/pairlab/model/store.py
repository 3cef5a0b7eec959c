"""The model folder: ``model.json``, which names one JSON and one safetensors file.

Those two are named by their content, and ``model.json`` is written last. So one rename
replaces a model, and a process that dies sooner leaves the old one whole.
"""

import importlib
import json
import re
import shutil
import uuid
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.files import atomic, sha256, write_text
from pairlab.encoders.reduction import Reducer
from pairlab.encoders.scaling import Scaler
from pairlab.heads import Head
from pairlab.io.vectors import Vectors
from pairlab.model.destination import MANIFEST, check_destination
from pairlab.model.items import Items
from pairlab.model.quality import Quality
from pairlab.scoring.calibration import Calibration, Threshold
from pairlab.scoring.scorer import Mix, Scorer

FORMAT = 1
SCALERS: dict[str, Any] = {"scaler": Scaler, "reducer": Reducer}
PART = re.compile(r"(?:items|tensors)-([0-9a-f]{12})\.(?:json|safetensors)")


@dataclass(eq=False, repr=False)
class Parts:
    """All that a model is. Unless the task is crossmodal, ``sources`` is ``targets``."""

    task: str
    scorer: Scorer
    sources: Items
    targets: Items
    pairs: np.ndarray
    """``(n, 2)`` related training pairs, as rows of ``sources`` and of ``targets``."""
    calibration: Calibration
    threshold: Threshold | None
    quality: Quality
    training: dict[str, Any]
    """The settings that trained it, for the record."""


def save(model: Parts, folder: Path, force: bool) -> None:
    """Write ``model`` to ``folder``."""
    check_destination(folder, force)
    with nullcontext(folder) if folder.exists() else atomic(folder) as place:
        before, scratch = _parts_in(place), place / f".{uuid.uuid4().hex[:8]}.part"
        try:
            scratch.mkdir(parents=True)
            manifest = _write(model, scratch)
            for name in manifest["files"].values():
                (scratch / name).replace(place / name)
            write_text(place / MANIFEST, json.dumps(manifest, indent=1) + "\n")
        except (OSError, SafetensorError) as error:
            raise PairlabError(f"Cannot write {folder}: {error}") from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        for name in before - set(manifest["files"].values()):
            (place / name).unlink(missing_ok=True)


def _parts_in(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("*") if PART.fullmatch(path.name)}


def _write(model: Parts, folder: Path) -> dict[str, Any]:
    scorer = model.scorer
    sides = [model.sources] + [model.targets] * (model.targets is not model.sources)
    tensors = {f"scorer.{name}": weight.clone() for name, weight in scorer.state_dict().items()}
    tensors |= {f"vectors.{i}": torch.from_numpy(s.known.matrix) for i, s in enumerate(sides)}
    tensors["pairs"] = torch.from_numpy(model.pairs)
    names = [
        {"names": s.known.ids, "columns": s.known.columns, "aliases": s.aliases} for s in sides
    ]
    paths = [folder / "items.json", folder / "tensors.safetensors"]
    paths[0].write_text(json.dumps(names), encoding="utf-8")
    save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, paths[1])
    shutil.copymode(*paths)  # safetensors makes its file private.
    files = {p.stem: p.rename(p.with_stem(f"{p.stem}-{sha256(p)[:12]}")).name for p in paths}
    return {
        "format": FORMAT,
        "task": model.task,
        "head": scorer.config,
        "mix": scorer.mix._asdict(),
        "scalers": [_arguments(scaler) for scaler in (scorer.source_scaler, scorer.target_scaler)],
        "encoders": [side.encoder for side in sides],
        "calibration": model.calibration._asdict(),
        "threshold": model.threshold and model.threshold._asdict(),
        "files": files,
        "quality": asdict(model.quality),
        "training": model.training,
    }


def _arguments(scaler: Any) -> dict[str, Any]:
    if isinstance(scaler, Reducer):
        return {"kind": "reducer", **scaler.args}
    return {"kind": "scaler", "dim": len(scaler.mean), "scale": scaler.scale}


def load(folder: Path) -> Parts:
    """Read a model. Nothing in the folder is run, and it can name only the package's heads."""
    if not (folder / MANIFEST).is_file():
        why = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise PairlabError(f"{folder} is not a model: {why}. `pairlab fit` makes one")
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8-sig"))
        if manifest["format"] != FORMAT:
            raise PairlabError(
                f"{folder} has format {manifest['format']!r}, and this release reads format "
                f"{FORMAT}. Upgrade pairlab"
            )
        items, tensors = (_whole(folder, manifest["files"][n]) for n in ("items", "tensors"))
        return _read(manifest, json.loads(items.read_bytes()), load_file(tensors))
    except PairlabError:
        raise
    except Exception as error:  # Any key or shape can be wrong in an edited file.
        raise PairlabError(f"The model {folder} is damaged: {error!r}") from error


def _whole(folder: Path, name: str) -> Path:
    part = PART.fullmatch(name)
    if not part or not (folder / name).is_file():
        raise PairlabError(f"The model {folder} is damaged: {name} is missing")
    if not sha256(folder / name).startswith(part[1]):
        raise PairlabError(f"The model {folder} is damaged: {name} is cut short or changed")
    return folder / name


def _read(manifest: dict[str, Any], names: list[Any], tensors: dict[str, Tensor]) -> Parts:
    sides = []
    for i, (side, encoder) in enumerate(zip(names, manifest["encoders"], strict=True)):
        matrix = tensors[f"vectors.{i}"].numpy()
        known = Vectors(side["names"], matrix, "the model", side["columns"])
        sides.append(Items(known, encoder, side["aliases"]))
    sources, targets = sides[0], sides[-1]
    first, second = (SCALERS[node.pop("kind")](**node) for node in manifest["scalers"])
    with torch.random.fork_rng(devices=[]):  # Loading must not move the caller's random numbers.
        head = _head(**manifest["head"])
    scorer = Scorer(head, manifest["head"], (first, second), sources.dim, Mix(**manifest["mix"]))
    weights = {k.removeprefix("scorer."): v for k, v in tensors.items() if k.startswith("scorer.")}
    scorer.load_state_dict(weights)
    return Parts(
        manifest["task"],
        scorer,
        sources,
        targets,
        tensors["pairs"].numpy(),
        Calibration(**manifest["calibration"]),
        Threshold(**manifest["threshold"]) if manifest["threshold"] else None,
        Quality(**manifest["quality"]),
        manifest["training"],
    )


def _head(_target_: str, **arguments: Any) -> Head:
    module, _, name = _target_.rpartition(".")
    ours = re.fullmatch(r"pairlab\.heads(\.[a-z]\w*)?", module)
    kind = getattr(importlib.import_module(module), name, None) if ours else None
    if not (isinstance(kind, type) and issubclass(kind, Head)):
        raise PairlabError(f"The model names '{_target_}', which is not one of pairlab's heads")
    return kind(**arguments)
