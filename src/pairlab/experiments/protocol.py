"""What must be the same for two runs to stand in one table: their data, and their protocol.

The protocol is what the table's rows share of how a head is trained and measured.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import write_text
from pairlab.experiments.plan import Run
from pairlab.experiments.stored import HARDWARE
from pairlab.tasks.tuning import dotted

if TYPE_CHECKING:
    from pairlab.data.dataset import Dataset

FILE = "protocol.json"
GROUPS = ("data", "encoder", "finetune", "datamodule", "task", "trainer", "tuning")
# A head is trained as the others are. A method brings these along.
OF_A_METHOD = ("loss", "optimizer", "tune")

Protocols = dict[str, dict[str, Any]]
"""For each data set of a table, ``{dotted key: value}``."""


def protocol_of(run: Run) -> dict[str, Any]:
    """A run's settings, less those of its head, its hardware and the names of its code."""
    groups = GROUPS if "method" in run.labels else GROUPS + OF_A_METHOD
    found = dict(dotted({group: run.settings[group] for group in groups}))
    ignored = {*HARDWARE, "datamodule.head", "data.path", "data.datamodule", "tuning.optional"}
    return {
        key: value
        for key, value in found.items()
        if key not in ignored and not key.endswith("_") and not key.startswith("tune.head")
    }


def shared_by(runs: Sequence[Run]) -> Protocols:
    """The settings in which the runs on each data set agree."""
    shared: Protocols = {}
    for run in runs:
        own = protocol_of(run)
        before = shared.setdefault(str(run.labels["data"]), own)
        for key in [key for key in before if key in own and own[key] != before[key]]:
            del before[key]
    return shared


def write(protocols: Protocols, folder: Path) -> None:
    """Keep a table's protocols in its folder, a line for each data set."""
    lines = [f" {json.dumps(data)}: {json.dumps(own)}" for data, own in protocols.items()]
    write_text(folder / FILE, "{\n" + ",\n".join(lines) + "\n}\n")


def read(folder: Path) -> Protocols | None:
    """What :func:`write` kept, if anything."""
    try:
        return json.loads((folder / FILE).read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise PairlabError(f"{folder / FILE} cannot be read: {error}") from error


@lru_cache(maxsize=8)
def data_facts(data: "Dataset") -> dict[str, Any]:
    """The data set's ``facts``, and ``data_hash``: a name for its content on any machine."""
    content = hashlib.sha256()
    for part in _content(data):
        content.update(part)
    return data.facts | {"data_hash": f"d{content.hexdigest()[:11]}"}  # Never read as a number.


def _content(value: Any) -> Iterator[bytes]:
    """Texts and whole numbers exactly. Features round differently on each processor."""
    if is_dataclass(value):
        for part in fields(value):
            if part.name not in ("note", "facts", "naming", "inputs"):
                yield from _content(getattr(value, part.name))
    elif isinstance(value, np.memmap):  # Too large to read.
        yield str(value.shape).encode()
    elif isinstance(value, np.ndarray) or hasattr(value, "numpy"):
        array = np.asarray(value)
        if array.dtype.kind == "f":
            size = np.nansum(np.abs(array), dtype=np.float64)
            yield f"{array.shape} {size:.3g}".encode()
        elif array.dtype.kind in "biu":
            yield array.astype("<i8").tobytes()
        else:
            yield repr(array.tolist()).encode()
    elif isinstance(value, tuple | list):
        for part in value:
            yield from _content(part)
    elif isinstance(value, str):
        yield repr(value).encode()
