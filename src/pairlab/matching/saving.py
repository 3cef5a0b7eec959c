"""A matcher as fields that JSON can hold, and tensors."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairlab.data.two_tables import Field
from pairlab.encoders.items import CachedVectors
from pairlab.encoders.reduction import Reducer
from pairlab.heads import JointMetric
from pairlab.io import FieldKind, Vectors
from pairlab.matching.candidates import TrainedHead
from pairlab.matching.comparisons import Comparison
from pairlab.matching.differences import Differences
from pairlab.matching.encoding import Extras
from pairlab.matching.estimates import Estimates
from pairlab.matching.judge import TreeJudge
from pairlab.matching.layout import Layout, Remembered
from pairlab.matching.linear import Regression
from pairlab.matching.linking import LinearJudge
from pairlab.matching.matcher import COMPETITIONS, Judge, Matcher
from pairlab.matching.trees import NODE, Trees
from pairlab.matching.words import Frequencies
from pairlab.scoring.known_items import Items
from pairlab.scoring.scorer import Scorer, Tower

PLAIN = ("fields", "comparisons", "rests_on_numbers", "extras", "shared_space", "seed", "charset")


def state_of(matcher: Matcher) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """What is saved, but for the descriptions of the encoders."""
    is_linear = isinstance(matcher.judge(), LinearJudge)
    judges = list(map(matcher.judge, COMPETITIONS[: 1 if is_linear else None]))
    content = {name: getattr(matcher, name) for name in PLAIN} | {
        "layouts": list(map(asdict, matcher.layouts)),
        "frequencies": asdict(matcher.frequencies),
        "known": asdict(matcher.known),
        "answers": asdict(matcher.answers),
        "probes": [items and [items.known.ids, items.known.matrix] for items in matcher.encoders],
        "judges": list(map(_judge_state, judges)),
        "heads": [_head_state(head) for head in matcher.heads],
    }
    tensors: dict[str, Tensor] = {}
    for number, head in enumerate(matcher.heads):
        tensors |= head.scorer.state_dict(prefix=f"head.{number}.")
    return _without_arrays(content, tensors), tensors


def matcher_of(content: dict[str, Any], tensors: dict[str, Tensor], encoders: list[Any]) -> Matcher:
    """The reverse of :func:`state_of`, with the description of each table's encoder."""
    saved = _with_arrays(content, tensors)
    return Matcher(
        layouts=[Layout(**layout) for layout in saved["layouts"]],
        fields=fields_of(saved["fields"]),
        comparisons=list(map(Comparison, saved["comparisons"])),
        frequencies=Frequencies(**saved["frequencies"]),
        rests_on_numbers=saved["rests_on_numbers"],
        extras=Extras(*saved["extras"]),
        encoders=[
            probes and Items(Vectors(probes[0], probes[1], "the model"), encoder)
            for probes, encoder in zip(saved["probes"], encoders, strict=True)
        ],
        shared_space=saved["shared_space"],
        seed=saved["seed"],
        heads=heads_of(saved["heads"], tensors),
        judges=dict(zip(COMPETITIONS, map(_judge, saved["judges"]), strict=False)),
        known=Remembered(**saved["known"]),
        answers=Remembered(**saved["answers"]),
        charset=saved["charset"],
    )


def fields_of(saved: list[Any]) -> list[Field]:
    """The paired fields."""
    return [Field(source, target, FieldKind(kind)) for source, target, kind in saved]


def heads_of(saved: list[dict[str, Any]], tensors: dict[str, Tensor]) -> list[TrainedHead]:
    """The heads. They get the vectors of their records when they are used."""
    heads, nothing = [], CachedVectors(np.zeros((0, 1), np.float32))
    for number, head in enumerate(saved):
        first, second = (Reducer(**arguments) for arguments in head["reducers"])
        towers = Tower(nothing, first), Tower(nothing, second)
        scorer = Scorer(*towers, JointMetric(first.width, second.width))
        scorer.load_state_dict({n: tensors[f"head.{number}.{n}"] for n in scorer.state_dict()})
        heads.append(TrainedHead(scorer.eval().requires_grad_(False), head["mean"], head["spread"]))
    return heads


def trees_of(columns: dict[str, np.ndarray]) -> list[Trees]:
    """A judge's members, from each column of their nodes."""
    nodes = np.zeros(columns["value"].shape, NODE)
    for name, column in columns.items():
        nodes[name] = column
    return list(map(Trees, nodes))


def _head_state(head: TrainedHead) -> dict[str, Any]:
    towers = head.scorer.source, head.scorer.target
    return {"reducers": [t.scaler.args for t in towers], "mean": head.mean, "spread": head.spread}


def _judge_state(judge: Judge) -> dict[str, Any]:
    if isinstance(judge, LinearJudge):
        return asdict(judge)
    nodes = np.stack([member.nodes for member in judge.members])
    return asdict(judge) | {"members": {name: nodes[name] for name in NODE.names or ()}}


def _judge(saved: dict[str, Any]) -> Judge:
    estimates = Estimates(**saved["estimates"])
    if "regression" in saved:
        return LinearJudge(Regression(**saved["regression"]), tuple(saved["crowding"]), estimates)
    differences = Differences(**saved["differences"])
    return TreeJudge(trees_of(saved["members"]), tuple(saved["line"]), differences, estimates)


def _without_arrays(value: Any, tensors: dict[str, Tensor]) -> Any:
    """``value``, with each array moved to ``tensors`` and its name left in its place."""
    if isinstance(value, np.ndarray):
        tensors[name := f"array.{len(tensors)}"] = torch.from_numpy(value.copy())
        return {"": name}  # No column has an empty name.
    if isinstance(value, dict):
        return {name: _without_arrays(part, tensors) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_without_arrays(part, tensors) for part in value]
    return value


def _with_arrays(value: Any, tensors: dict[str, Tensor]) -> Any:
    if isinstance(value, dict):
        if "" in value:
            return tensors[value[""]].numpy()
        return {name: _with_arrays(part, tensors) for name, part in value.items()}
    return [_with_arrays(part, tensors) for part in value] if isinstance(value, list) else value
